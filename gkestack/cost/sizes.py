"""What runs when a stack is idle, and at full scale."""

from typing import NamedTuple

from gkestack.manifests.scale import counted_in_limits, full_scale, reservation_ceilings
from gkestack.resolve import Pool, Resolved
from gkestack.tokens import is_token


class Size(NamedTuple):
    """Nodes. None where a token hides the number."""

    idle: int | None
    full: int | None


def pool_sizes(env: Resolved) -> dict[str, Size]:
    """A pool that consumes a reservation cannot outgrow it."""
    reserved = full_scale([pool for pool in env.pools.values() if pool.reservation], reservation_ceilings(env))
    sizes = {}
    for key, pool in env.pools.items():
        idle, full = _plain(pool.min_nodes), reserved.get(key) if pool.reservation else _plain(pool.max_nodes)
        sizes[key] = Size(idle if idle is None or full is None else min(idle, full), full)
    return sizes


def on_own_reservation(pool: Pool) -> bool:
    """Its machines are paid for, and take quota, as a reservation of this stack."""
    return pool.reservation is not None and not pool.reservation.existing


def headroom(env: Resolved, sizes: dict[str, Size], *, idle: bool = False) -> dict[str, float] | None:
    """What auto-provisioning adds to the declared pools, by limit. None when that cannot be known."""
    given = env.spec.cluster.auto_provisioning
    if given is None or not env.makes_cluster:
        return {}
    limits = {"cpu": given.cpu, "memory_gb": given.memory_gb, **given.accelerators}
    left: dict[str, float] = {name: (limit.min or 0) if idle else limit.max for name, limit in limits.items()}
    if not any(left.values()):
        return {}
    if is_token([*left, *left.values()]):
        return None
    for key, pool in env.pools.items():
        nodes = sizes[key].idle if idle else sizes[key].full
        if nodes is None or (nodes and pool.hardware.machine is None):
            return None
        for name, amount in counted_in_limits(pool.hardware).items():
            if name in left:
                left[name] -= amount * nodes
    if not idle and min(left["cpu"], left["memory_gb"]) <= 0:
        return {}  # Every node needs both.
    return {name: amount for name, amount in left.items() if amount > 0}


def _plain(count: int) -> int | None:
    return None if is_token(count) else count
