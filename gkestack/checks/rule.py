"""What a rule is. Rules are small functions, grouped by subject, whose docstrings make the docs' list."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, ParamSpec, TypeVar

from gkestack import spec
from gkestack.findings import At, Severity
from gkestack.resolve import Hardware, Pool, Resolved


class Problem(NamedTuple):
    at: At
    message: str
    """What was asked, what is possible, and the fix. A problem whose message holds a token is dropped."""


class Host(NamedTuple):
    """The machines of a pool or of a reservation."""

    hardware: Hardware
    spec: spec.NodePool | spec.Reservation
    zones: list[str]
    existing: bool = False
    """Google has granted this reservation, which may hold what the catalogue does not offer."""


class Clash(NamedTuple):
    """A problem of `env` that `other` has a share in. A waiver on either side covers it."""

    env: Resolved
    problem: Problem
    other: Resolved
    other_at: At


Problems = Iterator[Problem]
_P = ParamSpec("_P")
_R = TypeVar("_R")
_Check = TypeVar("_Check", covariant=True)  # noqa: PLC0105


@dataclass(frozen=True)
class Rule(Generic[_Check]):
    id: str
    severity: Severity
    check: _Check
    waivable: bool
    unless: frozenset[str]
    """Provider attributes. Where `overrides` sets one, the spec no longer tells what is built, and the rule rests."""


RULES: dict[str, Rule[object]] = {}


class Scope(Generic[_P, _R]):
    """A decorator that registers the rules that look at one kind of thing."""

    def __init__(self) -> None:
        self.rules: list[Rule[Callable[_P, Iterable[_R]]]] = []

    def __call__(
        self, rule_id: str, severity: Severity = "error", *, waivable: bool = True, unless: str = ""
    ) -> Callable[[Callable[_P, Iterable[_R]]], Callable[_P, Iterable[_R]]]:
        """Only a rule without which no stack can be written is not `waivable`."""

        def register(check: Callable[_P, Iterable[_R]]) -> Callable[_P, Iterable[_R]]:
            if rule_id in RULES:
                raise ValueError(f"two rules are called {rule_id}")
            self.rules.append(Rule(rule_id, severity, check, waivable, frozenset(unless.split())))
            RULES[rule_id] = self.rules[-1]
            return check

        return register


rule: Scope[[Resolved], Problem] = Scope()
"""Looks at a whole environment."""
cluster_rule: Scope[[Resolved, spec.Cluster], Problem] = Scope()
"""Looks at a cluster that is made here. Its places start below `cluster`."""
pool_rule: Scope[[Resolved, Pool], Problem] = Scope()
"""Looks at each pool. Its places start below the pool, and its messages after `node pool "KEY"`."""
host_rule: Scope[[Resolved, Host], Problem] = Scope()
"""As `pool_rule`, for each reservation and each pool that consumes none."""
joint_rule: Scope[[Sequence[Resolved]], Clash] = Scope()
"""Looks at the environments of a folder together."""
