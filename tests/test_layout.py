"""Imports point one way: main.py -> stacks -> constructs_lib -> gkestack."""

import ast

import pytest

from tests.harness import ROOT

BINDINGS = ("cdktf", "constructs", "jsii")
FORBIDDEN = {
    "gkestack": ("constructs_lib", "stacks", "main", "tests", "benchmarks"),
    "constructs_lib": ("stacks", "main", "tests", "benchmarks"),
    "stacks": ("main", "tests", "benchmarks"),
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_point_one_way(package):
    files = list((ROOT / package).rglob("*.py"))
    assert files
    assert [(path, name) for path in files for name in imported(path) if name in FORBIDDEN[package]] == []


def test_only_bindings_imports_cdktf():
    files = [ROOT / "main.py", *(path for package in FORBIDDEN for path in (ROOT / package).rglob("*.py"))]
    users = {path.parent for path in files for name in imported(path) if name in BINDINGS or name.startswith("cdktf_")}
    assert users == {ROOT / "constructs_lib" / "bindings"}
