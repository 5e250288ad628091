"""`gkestack setup`."""

import sys

from gkestack.cli.options import Format, FormatOption, print_json
from gkestack.toolchain.install import install
from gkestack.toolchain.layout import BIN


def command(format: FormatOption = Format.TEXT) -> None:
    """Install Node, Terraform, OpenTofu, the providers and cdktf into this virtual environment."""
    steps = install(announce=lambda title: print(title, file=sys.stderr, flush=True))
    if format is Format.JSON:
        print_json({"bin": str(BIN), "steps_run": steps})
    else:
        print(f"The tools are ready in {BIN}")
