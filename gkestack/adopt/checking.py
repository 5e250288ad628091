"""`gkestack check` of a Terraform plan or state."""

from dataclasses import replace
from pathlib import Path

from gkestack.adopt import rules
from gkestack.adopt.clusters import clusters_of
from gkestack.adopt.draft import Draft, Settings
from gkestack.adopt.environment import describe
from gkestack.adopt.inventory import HOW, UNKNOWN, Found, read, understanding
from gkestack.adopt.schema import POOL, dig
from gkestack.catalog import load_catalog
from gkestack.checks import check
from gkestack.checks.releases import numbers
from gkestack.checks.versions import version_withdrawn
from gkestack.errors import UserError
from gkestack.findings import At, Finding, dotted
from gkestack.loading import FOLDER
from gkestack.provider.attributes import put
from gkestack.provider.switches import SWITCHES

# A rule rests where an override names its attribute. Only these say that the spec's keys would mislead it.
_TELLING = {
    "master_authorized_networks_config": None,
    "ip_allocation_policy": None,
    "node_config.workload_metadata_config.mode": "GCE_METADATA",
    "enable_legacy_abac": True,
    "cluster_autoscaling.enabled": True,
    "node_config.reservation_affinity.consume_reservation_type": "SPECIFIC_RESERVATION",
}
_OF_SUBNET = ("nodes", "pods", "services", "extra_pods")
# These are about the spec's own way of saying things.
_WAIVED = {"size-not-divisible": "node_pools", "pool-version-partial": "node_pools", "network-missing": "network"}
# Google takes these, or the rest of the cluster may be in another state.
_DOUBTFUL = ("pool-version-not-held", "pool-setting-unused", "no-effect", "no-system-pool")
_CHOICES = [one.attribute for one in SWITCHES if one.values]
_POOL_ATTRIBUTES = {
    "zones": "node_locations",
    "nodes": "node_count or autoscaling",
    "capacity": "node_config.spot, node_config.flex_start or queued_provisioning",
    "gpu": "node_config.guest_accelerator",
    "boot_disk": "node_config.disk_type, node_config.disk_size_gb or node_config.boot_disk",
    "local_ssds": "local_ssd_count, in node_config or a block of it",
    "confidential": "node_config.confidential_nodes",
    "reservation": "node_config.reservation_affinity",
    "placement": "placement_policy",
    "tpu_topology": "placement_policy.tpu_topology",
    "upgrade": "upgrade_settings",
    "auto_repair": "management.auto_repair",
    "auto_upgrade": "management.auto_upgrade",
    "image": "node_config.image_type",
    "image_streaming": "node_config.gcfs_config",
    "kubelet": "node_config.kubelet_config",
    "sysctls": "node_config.linux_node_config.sysctls",
    "taints": "node_config.taint",
    "billing_labels": "node_config.resource_labels",
    "tier1_networking": "network_config.network_performance_config",
    "threads_per_core": "node_config.advanced_machine_features.threads_per_core",
} | {key: f"node_config.{key}" for key in ("machine_type", "min_cpu_platform", "labels", "metadata", "tags", "gvnic")}
_CLUSTER_ATTRIBUTES = {one.key: one.attribute for one in SWITCHES} | {
    "zones": "node_locations",
    "authorized_networks": "master_authorized_networks_config",
    "auto_provisioning": "cluster_autoscaling.resource_limits",
    "maintenance": "maintenance_policy",
    "monitoring": "monitoring_config.enable_components",
}


def check_terraform(path: Path) -> list[Finding]:
    """Findings at the addresses of the resources that they are about."""
    try:
        with understanding(path):
            inventory = read(path)
            catalog = load_catalog(FOLDER)
            drafts = [describe("plan", one, inventory.resources, catalog) for one in clusters_of(inventory)]
            findings = [_placed(draft, finding) for draft in drafts for finding in _check(draft)]
            findings += rules.check(drafts, inventory.resources)
        if not drafts:
            raise UserError(f"{path}: there is no GKE cluster or node pool in it.\n{HOW}")
    except UserError as error:
        message = str(error).removeprefix(str(path)).partition(" ")[2]
        return [Finding("unreadable-file", "error", message, file=str(path), line=1, stack=path.stem)]
    return [
        replace(one, message=f"{one.at[0]}: {one.message}", file=str(path), line=1, stack=path.stem)
        for one in dict.fromkeys(findings)
    ]


