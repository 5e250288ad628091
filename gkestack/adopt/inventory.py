"""The resources of an input: a Terraform state or plan as JSON, or gcloud's JSON for clusters."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gkestack.adopt import gcloud
from gkestack.adopt.schema import CLUSTER, POOL, Schema, dig, names, schemas, settings
from gkestack.adopt.secrets import withhold
from gkestack.errors import UserError
from gkestack.provider.attributes import Attributes
from gkestack.tokens import MARKER

MAX_BYTES = 200_000_000
UNKNOWN = f"${{{MARKER}UNKNOWN]}}"
"""A value that a plan does not know yet. Checks let tokens pass."""
HOW = (
    "Run `terraform show -json > state.json` in the folder that manages the cluster, or "
    "`gcloud container clusters describe NAME --location LOCATION --format json > cluster.json`."
)
_INDEX = re.compile(r'\[(\d+|"(\\.|[^"\\])*")\]')
# A plan shows most blocks as unknown when they are left out. These, when unknown, count as `dynamic` and undecided.
_MAY_BE_DYNAMIC = names("autoscaling placement_policy reservation_affinity resource_limits")
_NODE_METADATA = {"GKE_METADATA_SERVER": "GKE_METADATA", "EXPOSE": "GCE_METADATA"}


@dataclass(eq=False)
class Found:
    """One resource."""

    address: str
    kind: str
    raw: Attributes
    managed: bool = True
    """False for a data source."""
    sensitive: Any = None
    from_terraform: bool = True
    planned: bool = False
    """It is in a plan, and does not exist yet."""
    references: list[str] = field(default_factory=list)
    """Of a pool in a plan: what its `cluster` refers to."""
    undecided: list[str] = field(default_factory=list)
    """In a plan: the dotted paths of settings that wait for another resource."""
    before: Attributes = field(default_factory=dict)
    """In a plan that keeps it: its attributes today."""

    def __post_init__(self) -> None:
        self.unknown: list[str] = []
        """Settings that the pinned provider lacks."""
        schema = schemas().get(self.kind)
        _modernize(self.kind, self.raw)
        self.values = settings(self.raw, schema, self.unknown) if schema else self.raw
        self.withheld = withhold(self.values, self.sensitive, schema) if schema else []
        """Settings that hold a secret, and are gone from `values`."""

    @cached_property
    def stated(self) -> Attributes:
        """The settings as the input has them, secrets too. `values` loses some as it is compared."""
        return settings(self.raw, _with_first_pool(self.kind), []) if self.kind in schemas() else self.raw

    def get(self, dotted: str, default: Any = None) -> Any:
        return dig(self.values, dotted, default)

    def awaits(self, path: str) -> bool:
        """Whether a setting, or one above or below it, is undecided."""
        return any(f"{path}.".startswith(f"{one}.") or one.startswith(f"{path}.") for one in self.undecided)


def _with_first_pool(kind: str) -> Schema:
    """A cluster's node_config is never adopted, but a plan makes the first pool from it."""
    schema = schemas().get(kind, {})
    return schema | {"node_config": schemas()[POOL]["node_config"]} if kind == CLUSTER else schema


@dataclass
class Inventory:
    resources: list[Found]
    is_plan: bool = False


