"""What a rule on Terraform is, and what it may read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from gkestack.adopt.draft import Draft
from gkestack.adopt.inventory import Found
from gkestack.adopt.schema import dig
from gkestack.findings import Severity
from gkestack.resolve import Pool, Resolved
from gkestack.tokens import is_token


class UnknownError(Exception):
    """The input does not tell a value that a rule reads, so the rule rests."""


@dataclass(frozen=True)
class Subject:
    """A resource among its neighbours. Call it with a dotted path for an attribute's value."""

    found: Found
    draft: Draft
    env: Resolved
    by_kind: Mapping[str, list[Found]]

    def __call__(self, path: str, default: Any = None) -> Any:
        value = dig(self.found.stated, path, default)
        if not self.found.managed or is_token(value) or self.found.awaits(path):
            raise UnknownError
        return value

    def config(self, path: str, default: Any = None) -> Any:
        return self(f"node_config.{path}", default)

    def of(self, found: Found | None) -> "Subject":
        if found is None:
            raise UnknownError
        return replace(self, found=found)

    def all(self, kind: str) -> list["Subject"]:
        return [self.of(found) for found in self.by_kind[kind]]

    @property
    def cluster(self) -> "Subject":
        return self.of(self.draft.cluster)

    @property
    def pool(self) -> Pool:
        return self.env.pools[self.found.get("name")]


class Rule(NamedTuple):
    id: str
    broken: Callable[[Subject], object]
    text: str
    """What must hold, and the fix. It is both the finding's message and the docs' entry."""
    severity: Severity = "error"
    new_only: bool = False
    """It holds at creation, or the provider reads back values that would break it."""
