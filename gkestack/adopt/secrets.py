"""Settings that hold a secret. They stay out of the file, and Terraform is told to leave them as they are."""

import re
from typing import Any

from gkestack.adopt.schema import Schema, flags, is_zero
from gkestack.provider.attributes import Attributes

# Without these nothing can be imported, so they are kept even when they came from a sensitive variable.
_IDENTITY = ("id", "name", "project", "location", "region", "zone", "network", "subnetwork", "service_account")
_SECRET_BLOCKS = ("header", "md5_authentication_keys")
_SECRET_METADATA = re.compile(r"(?i)pass|pwd|secret|token|credential|key|private|auth|script|user-data|licen[cs]e")


def withhold(values: Attributes, marks: Any, schema: Schema) -> list[str]:
    """Remove each setting that holds a secret, and return their paths as `ignore_changes` takes them."""
    paths = []
    for key, value in list(values.items()):
        mark = _below(marks, key)
        if key == "node_config":
            paths += [f"{key}[0].{path}" for path in withhold(value, mark, schema[key])]
        elif key not in _IDENTITY and "required" not in flags(schema[key]) and _secret(key, value, mark, schema[key]):
            del values[key]
            paths.append(key)
    return paths


def _secret(key: str, value: Any, mark: Any, entry: str | Schema) -> bool:
    if isinstance(entry, dict) and key not in _SECRET_BLOCKS:
        blocks = value if isinstance(value, list) else [value]
        return any(
            _secret(name, inner, _below(mark, name), entry[name]) for block in blocks for name, inner in block.items()
        )
    if key == "metadata" and isinstance(value, dict) and is_zero(mark):
        return any(
            _SECRET_METADATA.search(name) and text.lower() not in ("true", "false") for name, text in value.items()
        )
    return (not is_zero(mark) or key in _SECRET_BLOCKS or "sensitive" in flags(entry)) and not is_zero(value)


def _below(marks: Any, key: str) -> Any:
    """Terraform's `sensitive_values` for one attribute of a block, or of any block of a list."""
    if isinstance(marks, list):
        return [_below(mark, key) for mark in marks]
    return marks.get(key) if isinstance(marks, dict) else marks
