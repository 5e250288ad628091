"""Writes gkestack/adopt/schema.json from the pinned provider: `python -m tests.adopt.provider_schema`."""

import json
import tempfile

from gkestack.adopt.schema import FILE
from gkestack.provider import versions
from tests.harness import Project

KINDS = (
    "compute_disk compute_network compute_reservation compute_resource_policy compute_router compute_router_nat "
    "compute_subnetwork container_cluster container_node_pool kms_crypto_key service_account storage_bucket"
)
PROVIDERS = {"required_providers": {"google": {"source": "hashicorp/google", "version": versions.GOOGLE}}}


def generate(project):
    (project.folder / "main.tf.json").write_text(json.dumps({"terraform": PROVIDERS}))
    project.run("terraform", "init")
    (provider,) = json.loads(project.run("terraform", "providers", "schema", "-json").stdout)[
        "provider_schemas"
    ].values()
    schema = {
        f"google_{kind}": _block(provider["resource_schemas"][f"google_{kind}"]["block"]) for kind in KINDS.split()
    }
    # These repeat the schema of a pool, and are read with it.
    schema["google_container_cluster"] |= {"node_pool": "output", "node_config": "output"}
    return schema


def _block(block):
    found = {name: _attribute(attribute) for name, attribute in block.get("attributes", {}).items()}
    for name, nested in block.get("block_types", {}).items():
        words = ["one" if nested.get("max_items") == 1 else "many", *(["required"] if nested.get("min_items") else [])]
        found[name] = "output" if name == "timeouts" else {"": " ".join(words), **_block(nested["block"])}
    return found


def _attribute(attribute):
    if not (attribute.get("optional") or attribute.get("required")):
        return "output"
    kind = attribute["type"] if isinstance(attribute["type"], str) else attribute["type"][0].replace("set", "list")
    return " ".join([kind, *(flag for flag in ("required", "computed", "sensitive") if attribute.get(flag))])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        FILE.write_text(json.dumps(generate(Project(folder)), indent=1) + "\n")
