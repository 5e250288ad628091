"""What the commands share."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
FilesArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...", help="Environment files or folders. Default: environments/.", show_default=False
    ),
]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
