"""Adopted clusters.

These rules look only at an environment that has `imports`. Elsewhere, a less safe setting is one that somebody chose.
"""

from collections.abc import Iterator
from typing import Any

from gkestack.checks.rule import Problem, Problems, cluster_rule, pool_rule, rule
from gkestack.provider.switches import SWITCHES
from gkestack.resolve import Pool, Resolved
from gkestack.spec import Cluster
from gkestack.tokens import mentions_token

_ABSENT = object()
_AUTHORIZED = "master_authorized_networks_config"
_CLUSTER_BLOCKS = {
    "logging": "logging_config",
    "monitoring": "monitoring_config",
    "maintenance": "maintenance_policy",
    "dns": "dns_config",
}
_REPLACES_POOL = "That replaces the pool, so add a new one first and move the Pods."
_IN_PLACE = "That replaces nothing."


def _override(overrides: Any, dotted: str) -> Any:
    """What `overrides` says at a path: None also where it removes a block above it."""
    for key in dotted.split("."):
        if not isinstance(overrides, dict):
            return None if overrides is None else _ABSENT
        overrides = overrides.get(key, _ABSENT)
    return overrides


@rule("default-node-account", "warning")
def default_node_account(env: Resolved) -> Problems:
    """No node runs as Compute Engine's default account, which is often an editor of the whole project."""
    if not env.spec.imports:
        return
    start = "Compute Engine's default account, which is often an editor of the whole project."
    if env.node_account.email == "default":
        effect = _IN_PLACE if env.autopilot else "That replaces each pool that uses it."
        message = f"nodes run as {start} Remove `email` to get a least-privileged one. {effect}"
        yield Problem(("node_account", "email"), message)
    for key, pool in env.pools.items():
        if pool.spec.service_account == "default":
            message = f'node pool "{key}" runs as {start} Remove `service_account`. {_REPLACES_POOL}'
            yield Problem(("node_pools", key, "service_account"), message)


@cluster_rule("public-nodes", "warning")
def public_nodes(env: Resolved, cluster: Cluster) -> Problems:
    """Nodes have no external address."""
    if env.spec.imports and not cluster.private_nodes:
        message = "nodes have external addresses. Set `private_nodes: true`, and give the network a NAT gateway."
        yield Problem(("private_nodes",), f"{message} That replaces nothing, but restarts every node.")


@cluster_rule("control-plane-unrestricted", "warning")
def control_plane_unrestricted(env: Resolved, cluster: Cluster) -> Problems:
    """The control plane's external IP endpoint answers only to authorized networks."""
    if env.spec.imports and _override(cluster.overrides, _AUTHORIZED) is None and not cluster.private_endpoint:
        message = (
            "the control plane answers to the whole internet. Set `dns_endpoint: true` or list `authorized_networks`, "
            f"and remove any override of {_AUTHORIZED}. {_IN_PLACE}"
        )
        yield Problem(("overrides", _AUTHORIZED), message)


@cluster_rule("no-workload-identity", "warning")
def no_workload_identity(env: Resolved, cluster: Cluster) -> Problems:
    """Pods have identities of their own."""
    if env.spec.imports and not cluster.workload_identity:
        message = "every Pod can act as its node's account. Give Pods `workloads`, and set `workload_identity: true`."
        yield Problem(("workload_identity",), f"{message} That replaces nothing, but restarts every node.")


@pool_rule("node-metadata-exposed", "warning")
def node_metadata_exposed(env: Resolved, pool: Pool) -> Problems:
    """In a cluster with Workload Identity, every pool takes part in it."""
    mode = _override(pool.spec.overrides, "node_config.workload_metadata_config.mode")
    if env.spec.imports and env.spec.cluster.workload_identity and mode in (None, "GCE_METADATA"):
        message = "is not set to use Workload Identity. Remove the override of workload_metadata_config."
        yield Problem(("overrides",), f"{message} That replaces nothing, but restarts its nodes.")


@rule("secrets-unencrypted", "warning")
def secrets_unencrypted(env: Resolved) -> Problems:
    """Kubernetes Secrets are encrypted with a key of your own."""
    if env.spec.imports and env.makes_cluster and "secrets" not in env.keys:
        message = f"Secrets are not encrypted with a key of your own. Set `encryption.secrets: true`. {_IN_PLACE}"
        yield Problem(("encryption", "secrets"), message)


@cluster_rule("legacy-dataplane", "warning")
def legacy_dataplane(env: Resolved, cluster: Cluster) -> Problems:
    """The cluster runs Dataplane V2."""
    if env.spec.imports and cluster.dataplane == "legacy":
        message = (
            "the cluster runs the legacy dataplane. Dataplane V2 would replace the cluster, so keep it for a new one."
        )
        policy = " No network policy is enforced: `network_policy: true` replaces nothing, but restarts every node."
        yield Problem(("dataplane",), message if cluster.network_policy else message + policy)


@cluster_rule("legacy-authorization", "warning")
def legacy_authorization(env: Resolved, cluster: Cluster) -> Problems:
    """Legacy ABAC, which bypasses RBAC, is off."""
    if env.spec.imports and cluster.overrides.get("enable_legacy_abac") is True:
        message = f"legacy ABAC gives broad access whatever RBAC says. Remove `enable_legacy_abac`. {_IN_PLACE}"
        yield Problem(("overrides", "enable_legacy_abac"), message)


