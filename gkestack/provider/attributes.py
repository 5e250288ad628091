"""Helpers for a resource's attributes: nested dicts in the provider's own spelling, with a single block as a dict."""

from collections.abc import Mapping
from typing import Any

Attributes = dict[str, Any]
_SCOPES = "https://www.googleapis.com/auth/"


def put(attributes: Attributes, dotted: str, value: object) -> None:
    *blocks, last = dotted.split(".")
    for block in blocks:
        attributes = attributes.setdefault(block, {})
    attributes[last] = value


def overridden(attributes: Mapping[str, Any], overrides: Mapping[str, Any]) -> Attributes:
    """Apply `overrides` as `extends` would, and drop all that is None."""
    result = dict(attributes)
    for key, value in overrides.items():
        under = result.get(key)
        # Terraform's JSON shows a single block as a list of one. Taken as a list, it would replace the whole block.
        single = isinstance(under, dict) and isinstance(value, list) and len(value) == 1
        over = value[0] if single else value
        result[key] = overridden(under, over) if isinstance(under, dict) and isinstance(over, dict) else over
    return {key: _without_none(value) for key, value in result.items() if value is not None}


def _without_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_none(item) for key, item in value.items() if item is not None}
    return [_without_none(item) for item in value] if isinstance(value, list) else value


def timeouts(duration: str) -> Attributes:
    return dict.fromkeys(("create", "update", "delete"), duration)


def scope_url(scope: str) -> str:
    return scope if "/" in scope or "[" in scope else f"{_SCOPES}{scope}"
