"""Makes instances of the providers' typed classes from Terraform attributes."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import jsii
from cdktf import ITerraformDependable, TerraformProvider
from constructs import Construct

from constructs_lib.bindings import runtime
from constructs_lib.bindings.modules import provider_module
from constructs_lib.bindings.structs import fit
from gkestack.tokens import MARKER

_TEMPLATE = re.compile(rf"([$%])\{{(?!{re.escape(MARKER)})")


def literal(value: Any) -> Any:
    """Escape `${` and `%{`, in keys too, so that Terraform reads text as text. Tokens stay tokens."""
    if isinstance(value, str):
        return _TEMPLATE.sub(r"\1\1{", value) if "{" in value else value
    if isinstance(value, dict):
        return {literal(key): literal(item) for key, item in value.items()}
    return [literal(item) for item in value] if isinstance(value, list) else value


def create(
    scope: Construct,
    id: str,
    kind: str,
    attributes: dict[str, Any],
    depends_on: Sequence[ITerraformDependable] = (),
    beta: TerraformProvider | None = None,
) -> Any:
    """A resource or data source of a `kind` such as google_compute_disk or data.google_project."""
    cls, config = _classes(kind, beta is not None)
    typed, rest = fit(config, literal(attributes))
    if depends_on:
        typed["dependsOn"] = list(depends_on)
    if beta:
        typed["provider"] = beta
    # This is what the generated constructor does, less a type check that jsii repeats and that takes most of its time.
    resource = cls.__new__(cls)
    jsii.create(cls, resource, [scope, id, typed])
    for key, value in rest.items():
        resource.add_override(key, value)
    return resource


def provider_class(name: str) -> Any:
    return getattr(provider_module(name, "provider"), f"{_pascal(name)}Provider")


def load_ahead(*kinds: str) -> None:
    """Load the classes of these kinds now, in Python and in Node side by side."""
    runtime.warm(provider_class("google"))
    for kind in kinds:
        runtime.warm(_classes(kind, False)[0])


@cache
def _classes(kind: str, beta: bool) -> tuple[Any, type]:
    provider, _, short = kind.removeprefix("data.").partition("_")
    # The bindings drop the provider's name from its own resources, but not from data sources or from google-beta's.
    name = kind.replace(".", "_") if kind.startswith("data.") or beta else short
    module = provider_module("google-beta" if beta else provider, name)
    return getattr(module, _pascal(name)), getattr(module, f"{_pascal(name)}Config")


def _pascal(name: str) -> str:
    return "".join(word.capitalize() for word in re.split("[-_]", name))
