"""Puts the repository's own main.py, stacks/, examples and so on into the wheel, so that none is kept twice."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShippedFiles(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # which reads them from the checkout
            return
        root = Path(self.root)
        shipped = runpy.run_path(str(root / "gkestack" / "scaffold" / "shipped.py"))
        for name in shipped["all_shipped"](root):
            build_data["force_include"][str(root / name)] = f"{shipped['PLACE_IN_WHEEL']}/{name}"
