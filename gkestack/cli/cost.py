"""`gkestack cost`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gkestack.cli.options import Format, FormatOption, print_json
from gkestack.cost.report import as_json, as_text
from gkestack.cost.sources import load_stacks

_FILES = "Environment files or folders, or a stack's resolved.json. Default: environments/, and stacks made in Python."


def command(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help=_FILES, show_default=False)] = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Monthly list prices when idle and at full scale, and the quota needed. Exits 1 on an error in a file."""
    stacks, errors = load_stacks(files or [])
    if output is Format.JSON:
        print_json(as_json(stacks, errors))
    else:
        if stacks or not errors:
            print(as_text(stacks, errors) if stacks else "There is no stack to price.", flush=True)
        for finding in errors:
            print(finding.text(), file=sys.stderr)
    raise typer.Exit(bool(errors))
