"""References, addresses and providers."""

from collections.abc import Mapping

from gkestack.checks.overrides import overridden
from gkestack.checks.rule import Problem, Problems, rule
from gkestack.findings import At, suggest
from gkestack.provider import versions
from gkestack.provider.addresses import Thing, things
from gkestack.resolve import Resolved
from gkestack.tokens import is_token


@rule("unknown-reference", waivable=False)
def unknown_reference(env: Resolved) -> Problems:
    """A key that names a reservation, bucket, Pod range, pool or workload names one of this environment."""

    def missing(at: At, name: str | None, section: str, known: Mapping[str, object]) -> Problems:
        if name is not None and name not in known:
            yield Problem(at, f'"{name}" is not among the {section}. {suggest(name, known)}')

    own_ranges = env.uses_network and not env.network.subnet.existing and not is_token(env.network.pods_range)
    own_ranges = own_ranges and "secondary_ip_range" not in overridden(env.network.subnet)
    for key, pool in env.pools.items():
        yield from missing(("node_pools", key, "reservation"), pool.spec.reservation, "reservations", env.reservations)
        if pool.spec.pod_range and own_ranges:
            ranges = {env.network.pods_range: "", **env.network.extra_pods}
            yield from missing(("node_pools", key, "pod_range"), pool.spec.pod_range, "Pod ranges", ranges)
    for key, workload in env.workloads.items():
        for name in workload.buckets:
            yield from missing(("workloads", key, "buckets", name), name, "buckets", env.buckets)
    for key, bucket in env.buckets.items():
        yield from missing(("buckets", key, "usage_logs"), bucket.usage_logs, "buckets", env.buckets)
    for index, name in enumerate(env.spec.kueue.pools or ()):
        yield from missing(("kueue", "pools", index), name, "node pools", env.pools)
    for name in env.spec.kueue.shares:
        yield from missing(("kueue", "shares", name), name, "workloads", env.workloads)


@rule("duplicate-name", waivable=False)
def duplicate_name(env: Resolved) -> Problems:
    """Two things of one kind have different cloud names."""
    seen: dict[str, Thing] = {}
    for thing in things(env):
        if thing.at[0] == "node_pools" and env.spec.node_pool_defaults.name:
            continue  # The shared name is the one mistake, and has its own rule.
        first = seen.setdefault(thing.address, thing)
        if first is not thing:
            message = f"{thing.words} and {first.words} would both be {thing.address}. Give one of them another `name`."
            yield Problem((*thing.at, "name"), message)


@rule("name-in-defaults", waivable=False)
def name_in_defaults(env: Resolved) -> Problems:
    """`node_pool_defaults` has no `name`."""
    if env.spec.node_pool_defaults.name:
        yield Problem(("node_pool_defaults", "name"), "pools cannot share a name. Move `name` to the pool it is for.")


@rule("move-conflict")
def move_conflict(env: Resolved) -> Problems:
    """`moved` leads each address to a different one, and nothing is imported to an address that is moved away."""
    sources: dict[str, str] = {}
    for old, new in env.spec.moved.items():
        first = sources.setdefault(new, old)
        if old == new or env.spec.moved.get(new) == old:
            yield Problem(("moved", old), f"{old} is moved to {new}, and so back to itself. Remove this line.")
        elif first != old:
            yield Problem(("moved", old), f"{first} and {old} are both moved to {new}. Keep one of them.")
        if old in env.spec.imports:
            yield Problem(("imports", old), f"{old} is moved away, so it takes no import. Import to {new}.")


@rule("provider-too-old")
def provider_too_old(env: Resolved) -> Problems:
    """Provider versions are only raised."""
    for key, least in (("google", versions.GOOGLE), ("random", versions.RANDOM)):
        given = getattr(env.spec.providers, key)
        if not is_token(given) and _numbers(given) < _numbers(least):
            message = f"the {key} provider {given} is older than {least}, for which stacks are written. Remove the pin."
            yield Problem(("providers", key), message)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
