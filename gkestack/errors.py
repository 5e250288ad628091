"""Mistakes that a user can fix. They are shown without a traceback."""

from collections.abc import Iterable

from gkestack.findings import Finding, printable


class UserError(Exception):
    """The message gives the cause and the fix."""

    def shown(self) -> str:
        return "\n".join(printable(line) for line in str(self).split("\n"))


class CheckError(UserError):
    """Findings that stop the job."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = list(findings)
        super().__init__("\n".join(finding.text() for finding in self.findings))
