"""Terraform addresses. One depends only on the kind of thing, its cloud name and the environment's prefix."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gkestack.findings import At
from gkestack.resolve import Resolved
from gkestack.resolve.names import short_hash
from gkestack.spec.base import Protected, Resource
from gkestack.tokens import is_token

_TOKEN = re.compile(r"[$#]\{TfToken\[.*?\]\}")
_NOT_IN_IDS = re.compile(r"[^A-Za-z0-9_-]+")


def logical_id(env: Resolved, name: str) -> str:
    """The part of an address after the kind."""
    text = _NOT_IN_IDS.sub("_", f"{env.spec.address_prefix}{name}")
    return text if text[:1].isalpha() else f"_{text}"


def stable_name(name: str, key: str) -> str:
    """What stands for a thing in addresses: its cloud name, or its key when only Terraform knows the name."""
    return key if is_token(name) else name


def key_name(use: str, name: str) -> str:
    """What stands for a crypto key in addresses: its name without the random suffix."""
    return stable_name(name or use.replace("_", "-"), use)


def grant_name(on: str, role: str, who: str) -> str:
    """What stands for a grant in addresses: what it is on (empty for the project), its role, and who gets it."""
    if ":" in who and not is_token(who):
        who = f"{who}-{short_hash(who)}"  # Two principals may differ only in characters that an address cannot hold.
    parts = [on, role.removeprefix("roles/"), who]
    # A token's number changes from edit to edit, so it cannot be part of an address.
    return "__".join(_TOKEN.sub("token", part) for part in parts if part)


class Thing(NamedTuple):
    """Something that the user declared, and the resource that it becomes."""

    address: str
    at: At
    words: str
    """How messages call it, such as `bucket "scratch"`."""
    spec: Resource
    protected: bool


def things(env: Resolved) -> Iterator[Thing]:
    """The main resource of each thing that this stack makes."""

    def thing(kind: str, name: str, at: At, noun: str, spec: Resource) -> Thing:
        name = stable_name(name, str(at[-1]))
        words = f'{noun} "{at[1] if at[0] in _KEYED else name}"'
        protected = isinstance(spec, Protected) and env.protects(spec)
        return Thing(f"google_{kind}.{logical_id(env, name)}", at, words, spec, protected)

    if env.makes_cluster:
        yield thing("container_cluster", env.cluster.name, ("cluster",), "cluster", env.cluster)
    if env.uses_network and not env.network.existing:
        yield thing("compute_network", env.network.name, ("network",), "network", env.network)
    if env.uses_network and not (subnet := env.network.subnet).existing:
        yield thing("compute_subnetwork", subnet.name, ("network", "subnet"), "subnet", subnet)
    if env.makes_node_account:
        yield thing("service_account", env.node_account.name, ("node_account",), "node account", env.node_account)
    for use, crypto_key in env.keys.items():
        if not crypto_key.existing:
            yield thing("kms_crypto_key", key_name(use, crypto_key.name), ("encryption", use), "key", crypto_key)
    for key, reservation in env.reservations.items():
        if not reservation.existing:
            yield thing("compute_reservation", reservation.name, ("reservations", key), "reservation", reservation.spec)
    for key, pool in env.pools.items():
        yield thing("container_node_pool", pool.name, ("node_pools", key), "node pool", pool.spec)
    for section, (kind, noun) in _NAMED.items():
        for key, item in getattr(env, section).items():
            yield thing(kind, item.name, (section, key), noun, item)
    if env.backup.enabled:
        yield thing("gke_backup_backup_plan", env.backup.name, ("backup",), "backup plan", env.backup)


_NAMED = {
    "disks": ("compute_disk", "disk"),
    "buckets": ("storage_bucket", "bucket"),
    "filestores": ("filestore_instance", "Filestore"),
    "repositories": ("artifact_registry_repository", "repository"),
    "workloads": ("service_account", "workload"),
}
_KEYED = {"reservations", "node_pools", *_NAMED}
