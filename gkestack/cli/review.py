"""`gkestack review`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gkestack.cli.options import print_json
from gkestack.review.formats import as_json, as_markdown, as_text
from gkestack.review.report import review

_BASE = "The git revision to compare the work tree with, such as origin/main. Needs no credentials."
_PLAN = "cdktf.out/stacks/NAME/plan, as `cdktf diff` saved it, or its JSON. Give it once for each stack."


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


def command(
    base: Annotated[str | None, typer.Option(metavar="REV", help=_BASE, show_default=False)] = None,
    plans: Annotated[list[Path] | None, typer.Option("--plan", metavar="FILE", help=_PLAN, show_default=False)] = None,
    output: Annotated[Format, typer.Option("--format", help="markdown fits a GitHub comment.")] = Format.TEXT,
) -> None:
    """Say what a change destroys, restarts and costs. Exits 3 on data loss, and 1 on an error."""
    if base == "" or not (base or plans):
        raise typer.BadParameter("give --base REV, --plan FILE, or both.")
    report = review(base, plans or [])
    if output is Format.JSON:
        print_json(as_json(report))
    else:
        print(as_markdown(report) if output is Format.MARKDOWN else as_text(report))
    raise typer.Exit(report.exit_code)
