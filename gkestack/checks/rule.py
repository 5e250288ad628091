"""What a rule is. Rules are small functions, grouped by subject, whose docstrings make the docs' list."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gkestack.findings import At, Severity
from gkestack.resolve import Resolved


class Problem(NamedTuple):
    at: At
    message: str
    """What was asked, what is possible, and the fix. A problem whose message holds a token is dropped."""


Check = Callable[[Resolved], Iterable[Problem]]


class Rule(NamedTuple):
    id: str
    severity: Severity
    check: Check
    waivable: bool


RULES: dict[str, Rule] = {}


def rule(rule_id: str, severity: Severity = "error", *, waivable: bool = True) -> Callable[[Check], Check]:
    """Register a rule. Only one without which no stack can be written is not `waivable`."""

    def register(check: Check) -> Check:
        RULES[rule_id] = Rule(rule_id, severity, check, waivable)
        return check

    return register
