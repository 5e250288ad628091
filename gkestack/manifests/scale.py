"""How far pools can grow together, when they draw on the same reservation or cluster-wide limit."""

from collections.abc import Sequence
from typing import NamedTuple

from gkestack.resolve import Hardware, Pool, Resolved
from gkestack.tokens import is_token


class Ceiling(NamedTuple):
    amount: float
    per_node: dict[str, float]
    """What a node takes of it, by pool key."""


def reservation_ceilings(env: Resolved) -> list[Ceiling]:
    ceilings = {key: Ceiling(reservation.spec.count, {}) for key, reservation in env.reservations.items()}
    for key, pool in env.pools.items():
        if pool.reservation:
            ceilings[pool.reservation.key].per_node[key] = 1
    return list(ceilings.values())


def cluster_ceilings(env: Resolved) -> list[Ceiling]:
    """The limits of auto-provisioning, which also stop the declared pools from growing."""
    given = env.spec.cluster.auto_provisioning
    if given is None:
        return []
    limits = {"cpu": given.cpu, "memory_gb": given.memory_gb, **given.accelerators}
    ceilings = {name: Ceiling(limit.max, {}) for name, limit in limits.items()}
    for key, pool in env.pools.items():
        for name, amount in counted_in_limits(pool.hardware).items():
            if name in ceilings and amount > 0:
                ceilings[name].per_node[key] = amount
    return list(ceilings.values())


def counted_in_limits(hardware: Hardware) -> dict[str, float]:
    """What one node counts towards the limits of auto-provisioning, as far as it is known."""
    amounts: dict[str, float] = {}
    if hardware.machine:
        amounts = {"cpu": hardware.machine.vcpus, "memory_gb": hardware.machine.memory_gb}
    if hardware.tpu:
        amounts[hardware.tpu.accelerator] = hardware.tpu.chips
    elif hardware.gpu and not is_token(hardware.gpu_count):
        amounts[hardware.gpu.type] = hardware.gpu_count
    return amounts


def full_scale(pools: Sequence[Pool], ceilings: Sequence[Ceiling]) -> dict[str, int]:
    """Nodes by pool key. Each pool gets its minimum, and then they grow in the order given.

    A pool is missing when a token hides its size, or how much of a ceiling is left for it.
    """
    hidden = {pool.key for pool in pools if is_token([pool.min_nodes, pool.max_nodes])}
    for ceiling in ceilings:
        if is_token(ceiling.amount) or not hidden.isdisjoint(ceiling.per_node):
            hidden.update(ceiling.per_node)
    known = [pool for pool in pools if pool.key not in hidden]
    nodes = {pool.key: 0 for pool in known}
    left = [ceiling.amount for ceiling in ceilings]
    draws: dict[str, dict[int, float]] = {pool.key: {} for pool in pools}
    for index, ceiling in enumerate(ceilings):
        for key, amount in ceiling.per_node.items():
            draws[key][index] = amount

    def grow(pool: Pool, target: int) -> None:
        room = [int(left[index] // amount) for index, amount in draws[pool.key].items()]
        added = max(min([target - nodes[pool.key], *room]), 0)
        added -= added % (pool.slice_nodes or 1)  # A TPU slice comes whole or not at all.
        nodes[pool.key] += added
        for index, amount in draws[pool.key].items():
            left[index] -= added * amount

    for pool in known:
        grow(pool, pool.min_nodes)
    for pool in known:
        grow(pool, pool.max_nodes)
    return nodes
