"""`gkestack check`."""

import typer

from gkestack.cli.options import FilesArgument, Format, FormatOption, print_json
from gkestack.findings import has_errors
from gkestack.loading import FOLDER, load_project


def command(files: FilesArgument = None, output: FormatOption = Format.TEXT) -> None:
    """Find what Google would refuse, without credentials. Exits 1 on an error."""
    project = load_project(files or [FOLDER])
    if output is Format.JSON:
        print_json({"findings": [finding.json() for finding in project.findings]})
    else:
        for finding in project.findings:
            print(finding.text())
    raise typer.Exit(has_errors(project.findings))
