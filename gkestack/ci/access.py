"""What the workflows' identities may do in Google Cloud.

The names of roles and permissions were checked against the iam-dataset project's copy of Google's predefined roles.
"""

import json
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from gkestack.resolve import Resolved

READS = {
    "data.google_container_engine_versions": ["container.clusters.list"],
    "data.google_project": ["resourcemanager.projects.get"],
    "google_artifact_registry_repository": ["artifactregistry.repositories.get"],
    "google_artifact_registry_repository_iam_member": ["artifactregistry.repositories.getIamPolicy"],
    "google_billing_budget": ["billing.resourcebudgets.read"],
    "google_compute_disk": ["compute.disks.get"],
    "google_compute_disk_resource_policy_attachment": ["compute.disks.get"],
    "google_compute_firewall": ["compute.firewalls.get"],
    "google_compute_global_address": ["compute.globalAddresses.get"],
    "google_compute_network": ["compute.networks.get"],
    "google_compute_reservation": ["compute.reservations.get", "compute.reservationBlocks.list"],
    "google_compute_resource_policy": ["compute.resourcePolicies.get"],
    "google_compute_router": ["compute.routers.get"],
    "google_compute_router_nat": ["compute.routers.get"],
    "google_compute_subnetwork": ["compute.subnetworks.get"],
    "google_compute_subnetwork_iam_member": ["compute.subnetworks.getIamPolicy"],
    "google_container_cluster": ["container.clusters.get"],
    "google_container_node_pool": ["compute.instanceGroupManagers.get", "compute.instanceGroupManagers.list"],
    "google_filestore_instance": ["file.instances.get"],
    "google_gke_backup_backup_plan": ["gkebackup.backupPlans.get"],
    "google_gke_hub_membership": ["gkehub.memberships.get"],
    "google_kms_crypto_key": ["cloudkms.cryptoKeys.get"],
    "google_kms_crypto_key_iam_member": ["cloudkms.cryptoKeys.getIamPolicy"],
    "google_kms_key_ring": ["cloudkms.keyRings.get"],
    "google_monitoring_notification_channel": ["monitoring.notificationChannels.get"],
    "google_project_iam_member": ["resourcemanager.projects.getIamPolicy"],
    "google_project_service": ["serviceusage.services.list"],
    "google_service_account": ["iam.serviceAccounts.get"],
    "google_service_account_iam_member": ["iam.serviceAccounts.getIamPolicy"],
    "google_service_networking_connection": ["servicenetworking.services.get"],
    "google_storage_bucket": ["storage.buckets.get"],
    "google_storage_bucket_iam_member": ["storage.buckets.getIamPolicy"],
}
"""What a refresh of each kind takes. Google's viewer roles also read objects, images, Pods or instance metadata."""

CUSTOM_ROLES = {
    "diff": sorted({permission for permissions in READS.values() for permission in permissions}),
    # Google's own roles for these two reach much further.
    "reservations": [f"compute.reservations.{verb}" for verb in ("create", "delete", "resize", "update")]
    + ["compute.zoneOperations.get"],
    "budget": ["billing.resourcebudgets.write", "billing.resourceCosts.get"],
}


class Need(NamedTuple):
    project: str
    role: str
    """One of Google's, or a key of CUSTOM_ROLES."""
    api: str = ""
    """An API that may also have to be enabled in the caller's own project."""
    condition: str = ""


def deploy_needs(env: Resolved) -> list[Need]:
    """The roles that deploying an environment takes. Every project among them has "diff", for the refresh."""
    needs = [*_in_own_project(env), *_for_network(env)]
    for key in env.keys.values():
        if key.existing and key.grant:
            project = key.existing.split("/")[1]
            needs.append(Need(project, "roles/cloudkms.admin", "cloudkms", f"resource.name == {cel(key.existing)}"))
    reads = [Need(project, "diff") for project in (env.project, *(need.project for need in needs))]
    return list(dict.fromkeys([*reads, *needs]))


def _in_own_project(env: Resolved) -> Iterator[Need]:
    has_nodes = env.makes_cluster or env.pools
    wanted = [
        (env.spec.enable_apis or env.spec.apis, "roles/serviceusage.serviceUsageAdmin", ""),
        (has_nodes, "roles/container.clusterAdmin", "container"),
        (has_nodes, "roles/iam.serviceAccountUser", ""),
        (env.makes_node_account or env.workloads, "roles/iam.serviceAccountAdmin", ""),
        (env.makes_node_account or env.workloads or _grants_to_nodes(env), "roles/resourcemanager.projectIamAdmin", ""),
        (any(not key.existing for key in env.keys.values()), "roles/cloudkms.admin", "cloudkms"),
        (env.interfaces, "roles/compute.networkAdmin", ""),
        (env.interfaces, "roles/compute.securityAdmin", ""),
        (env.disks or any(pool.workload_policy for pool in env.pools.values()), "roles/compute.storageAdmin", ""),
        (any(not reservation.existing for reservation in env.reservations.values()), "reservations", ""),
        (env.buckets, "roles/storage.admin", ""),
        (env.filestores, "roles/file.editor", "file"),
        (env.repositories, "roles/artifactregistry.admin", "artifactregistry"),
        (env.backup.enabled, "roles/gkebackup.backupAdmin", "gkebackup"),
        (env.cluster.fleet.enabled, "roles/gkehub.editor", "gkehub"),
        (env.budget, "budget", "billingbudgets"),
        (env.budget and env.budget.emails, "roles/monitoring.notificationChannelEditor", "monitoring"),
    ]
    return (Need(env.project, role, api) for needed, role, api in wanted if needed)


def _grants_to_nodes(env: Resolved) -> bool:
    return bool(env.node_account.email and env.node_account.roles)


def _for_network(env: Resolved) -> Iterator[Need]:
    if not env.uses_network:
        return
    network = env.network
    host, peered = network.project or env.project, network.private_service_access.enabled
    admits_gke = env.makes_cluster and network.project and network.host_grants
    has_nat = network.nat and network.nat.enabled
    if not (network.existing and network.subnet.existing) or has_nat or peered or admits_gke:
        yield Need(host, "roles/compute.networkAdmin", "servicenetworking" if peered else "")
    if env.makes_cluster and env.cluster.control_plane_range and network.webhook_ports:
        yield Need(host, "roles/compute.securityAdmin")
    if admits_gke:
        changed_roles = 'api.getAttribute("iam.googleapis.com/modifiedGrantsByRole", [])'
        condition = f'{changed_roles}.hasOnly(["roles/container.hostServiceAgentUser"])'
        yield Need(host, "roles/resourcemanager.projectIamAdmin", condition=condition)


def own_state(bucket: str, folder: str) -> str:
    """An IAM condition for a stack's default.tfstate and default.tflock, but not for a stack in a folder below."""
    start = posixpath.normpath(f"projects/_/buckets/{bucket}/objects/{folder}/default")
    return " || ".join(f"resource.name == {cel(start + suffix)}" for suffix in (".tfstate", ".tflock"))


def cel(text: str) -> str:
    """A string in the language of IAM's conditions."""
    return json.dumps(text, ensure_ascii=False)
