"""Mistakes that a user can fix. They are shown without a traceback."""

from collections.abc import Iterable

from gkestack.findings import Finding


class UserError(Exception):
    """The message gives the cause and the fix."""


class CheckError(UserError):
    """Findings that stop the job."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = list(findings)
        super().__init__("\n".join(finding.text() for finding in self.findings))
