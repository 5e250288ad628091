"""`gkestack check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gkestack.cli.options import FilesArgument, print_json
from gkestack.findings import Finding, has_errors, printable
from gkestack.loading import FOLDER, Project, load_project

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def command(
    files: FilesArgument = None,
    output: Annotated[Format, typer.Option("--format", help="github prints workflow annotations.")] = Format.TEXT,
) -> None:
    """Find what Google would refuse, without credentials. Exits 1 on an error.

    A file that ends in .json is a plan or state from `terraform show -json`.
    """
    terraform = [path for path in files or () if path.suffix.lower() == ".json"]
    project = load_project([path for path in files or [FOLDER] if path not in terraform])
    for path in terraform:
        from gkestack.adopt.checking import check_terraform

        project.findings.extend(check_terraform(path))
    if output is Format.JSON:
        print_json({"findings": [finding.json() for finding in project.findings]})
    else:
        for finding in project.findings:
            print(_annotation(finding) if output is Format.GITHUB else finding.text())
        print(_summary(project, terraform))
    raise typer.Exit(has_errors(project.findings))


def _annotation(finding: Finding) -> str:
    """A GitHub Actions workflow command. It stays one line, so a user's text cannot start a command of its own."""
    place = {"file": finding.file, "line": finding.line, "title": finding.rule}
    properties = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in place.items() if value)
    return printable(f"::{finding.severity} {properties}::{finding.message.translate(_IN_MESSAGE)}")


def _summary(project: Project, terraform: list[Path]) -> str:
    errors = sum(finding.severity == "error" for finding in project.findings)
    stacks = {one.name for one in project.environments} | {one.stack for one in project.findings if one.stack}
    stacks |= {path.stem for path in terraform}
    warnings = len(project.findings) - errors
    return f"{_counted(errors, 'error')} and {_counted(warnings, 'warning')} in {_counted(len(stacks), 'environment')}."


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
