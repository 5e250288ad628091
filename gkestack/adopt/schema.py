"""The pinned provider's attributes, which tell settings from outputs.

In schema.json an attribute is its type and flags as words, and a block is a mapping with its own words under "".
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from gkestack.provider.attributes import Attributes

FILE = Path(__file__).with_name("schema.json")
CLUSTER = "google_container_cluster"
POOL = "google_container_node_pool"
Schema = dict[str, Any]
_COMPUTE_URL = re.compile(r"^https://(www|compute)\.googleapis\.com/compute/\w+/")


@cache
def schemas() -> dict[str, Schema]:
    found: dict[str, Schema] = json.loads(FILE.read_bytes())
    return found


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def flags(entry: str | Schema) -> str:
    return entry if isinstance(entry, str) else str(entry[""])


def settings(values: Attributes, schema: Schema, unknown: list[str], path: str = "") -> Attributes:
    """What can be set, with a single block as a mapping. Settings that the provider lacks are named in `unknown`."""
    found = {}
    for key, value in values.items():
        entry = schema.get(key)
        if value is None or entry == "output":
            continue
        if entry is None:
            unknown += [] if is_zero(value) else [f"{path}{key}"]
        elif isinstance(entry, str):
            found[key] = _relative(value)
        elif blocks := [settings(block or {}, entry, unknown, f"{path}{key}.") for block in value]:
            # The schema allows several of a few blocks that GKE has one of.
            found[key] = blocks[0] if "one" in entry[""] or key == "ray_operator_config" else blocks
    return found


def _relative(value: Any) -> Any:
    if isinstance(value, list):
        return [_relative(item) for item in value]
    return _COMPUTE_URL.sub("", value) if isinstance(value, str) else value


def is_zero(value: Any) -> bool:
    """Whether the provider would store this for something that is not set."""
    if isinstance(value, dict | list):
        return all(map(is_zero, value.values() if isinstance(value, dict) else value))
    return not value or (isinstance(value, str) and value.endswith("UNSPECIFIED"))


def dig(values: Any, dotted: str, default: Any = None) -> Any:
    for key in dotted.split("."):
        values = values.get(key) if isinstance(values, dict) else None
    return default if values is None else values


def drop(values: Attributes, *paths: str) -> None:
    for path in paths:
        block, _, key = path.rpartition(".")
        (dig(values, block, {}) if block else values).pop(key, None)


def last(link: str) -> str:
    """The name at the end of a resource's path."""
    return link.rpartition("/")[2]


def part(link: str, collection: str) -> str | None:
    """What follows a collection, such as "projects", in a resource's path."""
    found = re.search(rf"(?:^|/){collection}/([^/]+)", link)
    return found[1] if found else None
