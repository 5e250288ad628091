"""A stack's monthly cost, item by item."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gkestack.catalog.prices import HOURS_A_MONTH, load_prices
from gkestack.cost.amount import Amount, shown, total, unknown
from gkestack.cost.provisioning import provisioned, provisioned_cost
from gkestack.cost.rates import disk_rate, machine_rate
from gkestack.cost.sizes import Size, headroom, on_own_reservation, pool_sizes
from gkestack.resolve import Hardware, Pool, Resolved
from gkestack.tokens import is_token

ALWAYS_LEFT_OUT = (
    "discounts, credits and tax",
    "network traffic and load balancers",
    "logs and metrics",
    "Cloud KMS keys",
    "volumes that Pods claim",
    "surge nodes during upgrades",
)
_NODES_PER_NAT_ADDRESS = 1008  # 64,512 ports, 64 for each node.


class Item(NamedTuple):
    at: str
    """Its place in the environment, such as node_pools.burst."""
    what: str
    idle: Amount
    full: Amount


@dataclass(frozen=True)
class Estimate:
    items: list[Item]
    left_out: list[str]
    """What this stack is also billed for, besides ALWAYS_LEFT_OUT, and that no figure here holds."""

    @cached_property
    def idle(self) -> Amount:
        return total(item.idle for item in self.items)

    @cached_property
    def full(self) -> Amount:
        return total(item.full for item in self.items)

    @property
    def monthly_min(self) -> float | None:
        """US dollars when idle, without what is `unknown`. None when nothing is known."""
        return self.idle.usd

    @property
    def monthly_max(self) -> float | None:
        """The same at full scale."""
        return self.full.usd

    @property
    def unknown(self) -> tuple[str, ...]:
        """What has no price. With any, the totals are lower bounds."""
        return total([self.idle, self.full]).unknown


def estimate(env: Resolved) -> Estimate:
    sizes = pool_sizes(env)
    items = [
        *_cluster(env),
        *_reservations(env),
        *(_pool(env, pool, sizes[key]) for key, pool in env.pools.items()),
        *_auto_provisioning(env, sizes),
        *_nat(env, sizes),
        *_storage(env),
    ]
    return Estimate(items, _left_out(env))


def _cluster(env: Resolved) -> Iterator[Item]:
    if env.makes_cluster:
        fee = Amount(load_prices().fees["gke/cluster-fee"] * HOURS_A_MONTH)
        yield Item("cluster", "management fee", fee, fee)
        if env.autopilot:
            pods = unknown("Autopilot Pods, which are billed for what they request")
            yield Item("cluster.mode", "Autopilot Pods", Amount(), pods)


def _reservations(env: Resolved) -> Iterator[Item]:
    for key, reservation in env.reservations.items():
        if not reservation.existing:
            count = reservation.spec.count
            cost = _each(machine_rate(reservation.hardware, env.region), count, f"reservations.{key}")
            yield Item(f"reservations.{key}", f"{shown(count)} x {_words(reservation.hardware)}", cost, cost)


def _pool(env: Resolved, pool: Pool, size: Size) -> Item:
    at, boot, capacity = f"node_pools.{pool.key}", pool.spec.boot_disk, pool.spec.capacity
    rate = disk_rate(pool.boot_disk_type, boot.size_gb, env.region, boot.iops, boot.throughput_mbps)
    if on_own_reservation(pool):
        what = "boot disk of a reserved machine"
    else:
        what = _words(pool.hardware) + ("" if capacity == "on-demand" else f", {capacity}")
        machine = machine_rate(pool.hardware, env.region, capacity)
        # The disk alone would pass for the price of a cheap machine.
        rate = machine if machine.usd is None else total([machine, rate])
    counts = dict.fromkeys("?" if count is None else str(count) for count in size)
    return Item(at, f"{' to '.join(counts)} x {what}", _each(rate, size.idle, at), _each(rate, size.full, at))


def _each(rate: Amount, count: int | None, at: str) -> Amount:
    if count is None or is_token(count):
        return unknown(f"{at}, whose size only Terraform knows")
    return rate.times(count)


def _words(hardware: Hardware) -> str:
    words, machine = shown(hardware.machine_type), hardware.machine
    if hardware.gpu and not (machine and machine.accelerator):
        words += f" + {shown(hardware.gpu_count)} {shown(hardware.gpu.type)}"
    return words


def _auto_provisioning(env: Resolved, sizes: dict[str, Size]) -> Iterator[Item]:
    def cost(room: dict[str, float] | None) -> Amount:
        if room is None:
            return unknown("auto-provisioned nodes, since it is unknown how much the pools leave of the limits")
        return provisioned_cost(provisioned(env.catalog, room), env.region)

    if _auto_provisions(env):
        idle, full = cost(headroom(env, sizes, idle=True)), cost(headroom(env, sizes))
        yield Item("cluster.auto_provisioning", "the limits, less the pools", idle, full)


def _auto_provisions(env: Resolved) -> bool:
    return env.makes_cluster and env.spec.cluster.auto_provisioning is not None


def _nat(env: Resolved, sizes: dict[str, Size]) -> Iterator[Item]:
    if not (env.uses_network and env.network.nat and env.network.nat.enabled):
        return
    fees = load_prices().fees

    def cost(counts: list[int | None], *, grows: bool) -> Amount:
        nodes = sum(count or 0 for count in counts)
        gateway = min(math.inf if grows else nodes * fees["nat/gateway-per-vm"], fees["nat/gateway-cap"])
        addresses = max(math.ceil(nodes / _NODES_PER_NAT_ADDRESS), grows)
        hidden = ("NAT for nodes whose number only Terraform knows",) if None in counts else ()
        return Amount((gateway + addresses * fees["nat/ip-address"]) * HOURS_A_MONTH, hidden)

    idle = cost([size.idle for size in sizes.values()], grows=False)
    full = cost([size.full for size in sizes.values()], grows=env.autopilot or _auto_provisions(env))
    yield Item("network.nat", "gateway and addresses", idle, full)


def _storage(env: Resolved) -> Iterator[Item]:
    for key, disk in env.disks.items():
        cost = disk_rate(disk.type, disk.size_gb, env.region)
        yield Item(f"disks.{key}", f"{shown(disk.size_gb)} GB {shown(disk.type)}", cost, cost)
    for key, filestore in env.filestores.items():
        cost = unknown("Filestore")
        yield Item(f"filestores.{key}", f"{shown(filestore.size_gb)} GB {filestore.tier}", cost, cost)


def _left_out(env: Resolved) -> list[str]:
    cluster, pools = env.spec.cluster, env.pools.values()
    hardware = [pool.hardware for pool in pools] + [one.hardware for one in env.reservations.values()]
    applies = {
        "what buckets hold": env.spec.buckets,
        "what repositories hold": env.spec.repositories,
        "disk snapshots": any(disk.snapshots.enabled for disk in env.spec.disks.values()),
        "Backup for GKE": env.spec.backup.enabled,
        "the cluster that is managed elsewhere": cluster.existing,
        "the extended support fee": env.makes_cluster and cluster.release_channel == "extended",
        "nodes' external addresses": not cluster.private_nodes,
        "auto-provisioned nodes' boot disks": _auto_provisions(env),
        "idle machines of reservations managed elsewhere": any(one.existing for one in env.reservations.values()),
        "the premium on custom shapes": any(one.machine and one.machine.custom for one in hardware),
        "the premium on confidential nodes": any(pool.spec.confidential for pool in pools),
        "Tier_1 bandwidth": any(pool.spec.tier1_networking for pool in pools),
        "what `overrides` change": cluster.overrides or any(pool.spec.overrides for pool in pools),
    }
    return [words for words, there in applies.items() if there]
