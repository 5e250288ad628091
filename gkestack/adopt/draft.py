"""An environment in the making, and the resources that it has taken over so far."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args

from gkestack import spec
from gkestack.adopt.inventory import UNKNOWN, Found
from gkestack.adopt.schema import last
from gkestack.catalog import Catalog, region_of
from gkestack.findings import At
from gkestack.provider.attributes import Attributes
from gkestack.provider.switches import constant
from gkestack.resolve import Resolved
from gkestack.spec.base import Spec

Settings = dict[str, Any]
"""A part of an environment file."""


class Import(NamedTuple):
    kind: str
    name: str
    """What stands for it in its address."""
    id: str


class Adopted(NamedTuple):
    found: Found
    at: At
    settings: Settings
    render: Callable[[Resolved], Attributes]


@dataclass
class Draft:
    name: str
    catalog: Catalog
    cluster: Found
    pools: list[Found]
    others: list[Found]
    """The further resources that it may take over."""
    data: Settings = field(default_factory=dict)
    imports: list[Import] = field(default_factory=list)
    adopted: list[Adopted] = field(default_factory=list)
    taken: set[Found] = field(default_factory=set)

    def __post_init__(self) -> None:
        # A plan leaves a new cluster's project unknown where it is the provider's.
        projects = Counter(
            one.get("project") for one in [*self.pools, *self.others] if one.managed and one.get("project")
        )
        self.project: str = self.cluster.get("project") or max(projects, key=projects.__getitem__, default=UNKNOWN)
        self.location: str = self.cluster.get("location") or UNKNOWN
        self.region = region_of(self.location)
        self.data |= {"project": self.project, "location": self.location}
        self._by_kind = defaultdict(list)
        for one in self.others:
            if one.managed and one.get("project", self.project) in (self.project, UNKNOWN):
                self._by_kind[one.kind].append(one)

    def all(self, kind: str) -> list[Found]:
        """The managed resources of a kind in the cluster's project."""
        return self._by_kind[kind]

    def named(self, kind: str, link: str, **same: str) -> Found | None:
        """The resource that a name or path refers to. Where a plan does not know that yet, the only candidate."""
        found = [one for one in self.all(kind) if all(refers(one.get(key, to), to) for key, to in same.items())]
        found = [one for one in found if refers(link, one.get("name"))]
        return found[0] if len(found) == 1 else None

    def adopt(
        self, found: Found, at: At, settings: Settings, import_id: str, render: Callable[[Resolved], Attributes]
    ) -> Settings:
        """Import a resource. Its `settings` get their overrides once the whole spec can be rendered."""
        self.imports.append(Import(found.kind, found.get("account_id") or found.get("name"), import_id))
        self.adopted.append(Adopted(found, at, settings, render))
        self.taken.add(found)
        return settings

    def resolved(self) -> Resolved:
        return Resolved(self.name, spec.Environment.model_validate(self.data), self.catalog)


def refers(link: str, name: str) -> bool:
    return link == UNKNOWN or last(link) == last(name)


def short(model: type[Spec], **values: Any) -> Settings:
    """The values that are set, and differ from the model's defaults."""
    fields = model.__pydantic_fields__
    return {key: value for key, value in values.items() if value not in (None, "", [], {}, fields[key].default)}


def choice(model: type[Spec], key: str, value: str | None) -> str | None:
    """Our spelling of one of Google's constants, if the model's key has one."""
    words = _words(model.__pydantic_fields__[key].annotation) if value else ()
    return next((word for word in words if constant(word) == constant(value or "")), None)


def _words(annotation: Any) -> Iterator[str]:
    for argument in get_args(annotation):
        yield from [argument] if isinstance(argument, str) else _words(argument)


def own_labels(found: Found, key: str = "labels") -> dict[str, str]:
    """A resource's labels with the old provider's `default_labels`, and without those that Google adds."""
    if key in found.withheld:
        return {}
    labels = (found.raw.get("terraform_labels") or {}) | found.get(key, {})
    found.values[key] = {
        name: text for name, text in labels.items() if not name.startswith("goog-") and text is not None
    }
    return dict(found.values[key])
