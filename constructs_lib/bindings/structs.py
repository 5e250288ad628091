"""Fits Terraform attributes to the bindings' typed structs.

Given plain dicts, the bindings drop keys that they do not know, and snake_case keys inside lists, without a word.
So attributes are walked along the structs' own type hints. What has no place there, being newer than the bindings,
is set aside to go in by override.
"""

import json
import sys
from collections import abc
from functools import cache
from typing import Any, ForwardRef, NamedTuple, Union, get_args, get_origin

from gkestack.tokens import is_token

_UNFIT = object()


class Shape(NamedTuple):
    """A struct class, `str`, `bool`, `float` or `dict`; or a list of one of those."""

    item: Any
    many: bool = False


def fit(struct: type, attributes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The attributes that `struct` takes, under jsii's names; and the rest, under Terraform's."""
    typed, rest = {}, {}
    for key, value in attributes.items():
        field = _field(struct, key)
        fitted, left = _fit_field(field[1], value) if field else (_UNFIT, None)
        if field and fitted is not _UNFIT:
            typed[field[0]] = fitted
            if left:
                rest[key] = left
        else:
            rest[key] = value
    return typed, rest


def _fit_field(shape: Shape, value: Any) -> tuple[Any, dict[str, Any] | None]:
    is_block = hasattr(shape.item, "__jsii_name_mapping__")
    if not shape.many:
        single = value[0] if is_block and isinstance(value, list) and len(value) == 1 else value
        return _fit_item(shape.item, single)
    items = [value] if is_block and isinstance(value, dict) else value
    if not isinstance(items, list):
        return _UNFIT, None
    pairs = [_fit_item(shape.item, item) for item in items]
    if any(fitted is _UNFIT for fitted, _ in pairs):
        return _UNFIT, None
    # CDKTF merges a mapping of indexes into a list item by item.
    return [fitted for fitted, _ in pairs], {str(index): left for index, (_, left) in enumerate(pairs) if left}


def _fit_item(kind: Any, value: Any) -> tuple[Any, dict[str, Any] | None]:
    if kind is str:
        return _text(value), None
    if kind is dict and isinstance(value, dict):
        texts = {key: _text(item) for key, item in value.items()}
        return (_UNFIT if _UNFIT in texts.values() else texts), None
    if hasattr(kind, "__jsii_name_mapping__") and isinstance(value, dict):
        return fit(kind, value) if _required(kind) <= value.keys() else (_UNFIT, None)
    if kind is float and is_token(value) and isinstance(value, int):
        return float(value), None
    fits = type(value) in (int, float) if kind is float else type(value) is kind
    return (value if fits else _UNFIT), None


def _text(value: Any) -> Any:
    if isinstance(value, str):
        return value
    return json.dumps(value) if isinstance(value, int | float) else _UNFIT


@cache
def _required(struct: Any) -> frozenset[str]:
    return frozenset(struct.__jsii_name_mapping__.keys() - (struct.__init__.__kwdefaults__ or {}).keys())


@cache
def _field(struct: Any, key: str) -> tuple[str, Shape] | None:
    name = struct.__jsii_name_mapping__.get(key)
    shape = _shape(struct.__init__.__annotations__[key], struct) if name else None
    return (name, shape) if shape else None


def _shape(hint: Any, owner: type) -> Shape | None:
    if isinstance(hint, ForwardRef):
        hint = getattr(sys.modules[owner.__module__], hint.__forward_arg__, None)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Union:
        return next(filter(None, (_shape(argument, owner) for argument in arguments)), None)
    if origin is abc.Sequence:
        inner = _shape(arguments[0], owner)
        return Shape(inner.item, many=True) if inner else None
    if origin is abc.Mapping:
        return Shape(dict) if arguments[1] is str else None
    if hint in (int, float):
        return Shape(float)
    return Shape(hint) if hint in (str, bool) or hasattr(hint, "__jsii_name_mapping__") else None
