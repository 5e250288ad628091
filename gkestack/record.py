"""The resolved spec that synth writes beside each stack, for `review` and `cost` to read."""

import json
from pathlib import Path
from typing import Any

from gkestack.catalog import Catalog
from gkestack.errors import UserError
from gkestack.provider.addresses import things
from gkestack.resolve import Pool, Resolved
from gkestack.spec import Environment

FILE_NAME = "resolved.json"
"""After the environment's `address_prefix`, if it has one."""


def dumps(env: Resolved, file: str | None = None) -> str:
    """`file` is the environment file's name; a stack written in Python has none."""
    record = {
        "name": env.name,
        "file": file,
        "spec": env.spec.model_dump(mode="json", exclude_unset=True),
        "things": {one.address: {"at": one.at, "words": one.words, "protected": one.protected} for one in things(env)},
        "node_pools": {key: _pool(pool) for key, pool in env.pools.items()},
    }
    return json.dumps(record, indent=1) + "\n"


def load(path: Path, catalog: Catalog) -> Resolved:
    try:
        record = json.loads(path.read_bytes())
        return Resolved(record["name"], Environment.model_validate(record["spec"]), catalog)
    except (OSError, ValueError, KeyError, TypeError):
        raise UserError(f"{path} is not a {FILE_NAME} of this gkestack. Run `cdktf synth` to write one.") from None


def _pool(pool: Pool) -> dict[str, Any]:
    hardware = pool.hardware
    return {
        "name": pool.name,
        "machine_type": hardware.machine_type,
        "gpu": hardware.gpu.model_dump(exclude_none=True) if hardware.gpu else None,
        "local_ssds": hardware.local_ssds,
        "boot_disk": {"type": pool.boot_disk_type, "size_gb": pool.spec.boot_disk.size_gb},
        "capacity": pool.spec.capacity,
        "zones": pool.zones,
        "nodes": {"min": pool.min_nodes, "max": pool.max_nodes},
    }
