"""What `overrides` takes out of the rules' sight."""

from collections.abc import Iterator

from gkestack.spec.base import Resource


def overridden(*things: Resource) -> set[str]:
    """The names of the provider attributes that their `overrides` set, at any depth."""
    return {name for thing in things if thing.overrides for name in _names(thing.overrides)}


def _names(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _names(item)
