"""`gkestack init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gkestack.cli.options import Format, FormatOption, print_json
from gkestack.scaffold.origin import installed_origin
from gkestack.scaffold.project import examples, project_files, write_project


def command(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder. It is made if missing.")],
    example: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"Start from one example, not dev, staging and prod: {', '.join(examples())}."
        ),
    ] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Start a new project that synthesizes at once."""
    if example is not None and example not in examples():
        choices = ", ".join(examples())
        raise typer.BadParameter(f"there is no example {example!r}. Choose from: {choices}.", param_hint="--example")
    origin = installed_origin()
    files = project_files(origin, example)
    write_project(directory, files)

    if format is Format.JSON:
        print_json({"directory": str(directory), "files": list(files), "gkestack": origin.entry})
        return
    print(f"Wrote {len(files)} files to {directory}. Put your own project ids into environments/, then run:")
    print(f"  make -C {shlex.quote(str(directory))} synth")
    if origin.local:
        print("The Pipfile takes gkestack from this machine. For colleagues and CI, point it to a URL that they reach.")
