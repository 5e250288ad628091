"""Clashes between environments."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gkestack.checks.cidr import Claim, claims, overlapping
from gkestack.checks.rule import Clash, Problem, joint_rule
from gkestack.findings import At
from gkestack.resolve import Resolved
from gkestack.tokens import is_token


class _Held(NamedTuple):
    """Something that only one environment can have."""

    identity: tuple[Hashable, ...]
    at: At
    words: str


def _clashes(envs: Sequence[Resolved], held_by: Callable[[Resolved], Iterable[_Held]], fix: str) -> Iterator[Clash]:
    owners: dict[tuple[Hashable, ...], tuple[Resolved, At]] = {}
    for env in envs:
        for identity, at, words in held_by(env):
            owner, owner_at = owners.setdefault(identity, (env, at))
            if owner is not env and not is_token(identity):
                yield Clash(
                    env, Problem(at, f'{words} is also in the environment "{owner.name}". {fix}'), owner, owner_at
                )


@joint_rule("name-taken")
def name_taken(envs: Sequence[Resolved]) -> Iterator[Clash]:
    """No two environments make the same thing: one of a name in a project and location, or a bucket of a name."""
    for clash in _clashes(envs, _made, "Give one of them another `name`."):
        # Where both make the cluster, its name is the one mistake.
        if clash.problem.at[0] != "node_pools" or not (clash.env.makes_cluster and clash.other.makes_cluster):
            yield clash


def _made(env: Resolved) -> Iterator[_Held]:
    def held(noun: str, name: str, at: At, *scope: str) -> _Held:
        return _Held((noun, name, *scope), (*at, "name"), f'the {noun} "{name}"')

    project, region, cluster = env.project, env.region, env.cluster
    if env.makes_cluster:
        yield held("cluster", cluster.name, ("cluster",), project, env.location)
    if env.makes_cluster and cluster.fleet.enabled and cluster.fleet.given("name"):
        yield held("fleet membership", cluster.fleet.name, ("cluster", "fleet"), project)
    for key, pool in env.pools.items():
        yield held("node pool", pool.name, ("node_pools", key), project, env.location, cluster.name)
    if env.uses_network:
        network, host = env.network, env.network.project or project
        if not network.existing:
            yield held("network", network.name, ("network",), host)
        if not network.subnet.existing and (network.existing or network.subnet.given("name")):
            yield held("subnet", network.subnet.name, ("network", "subnet"), host, region)
        if network.nat and network.nat.enabled:
            yield held("router", network.nat.router.name, ("network", "nat", "router"), host, region)
        if (peering := network.private_service_access).enabled:
            yield held("address range", peering.name, ("network", "private_service_access"), host)
    if env.makes_node_account:
        yield held("service account", env.node_account.name, ("node_account",), project)
    if env.spec.encryption.ring.name:
        yield held("key ring", env.spec.encryption.ring.name, ("encryption", "ring"), project, region)
    if env.backup.enabled:
        yield held("backup plan", env.backup.name, ("backup",), project, region)
    for key, reservation in env.reservations.items():
        if not reservation.existing:
            yield held("reservation", reservation.name, ("reservations", key), project, reservation.spec.zone)
    for key, disk in env.disks.items():
        yield held("disk", disk.name, ("disks", key), project, disk.zone)
        if disk.snapshots.enabled and disk.snapshots.given("name"):
            yield held("snapshot schedule", disk.snapshots.name, ("disks", key, "snapshots"), project, region)
    for key, bucket in env.buckets.items():
        yield held("bucket", bucket.name, ("buckets", key))
    for key, filestore in env.filestores.items():
        yield held("Filestore", filestore.name, ("filestores", key), project, filestore.zone or region)
    for key, repository in env.repositories.items():
        yield held("repository", repository.name, ("repositories", key), project, region)
    for key, workload in env.workloads.items():
        yield held("service account", workload.name, ("workloads", key), project)


def _vpc(env: Resolved) -> tuple[str, str]:
    return env.network.project or env.project, env.network.name


@joint_rule("range-taken")
def range_taken(envs: Sequence[Resolved]) -> Iterator[Clash]:
    """The ranges that environments make in one network are apart."""
    in_vpc: dict[tuple[str, str], list[tuple[Resolved, Claim]]] = defaultdict(list)
    for env in envs:
        in_vpc[_vpc(env)] += [(env, claim) for claim in claims(env) if claim.made]
    for (project, name), taken in in_vpc.items():
        for earlier, later in () if is_token(project) else overlapping([claim.block for _, claim in taken]):
            (other, first), (env, second) = taken[earlier], taken[later]
            # Two that both make the network clash by its name.
            if other is not env and (env.network.existing or other.network.existing):
                message = (
                    f'{second.words}, {second.text}, overlaps {first.words} of the environment "{other.name}", '
                    f'{first.text}, in the network "{name}". Give each environment ranges of its own.'
                )
                yield Clash(env, Problem(second.at, message), other, first.at)


@joint_rule("gateway-taken")
def gateway_taken(envs: Sequence[Resolved]) -> Iterator[Clash]:
    """A subnet has one NAT gateway, and a network one peering for private services."""

    def gateways(env: Resolved) -> Iterator[_Held]:
        network = env.network
        if env.uses_network and network.nat and network.nat.enabled and not network.nat.overrides:
            words = f'a NAT gateway for the subnet "{network.subnet.name}"'
            yield _Held(("nat", *_vpc(env), env.region, network.subnet.name), ("network", "nat"), words)
        if env.uses_network and network.private_service_access.enabled:
            words = f'private service access for "{network.name}"'
            yield _Held(("peering", *_vpc(env)), ("network", "private_service_access"), words)

    clashes = _clashes(envs, gateways, "One serves both: set it to false in the other.")
    return (clash for clash in clashes if clash.env.network.existing or clash.other.network.existing)


@joint_rule("reservation-shared-too-far")
def reservation_shared_too_far(envs: Sequence[Resolved]) -> Iterator[Clash]:
    """A reservation that one environment makes matches, and holds, what all environments start in it."""
    makers = {
        (env.project, one.spec.zone, one.name): (env, one)
        for env in envs
        for one in env.reservations.values()
        if not one.existing
    }
    used: dict[tuple[str, str, str], int] = defaultdict(int)
    for env in sorted(envs, key=lambda env: any(one.existing for one in env.reservations.values())):
        for pool in env.pools.values():
            if not (own := pool.reservation):
                continue
            identity = own.spec.project or env.project, own.spec.zone, own.name
            used[identity] += pool.min_nodes
            if identity not in makers or not own.existing:
                continue
            maker, made = makers[identity]
            if own.spec.machine_type != made.spec.machine_type or used[identity] > made.spec.count:
                message = (
                    f'the environment "{maker.name}" reserves {made.spec.count} {made.spec.machine_type} as '
                    f'"{made.name}", but pools start {used[identity]} {own.spec.machine_type} in it. Make them agree.'
                )
                yield Clash(env, Problem(("reservations", own.key), message), maker, ("reservations", made.key))


@joint_rule("identity-shared", "warning")
def identity_shared(envs: Sequence[Resolved]) -> Iterator[Clash]:
    """No two clusters of a project have the same Kubernetes account in the same namespace, which IAM sees as one."""

    def identities(env: Resolved) -> Iterator[_Held]:
        for key, workload in env.kubernetes_workloads.items():
            account = f"{workload.namespace}/{workload.kubernetes_account}"
            yield _Held((env.project, account), ("workloads", key, "kubernetes_account"), f"the account {account}")

    fix = "IAM sees one identity, so Pods of each get the other's access. Rename one, or use a project each."
    return _clashes(envs, identities, fix)


@joint_rule("key-grant-shared", "warning")
def key_grant_shared(envs: Sequence[Resolved]) -> Iterator[Clash]:
    """Of the environments of a project that share an existing key, one grants access to it."""

    def grants(env: Resolved) -> Iterator[_Held]:
        for use, key in env.keys.items():
            if key.existing and key.grant:
                yield _Held((env.project, use, key.existing), ("encryption", use), "the grant on this key")

    return _clashes(envs, grants, "Destroying either would lock the other out: set `grant: false` in all but one.")
