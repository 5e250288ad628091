"""Running an app so that it writes all of its stacks or none."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from constructs_lib.bindings import App
from constructs_lib.site import Site
from gkestack.collector import collector_paused
from gkestack.errors import CheckError, UserError
from gkestack.findings import Finding


@contextmanager
def synthesis() -> Iterator[App]:
    """An App that synthesizes at the end of the block. A user's mistake ends the program with its message alone."""
    try:
        with collector_paused(for_good=True):
            app = App()
            yield app
            _verify(app)
            app.synth()
    except UserError as error:
        sys.exit(error.shown())


def _verify(app: App) -> None:
    findings: list[Finding] = []
    for site in app.node.find_all():
        if isinstance(site, Site):
            try:
                site.verify()
            except CheckError as error:
                findings += error.findings
    if findings:
        raise CheckError(findings)
