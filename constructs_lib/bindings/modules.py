"""Loads no more of a provider package than is used."""

import importlib
import importlib.util
import pkgutil
import sys
from types import ModuleType
from typing import Any

from constructs_lib.bindings.runtime import PLAIN


def provider_module(provider: str, name: str) -> ModuleType:
    """A module of a prebuilt provider, such as ("google", "pubsub_topic")."""
    package = f"cdktf_cdktf_provider_{provider.replace('-', '_')}"
    if package not in sys.modules and not PLAIN:
        sys.modules[package] = _lazy_package(package)
    return importlib.import_module(f"{package}.{name}")


def _lazy_package(package: str) -> ModuleType:
    """The package without running its `__init__`, which imports every submodule. Each loads on first use instead."""
    spec = importlib.util.find_spec(package)
    assert spec
    module = importlib.util.module_from_spec(spec)

    def submodules() -> list[str]:
        return [found.name for found in pkgutil.iter_modules(module.__path__) if not found.name.startswith("_")]

    def attribute(name: str) -> Any:
        if name == "__all__":
            return submodules()
        if name.isidentifier() and importlib.util.find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    vars(module).update(__getattr__=attribute, __dir__=submodules)
    return module
