"""`gkestack adopt`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from gkestack.adopt.adoption import adopt
from gkestack.adopt.writing import as_yaml, new_file, write
from gkestack.cli.options import Format, FormatOption, print_json
from gkestack.findings import printable
from gkestack.loading import FOLDER

_FILE = "The output of `terraform show -json`, or of `gcloud container clusters describe --format json`."


def _stack_name(name: str) -> str:
    if not re.fullmatch(r"[a-z]([a-z0-9-]{0,61}[a-z0-9])?", name):
        raise typer.BadParameter("use up to 63 lower-case letters, digits and hyphens, with a letter first.")
    return name


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_FILE, show_default=False)],
    name: Annotated[str, typer.Option(help="The new stack's name.", callback=_stack_name, show_default=False)],
    cluster: Annotated[str | None, typer.Option(help="Which of several: NAME or LOCATION/NAME.")] = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write environments/NAME.yaml, whose stack imports a running cluster and replaces nothing."""
    path = new_file(FOLDER, name)
    adoption = adopt(file, name, FOLDER, cluster)
    write(path, as_yaml(adoption))
    imports, waivers = adoption.data.get("imports", {}), adoption.data.get("waive", [])
    if output is Format.JSON:
        print_json({"file": str(path), "imports": imports, "left_out": adoption.left_out, "waivers": waivers})
        return
    print(f"Wrote {path}. Imports: {len(imports)}. Waivers: {len(waivers)}.")
    if adoption.left_out:
        print("Left out, to go on running unmanaged by this stack:")
        print("\n".join(f"  {printable(line)}" for line in adoption.left_out))
    print(f"Next, `cdktf diff {name}` should show imports, and nothing to replace or destroy.")
    print("`gkestack check` says what could be tightened. Never run `terraform destroy` on the old state.")
