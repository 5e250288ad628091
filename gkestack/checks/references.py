"""References and addresses."""

from collections.abc import Iterator, Mapping

from gkestack.checks.rule import Problem, rule
from gkestack.findings import At, suggest
from gkestack.provider.addresses import Thing, things
from gkestack.resolve import Resolved


@rule("unknown-reference", waivable=False)
def unknown_reference(env: Resolved) -> Iterator[Problem]:
    """A key that names a reservation, bucket or Pod range names one of this environment."""

    def missing(at: At, name: str | None, section: str, known: Mapping[str, object]) -> Iterator[Problem]:
        if name is not None and name not in known:
            yield Problem(at, f'"{name}" is not among the {section}. {suggest(name, known)}')

    for key, pool in env.pools.items():
        yield from missing(("node_pools", key, "reservation"), pool.spec.reservation, "reservations", env.reservations)
        if env.uses_network and not env.network.subnet.existing:
            ranges = {env.network.pods_range: "", **env.network.extra_pods}
            yield from missing(("node_pools", key, "pod_range"), pool.spec.pod_range, "Pod ranges", ranges)
    for key, workload in env.workloads.items():
        for name in workload.buckets:
            yield from missing(("workloads", key, "buckets", name), name, "buckets", env.buckets)
    for key, bucket in env.buckets.items():
        yield from missing(("buckets", key, "usage_logs"), bucket.usage_logs, "buckets", env.buckets)


@rule("duplicate-name", waivable=False)
def duplicate_name(env: Resolved) -> Iterator[Problem]:
    """Two things of one kind have different cloud names."""
    seen: dict[str, Thing] = {}
    for thing in things(env):
        first = seen.setdefault(thing.address, thing)
        if first is not thing:
            message = f"{thing.words} and {first.words} would both be {thing.address}. Give one of them another `name`."
            yield Problem((*thing.at, "name"), message)
