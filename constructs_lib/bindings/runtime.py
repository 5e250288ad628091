"""Starts jsii's Node process, and loads no more of a provider package than is used."""

import importlib
import importlib.util
import json
import os
import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

PLAIN = "GKESTACK_PLAIN_IMPORTS"
"""Set this variable to load everything the ordinary way."""


def start() -> None:
    """Has no effect where the program imported CDKTF first, which costs time and nothing else."""
    added = {}
    if (node := Path(sys.prefix, "bin", "node")).exists():
        added["JSII_NODE"] = os.environ.get("JSII_NODE", str(node))
    if not os.environ.get(PLAIN):
        preload = json.dumps(str(Path(__file__).with_name("preload.cjs")), ensure_ascii=False)
        added["NODE_OPTIONS"] = f"{os.environ.get('NODE_OPTIONS', '')} --require {preload}"
    before = {name: os.environ[name] for name in added if name in os.environ}
    os.environ.update(added)
    try:
        importlib.import_module("constructs")
    finally:
        for name in added:
            del os.environ[name]
        os.environ.update(before)


def provider_module(provider: str, name: str) -> ModuleType:
    """A module of a prebuilt provider, such as ("google-beta", "container_node_pool")."""
    package = f"cdktf_cdktf_provider_{provider.replace('-', '_')}"
    if package not in sys.modules and not os.environ.get(PLAIN):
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
