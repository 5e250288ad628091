"""Projects and states of a given size."""

import json
import shutil
import subprocess
from itertools import cycle
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parent.parent
_POOLS: list[dict[str, Any]] = [
    {"machine_type": "e2-standard-4"},
    {"machine_type": "n2-highmem-8", "capacity": "spot", "taints": ["tier=low:NoSchedule"]},
    {"machine_type": "g2-standard-24", "gpu": {"sharing": "time-sharing"}},
    {"machine_type": "c4-standard-16", "boot_disk": {"size_gb": 200}},
    {"machine_type": "a2-highgpu-1g", "capacity": "flex-start"},
]


def project(folder: Path, size: tuple[int, int] | None) -> None:
    """A git repository with so many environments of so many pools, or the shipped ones, and one uncommitted edit."""
    shutil.copytree(ROOT / "stacks", folder / "stacks")
    for name in ("main.py", "cdktf.json", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    if size is None:
        shutil.copytree(ROOT / "environments", folder / "environments")
    else:
        (folder / "environments").mkdir()
        for number in range(size[0]):
            text = yaml.safe_dump(_environment(number, size[1]), sort_keys=False)
            (folder / "environments" / f"env-{number}.yaml").write_text(text)
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
    for arguments in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Base")):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    with max((folder / "environments").glob("*.yaml")).open("a") as file:
        file.write("apis: [pubsub.googleapis.com]\n")


def _environment(number: int, pools: int) -> dict[str, Any]:
    return {
        "project": f"research-{number:04}",
        "location": "us-central1",
        "node_pools": {
            f"pool-{index}": json.loads(json.dumps(pool)) | {"nodes": {"min": 0, "max": 4}, "labels": {"n": str(index)}}
            for index, pool in zip(range(pools), cycle(_POOLS))
        },
        "buckets": {"scratch": {"delete_after_days": 7}},
        "workloads": {"team": {"buckets": {"scratch": "write"}}},
    }


def state(pools: int) -> str:
    """`terraform show -json` of a cluster with so many pools."""
    place = {
        "project": "research-0000",
        "location": "us-central1",
        "node_locations": ["us-central1-a", "us-central1-b"],
    }
    cluster = place | {
        "name": "old",
        "network": "projects/research-0000/global/networks/default",
        "subnetwork": "projects/research-0000/regions/us-central1/subnetworks/default",
        "release_channel": [{"channel": "REGULAR"}],
    }
    found = [("google_container_cluster", cluster)]
    for index in range(pools):
        nodes = {
            "machine_type": f"n2-standard-{4 << index % 3}",
            "disk_size_gb": 100,
            "disk_type": "pd-balanced",
            "labels": {"n": str(index)},
            "spot": index % 2 == 1,
            "service_account": "default",
            "oauth_scopes": ["https://www.googleapis.com/auth/cloud-platform"],
            "metadata": {"disable-legacy-endpoints": "true"},
        }
        scaling = {"min_node_count": 0, "max_node_count": 2}
        pool = place | {"name": f"pool-{index}", "cluster": "old", "node_config": [nodes], "autoscaling": [scaling]}
        found.append(("google_container_node_pool", pool))
    resources = [
        {
            "address": f"{kind}.{values['name']}",
            "mode": "managed",
            "type": kind,
            "name": values["name"],
            "values": values,
        }
        for kind, values in found
    ]
    return json.dumps({"format_version": "1.0", "values": {"root_module": {"resources": resources}}})