@contextmanager
def understanding(path: Path) -> Iterator[None]:
    """JSON of the right outline may still hold anything where a block or a name belongs."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a value has the wrong type"
        raise UserError(f"{path}: this is not JSON as Terraform or gcloud writes it: {cause}.\n{HOW}") from error


def read(path: Path) -> Inventory:
    document = _document(path)
    clusters = document if isinstance(document, list) else [document]
    if all(isinstance(one, dict) and "/clusters/" in str(one.get("selfLink")) for one in clusters):
        described = map(gcloud.cluster_values, clusters)
        return Inventory([Found(f"cluster {one['name']}", CLUSTER, one, from_terraform=False) for one in described])
    if isinstance(document, dict) and "format_version" in document:
        if "planned_values" in document:
            return Inventory(list(_planned(document)), is_plan=True)
        return Inventory([_found(one) for one in _resources(dig(document, "values.root_module", {}))])
    if isinstance(document, dict) and ("lineage" in document or "serial" in document or "resources" in document):
        raise UserError(
            f"{path}: this is a raw state file, whose format is Terraform's own.\n"
            "Run `terraform show -json > state.json` in the folder that it belongs to, and give that file."
        )
    raise UserError(f"{path}: this is neither a Terraform state or plan, nor a cluster.\n{HOW}")


def _document(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UserError(f"{path}: the file has over {MAX_BYTES:,} bytes. Give gcloud's JSON for the cluster.")
        return json.loads(content)
    except OSError as error:
        raise UserError(f"{path}: the file cannot be read: {error.strerror}.\n{HOW}") from None
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        raise UserError(f"{path}:{line}: the file is cut short, or is not JSON.\n{HOW}") from None


def _resources(module: Attributes) -> Iterator[Attributes]:
    yield from (one for one in module.get("resources", []) if not one.get("deposed_key"))
    for child in module.get("child_modules", []):
        yield from _resources(child)


def _found(one: Attributes, **of_plan: Any) -> Found:
    managed, values = one.get("mode") != "data", one.get("values") or {}
    return Found(one["address"], one["type"], values, managed, one.get("sensitive_values"), **of_plan)


def _planned(plan: Attributes) -> Iterator[Found]:
    changes = {one["address"]: one.get("change") for one in plan.get("resource_changes", [])}
    written = dict(_expressions(dig(plan, "configuration.root_module", {})))
    for one in _resources(dig(plan, "planned_values.root_module", {})):
        expressions = written.get(without_indexes(one["address"]), {})
        change, planned = changes.get(one["address"]), not dig(one, "values.id")
        marks, schema = dig(change, "after_unknown") or {}, _with_first_pool(one["type"])
        undecided = list(_mark_unknown(one.get("values", {}), marks, expressions, schema))
        yield _found(
            one,
            planned=planned,
            references=dig(expressions, "cluster.references", []),
            undecided=undecided,
            before={} if planned else dig(change, "before", {}),
        )
    before = _resources(dig(plan, "prior_state.values.root_module", {}))
    yield from (_found(one) for one in before if one.get("mode") == "data")


def without_indexes(address: str) -> str:
    return _INDEX.sub("", address)


def _expressions(module: Attributes, prefix: str = "") -> Iterator[tuple[str, Attributes]]:
    for one in module.get("resources", []):
        yield f"{prefix}{one['address']}", one.get("expressions", {})
    for name, call in module.get("module_calls", {}).items():
        yield from _expressions(call.get("module", {}), f"{prefix}module.{name}.")


def _mark_unknown(values: Attributes, unknown: Attributes, written: Attributes, schema: Schema) -> Iterator[str]:
    """The paths of what comes from another resource, and is not left for Google to choose. Text becomes UNKNOWN."""
    for key, mark in unknown.items():
        entry = schemas()[POOL] if key == "node_pool" else schema.get(key, "output")
        if isinstance(entry, dict) and isinstance(mark, list):
            inner = written[key][0] if isinstance(written.get(key), list) else {}
            for block, marks in zip(values.get(key) or [], mark, strict=False):
                yield from (f"{key}.{path}" for path in _mark_unknown(block, marks, inner, entry))
        elif isinstance(entry, dict):
            yield from [key] if mark is True and key in _MAY_BE_DYNAMIC else []
        elif entry != "output" and (mark is True or (isinstance(mark, list) and any(mark))):
            left_to_google = mark is True and "computed" in entry and not dig(written, f"{key}.references")
            values[key] = UNKNOWN if entry.startswith("string") and not left_to_google else None
            yield from [] if left_to_google else [key]


def _modernize(kind: str, raw: Attributes) -> None:
    """Move the settings that older providers, or google-beta, have under other names."""
    if kind == CLUSTER:
        if raw.pop("enable_binary_authorization", None):
            raw["binary_authorization"] = [{"enabled": True}]
        for block in raw.get("workload_identity_config") or []:
            block["workload_pool"] = block.pop("identity_namespace", None) or block.get("workload_pool")
    for config in (raw.get("node_config") or []) if kind == POOL else []:
        for block in config.get("workload_metadata_config") or []:
            block["mode"] = _NODE_METADATA.get(block.pop("node_metadata", None)) or block.get("mode")
        for block in config.get("sandbox_config") or []:
            block["type"] = (block.pop("sandbox_type", None) or "").upper() or block.get("type")
