"""`gkestack check` of a Terraform plan or state."""

from dataclasses import replace
from pathlib import Path

from gkestack.adopt.clusters import clusters_of
from gkestack.adopt.draft import Draft
from gkestack.adopt.environment import describe
from gkestack.adopt.inventory import HOW, read, understanding
from gkestack.adopt.schema import dig
from gkestack.catalog import load_catalog
from gkestack.checks import check
from gkestack.errors import UserError
from gkestack.findings import At, Finding
from gkestack.loading import FOLDER
from gkestack.provider.attributes import put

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


def check_terraform(path: Path) -> list[Finding]:
    """Findings at the addresses of the resources that they are about."""
    try:
        with understanding(path):
            inventory = read(path)
            drafts = [
                describe("plan", one, inventory.resources, load_catalog(FOLDER)) for one in clusters_of(inventory)
            ]
            findings = [_placed(path, draft, finding) for draft in drafts for finding in _check(draft)]
        if not drafts:
            raise UserError(f"{path}: there is no GKE cluster or node pool in it.\n{HOW}")
    except UserError as error:
        message = str(error).removeprefix(str(path)).partition(" ")[2]
        return [Finding("unreadable-file", "error", message, file=str(path), line=1, stack=path.stem)]
    return list(dict.fromkeys(findings))


def _check(draft: Draft) -> list[Finding]:
    for one in draft.adopted:
        given = one.settings.pop("overrides", {})
        for path, value in _TELLING.items():
            block, _, key = path.rpartition(".")
            if (dig(given, block, {}) if block else given).get(key, ...) == value:
                put(one.settings.setdefault("overrides", {}), path, value)
    # Raw grants to Kubernetes accounts may serve another cluster of the project.
    return [one for one in check(draft.resolved()) if (one.rule, one.at) != ("needs-workload-identity", ("workloads",))]


def _placed(path: Path, draft: Draft, finding: Finding) -> Finding:
    address = _address(draft, finding.at)
    message = f"{address}: {finding.message}"
    return replace(finding, message=message, at=(address,), file=str(path), line=1, stack=path.stem)


def _address(draft: Draft, at: At) -> str:
    if at[:1] == ("network",) and at[1:2] and at[1] in _OF_SUBNET:
        at = ("network", "subnet")
    if at == ("node_account", "email"):
        users = [key for key, pool in draft.data["node_pools"].items() if "service_account" not in pool]
        at = ("node_pools", *users[:1])
    holders = [one for one in draft.adopted if at[: len(one.at)] == one.at]
    return max(holders, key=lambda one: len(one.at)).found.address if holders else draft.cluster.address
