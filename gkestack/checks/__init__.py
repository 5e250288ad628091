"""The rules that catch at synth what Google would refuse at apply."""

from collections.abc import Sequence

from gkestack.checks import references
from gkestack.checks.rule import RULES
from gkestack.findings import Finding, dotted
from gkestack.resolve import Resolved
from gkestack.tokens import mentions_token

__all__ = ["check", "check_together", "references"]


def check(env: Resolved) -> list[Finding]:
    """The findings of one environment that no waiver covers."""
    return [
        Finding(rule.id, rule.severity, problem.message, problem.at, stack=env.name)
        for rule in RULES.values()
        for problem in rule.check(env)
        if not mentions_token(problem.message)
        and not any(w.rule == rule.id and f"{dotted(problem.at)}.".startswith(f"{w.at}.") for w in env.spec.waive)
    ]


def check_together(environments: Sequence[Resolved]) -> list[Finding]:
    """Clashes between environments. Each finding names its stack."""
    return []