def _check(draft: Draft) -> list[Finding]:
    """The findings of the rules for environments."""
    for one in draft.adopted:
        _tell(draft, one.found, one.settings)
    # min_master_version is only a floor, which a cluster that runs may have left behind.
    running, floor = numbers(draft.cluster.raw.get("master_version")), numbers(draft.data["cluster"].get("version"))
    if floor and running[: len(floor)] > floor:
        draft.data["cluster"]["version"] = f"1.{running[0]}"
    draft.data["waive"] = [{"rule": rule, "at": at, "reason": "Terraform"} for rule, at in _WAIVED.items()]
    # Raw grants to Kubernetes accounts may serve another cluster of the project.
    findings = [
        one
        for one in check(draft.resolved())
        if one.rule != "waiver-unused" and (one.rule, one.at) != ("needs-workload-identity", ("workloads",))
    ]
    if draft.cluster.planned:
        # The rule spares what is imported, which all of a draft is.
        withdrawn = dict(version_withdrawn(replace(draft, data=draft.data | {"imports": {}}).resolved()))
        findings = [one for one in findings if one.at not in withdrawn]
        findings += [Finding("version-withdrawn", "error", message, at) for at, message in withdrawn.items()]
    doubtful = _DOUBTFUL if draft.cluster.managed else (*_DOUBTFUL, "channel-needs-auto-upgrade")
    return [replace(one, severity="warning") if one.rule in doubtful else one for one in findings]


def _tell(draft: Draft, found: Found, settings: Settings) -> None:
    """Leave only the overrides that rest the rules which would be misled, or lack a value."""
    given = settings.pop("overrides", {})
    kept: Settings = {}
    for path, value in _TELLING.items():
        block, _, key = path.rpartition(".")
        if (dig(given, block, {}) if block else given).get(key, ...) == value:
            put(kept, path, value)
    if found.planned and found.get("networking_mode") != "ROUTES":
        kept.pop("ip_allocation_policy", None)  # A new cluster is VPC-native without it.
    for path in _unseen(draft, found):
        kept |= dict.fromkeys(path.removeprefix("node_config.").split("."), UNKNOWN)
    if found.kind == POOL and found.planned:
        # The values may be secrets, and the keys are what GKE refuses.
        hidden = [path.split('"')[1] for path in found.withheld if path.endswith('"]')]
        settings["metadata"] = settings.get("metadata", {}) | dict.fromkeys(hidden, "")
    if kept:
        settings["overrides"] = kept


def _unseen(draft: Draft, found: Found) -> list[str]:
    """Settings whose value the spec lacks. Unknown text is there as a token, unless it is one of a few choices."""
    paths = [path for path in found.undecided if dig(found.stated, path) is None or path in _CHOICES]
    paths += [path.replace("[0]", "") for path in found.withheld if "metadata" not in path]
    if found.kind != POOL:
        return [path for path in paths if not path.startswith("node_config.")]
    if not found.get("node_locations") and draft.cluster.awaits("node_locations"):
        paths.append("node_locations")
    # An autoscaled pool's size is in its limits.
    return [path for path in paths if path != "node_count" or not found.get("autoscaling")]


def _placed(draft: Draft, finding: Finding) -> Finding:
    at, attribute = finding.at, None
    if at[:1] == ("node_pools",):
        attribute = _POOL_ATTRIBUTES.get(dotted(at[2:3]))
    elif at[:1] == ("cluster",):
        attribute = _CLUSTER_ATTRIBUTES.get(dotted(at[1:3])) or _CLUSTER_ATTRIBUTES.get(dotted(at[1:2]))
    message = f"{finding.message}\nIn Terraform: {attribute}." if attribute else finding.message
    return replace(finding, message=message, at=(_address(draft, at),))


def _address(draft: Draft, at: At) -> str:
    if at[:1] == ("network",) and at[1:2] and at[1] in _OF_SUBNET:
        at = ("network", "subnet")
    if at == ("node_account", "email"):
        users = [key for key, pool in draft.data["node_pools"].items() if "service_account" not in pool]
        at = ("node_pools", *users[:1])
    holders = [one for one in draft.adopted if at[: len(one.at)] == one.at]
    return max(holders, key=lambda one: len(one.at)).found.address if holders else draft.cluster.address
