"""The one way in which settings combine: mappings merge, lists replace, null removes."""

from collections.abc import Mapping
from typing import Any


class Blank(str):
    """A key typed with no value. Unlike null it removes nothing, so an empty section changes nothing."""

    __slots__ = ()


def merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """A null with nothing to remove is kept, for whoever reads the result to judge."""
    merged = dict(base)
    for key, value in over.items():
        if base.get(key) is None:
            merged[key] = value
        elif value is None:
            del merged[key]
        elif isinstance(value, Mapping) and isinstance(base[key], Mapping):
            merged[key] = merge(base[key], value)
        elif not isinstance(value, Blank):
            merged[key] = value
    return merged