@pool_rule("no-secure-boot", "warning")
def no_secure_boot(env: Resolved, pool: Pool) -> Problems:
    """Nodes boot only signed software."""
    if env.spec.imports and not pool.spec.secure_boot:
        yield Problem(("secure_boot",), f"boots unsigned software too. Set `secure_boot: true`. {_REPLACES_POOL}")


@pool_rule("preemptible-nodes", "warning")
def preemptible_nodes(env: Resolved, pool: Pool) -> Problems:
    """Cheap nodes are Spot, which costs the same as preemptible and does not end after a day."""
    if env.spec.imports and pool.spec.capacity == "preemptible":
        message = "has preemptible nodes, which end within a day. `capacity: spot` costs the same."
        yield Problem(("capacity",), f"{message} {_REPLACES_POOL}")


@rule("hidden-by-override", "warning")
def hidden_by_override(env: Resolved) -> Problems:
    """No override of the kinds that `adopt` writes undoes a key that was set since."""
    if not env.spec.imports:
        return
    hidden = [(("cluster", *key.split(".")), path) for key, path in _hidden_in_cluster(env.spec.cluster)]
    for name, pool in env.pools.items():
        hidden += [(("node_pools", name, key), path) for key, path in _hidden_in_pool(pool)]
    ranges = _override(env.network.subnet.overrides, "secondary_ip_range")
    if ranges is not _ABSENT and not {(name,) for name in env.network.extra_pods} <= _each(ranges, "range_name"):
        hidden.append((("network", "extra_pods"), "secondary_ip_range"))
    for name, bucket in env.buckets.items():
        if bucket.delete_after_days is not None and "lifecycle_rule" in bucket.overrides:
            hidden.append((("buckets", name, "delete_after_days"), "lifecycle_rule"))
    for at, path in hidden:
        message = f"`{at[-1]}` has no effect while `overrides` has {path}. If the key is right, remove that override."
        yield Problem(at, message)


def _hidden_in_cluster(cluster: Cluster) -> Iterator[tuple[str, str]]:
    for switch in SWITCHES:
        owner = cluster.addons if "." in switch.key else cluster
        asked = cluster.dataplane == "v2" if switch.key == "dataplane" else owner.given(switch.key.rpartition(".")[2])
        if asked and _override(cluster.overrides, switch.attribute) is not _ABSENT:
            yield switch.key, switch.attribute
    blocks = _override(cluster.overrides, f"{_AUTHORIZED}.cidr_blocks")
    if blocks is not _ABSENT and _differ(_each(blocks, "cidr_block"), {(one,) for one in cluster.authorized_networks}):
        yield "authorized_networks", _AUTHORIZED
    addon = "addons_config.network_policy_config"
    if cluster.network_policy and _override(cluster.overrides, f"{addon}.disabled") in (None, True):
        yield "network_policy", addon
    for key, path in _CLUSTER_BLOCKS.items():
        if getattr(cluster, key) and cluster.given(key) and _override(cluster.overrides, path) is None:
            yield key, path


def _hidden_in_pool(pool: Pool) -> Iterator[tuple[str, str]]:
    given, gpu = pool.spec, pool.hardware.gpu
    removed = (
        ("nodes", not pool.autoscaled, "node_count"),
        ("location_policy", given.location_policy, "autoscaling.location_policy"),
        ("max_pods_per_node", given.max_pods_per_node, "max_pods_per_node"),
        ("secure_boot", given.secure_boot, "node_config.shielded_instance_config"),
        ("gvnic", given.gvnic, "node_config.gvnic"),
        ("image_streaming", pool.image_streaming, "node_config.gcfs_config"),
        ("kubelet", given.kubelet.model_fields_set, "node_config.kubelet_config"),
        ("kubelet", given.kubelet.given("cpu_cfs_quota"), "node_config.kubelet_config.cpu_cfs_quota"),
        ("sysctls", given.sysctls, "node_config.linux_node_config"),
        ("metadata", given.metadata, "node_config.metadata"),
    )
    yield from ((key, path) for key, asked, path in removed if asked and _override(given.overrides, path) is None)
    gpus = _override(given.overrides, "node_config.guest_accelerator")
    if gpu and isinstance(gpus, list):
        lacks_driver = gpu.given("driver") and _each(gpus, "gpu_driver_installation_config") == {("None",)}
        if lacks_driver or _differ(_each(gpus, "type", "count"), {(gpu.type, str(gpu.count))}):
            yield "gpu", "node_config.guest_accelerator"


def _differ(one: object, other: object) -> bool:
    return one != other and not mentions_token(f"{one} {other}")


def _each(blocks: Any, *keys: str) -> set[tuple[str, ...]]:
    """These attributes of each block, as text. A token that stands for a block, or for all, stays a token."""
    if not isinstance(blocks, list):
        blocks = [blocks] if blocks else []
    return {tuple(str(block.get(key) if isinstance(block, dict) else block) for key in keys) for block in blocks}
