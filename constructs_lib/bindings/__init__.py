"""The only place that imports CDKTF or a provider package. Moving to a fork of CDKTF is a change to this place."""

from constructs_lib.bindings import runtime

runtime.start()

# ruff: noqa: E402
import jsii
from cdktf import (
    App,
    Fn,
    GcsBackend,
    LocalBackend,
    TerraformDataSource,
    TerraformOutput,
    TerraformProvider,
    TerraformResource,
    TerraformStack,
    TerraformVariable,
    Testing,
    Token,
)
from constructs import Construct, IValidation

from constructs_lib.bindings.resources import create, literal, provider_class
from constructs_lib.bindings.runtime import provider_module

implements = jsii.implements

__all__ = [
    "App",
    "Construct",
    "Fn",
    "GcsBackend",
    "IValidation",
    "LocalBackend",
    "TerraformDataSource",
    "TerraformOutput",
    "TerraformProvider",
    "TerraformResource",
    "TerraformStack",
    "TerraformVariable",
    "Testing",
    "Token",
    "create",
    "implements",
    "literal",
    "provider_class",
    "provider_module",
]
