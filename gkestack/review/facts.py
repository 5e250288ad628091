"""What editing each attribute does. An entry covers all below it, the longest wins, and one without any is unknown.

`replace` and `kept` are the ForceNew and Computed flags in the source of hashicorp/google 7.33.0. `restart` follows
Google's tables of manual changes that recreate nodes, in "Manage cluster lifecycle changes to minimize disruption".
"""

from collections.abc import Callable
from ipaddress import ip_network
from typing import Any, Literal

from gkestack.review.values import Difference, pending_in, prefixes

Effect = Literal["create", "update", "restart-nodes", "replace", "delete", "unknown"]
CLUSTER, POOL, DISK = "google_container_cluster", "google_container_node_pool", "google_compute_disk"
BUCKET, REPOSITORY = "google_storage_bucket", "google_artifact_registry_repository"
HOLD_DATA = {
    CLUSTER,
    DISK,
    BUCKET,
    REPOSITORY,
    "google_compute_reservation",
    "google_filestore_instance",
    "google_gke_backup_backup_plan",
    "google_kms_crypto_key",
}
_ON_BY_DEFAULT = {
    "auto_create_subnetworks",
    "deletion_protection",
    "enable_integrity_monitoring",
    "enable_shielded_nodes",
    "enabled",
}


class Facts:
    def __init__(self, replace: str, update: str = "", restart: str = "", unknown: str = "", kept: str = "") -> None:
        groups: dict[Effect, str] = {
            "replace": f"project {replace}",
            "update": f"deletion_policy lifecycle {update}",
            "restart-nodes": restart,
            "unknown": unknown,
        }
        self.effects = {path: effect for effect, paths in groups.items() for path in paths.split()}
        self.kept = {"deletion_policy", *kept.split()}
        """The provider keeps what Google has when one of these is left out."""


def _below(block: str, names: str) -> str:
    return "".join(f" {block}.{name} " for name in names.split())


_CLUSTER = Facts(
    replace="""name location description network subnetwork networking_mode datapath_provider enable_autopilot
    default_max_pods_per_node initial_node_count node_pool cluster_ipv4_cidr enable_kubernetes_alpha enable_tpu
    confidential_nodes master_auth cluster_autoscaling.auto_provisioning_defaults.boot_disk_kms_key"""
    + _below("private_cluster_config", "master_ipv4_cidr_block private_endpoint_subnetwork")
    + _below("user_managed_keys_config", "aggregation_ca cluster_ca etcd_api_ca etcd_peer_ca")
    + _below(
        "ip_allocation_policy",
        """cluster_ipv4_cidr_block services_ipv4_cidr_block cluster_secondary_range_name services_secondary_range_name
        pod_cidr_overprovision_config""",
    ),
    restart="""enable_shielded_nodes enable_intranode_visibility network_policy addons_config.dns_cache_config
    addons_config.lustre_csi_driver_config node_pool_auto_config.node_kubelet_config""",
    update="""addons_config authenticator_groups_config binary_authorization cluster_autoscaling cost_management_config
    control_plane_endpoints_config database_encryption deletion_protection dns_config enable_legacy_abac fleet
    enable_cilium_clusterwide_network_policy enable_fqdn_network_policy enable_l4_ilb_subsetting enable_multi_networking
    gateway_api_config ip_allocation_policy.additional_pod_ranges_config logging_config maintenance_policy
    master_authorized_networks_config mesh_certificates min_master_version monitoring_config node_locations
    node_pool_defaults notification_config pod_autoscaling private_cluster_config release_channel resource_labels
    remove_default_node_pool resource_usage_export_config secret_manager_config security_posture_config
    vertical_pod_autoscaling workload_identity_config""",
    unknown="dns_config.additive_vpc_scope_dns_domain",
    kept="""addons_config authenticator_groups_config cluster_ipv4_cidr confidential_nodes datapath_provider
    default_max_pods_per_node enable_intranode_visibility enable_l4_ilb_subsetting gateway_api_config master_auth
    master_authorized_networks_config node_locations node_version notification_config pod_autoscaling release_channel
    security_posture_config cluster_autoscaling.auto_provisioning_defaults cluster_autoscaling.resource_limits
    private_cluster_config.master_ipv4_cidr_block monitoring_config.advanced_datapath_observability_config"""
    + _below("addons_config", "network_policy_config cloudrun_config stateful_ha_config")
    + _below("addons_config.ray_operator_config", "ray_cluster_logging_config ray_cluster_monitoring_config")
    + _below(
        "ip_allocation_policy",
        "cluster_ipv4_cidr_block services_ipv4_cidr_block cluster_secondary_range_name services_secondary_range_name",
    ),
)
_POOL = Facts(
    replace="""name name_prefix cluster location initial_node_count max_pods_per_node placement_policy
    queued_provisioning"""
    + _below(
        "network_config",
        """accelerator_network_profile additional_node_network_configs additional_pod_network_configs create_pod_range
        pod_cidr_overprovision_config pod_ipv4_cidr_block pod_range subnetwork""",
    )
    + _below(
        "node_config",
        """advanced_machine_features boot_disk_kms_key confidential_nodes.confidential_instance_type flex_start spot
        enable_confidential_storage ephemeral_storage_local_ssd_config guest_accelerator host_maintenance_policy
        local_nvme_ssd_block_config local_ssd_count local_ssd_encryption_mode max_run_duration metadata node_group
        min_cpu_platform oauth_scopes preemptible reservation_affinity sandbox_config secondary_boot_disks
        service_account shielded_instance_config sole_tenant_config""",
    ),
    restart="version network_config.enable_private_nodes network_config.network_performance_config"
    + _below(
        "node_config",
        """boot_disk confidential_nodes containerd_config disk_size_gb disk_type fast_socket gcfs_config gvnic
        image_type kubelet_config linux_node_config logging_variant machine_type resource_labels storage_pools
        windows_node_config workload_metadata_config""",
    ),
    update="autoscaling management node_count node_drain_config node_locations upgrade_settings"
    + _below("node_config", "labels resource_manager_tags tags taint"),
    unknown="placement_policy.tpu_topology",
    kept="max_pods_per_node node_count node_drain_config node_locations version"
    + _below("network_config", "enable_private_nodes pod_ipv4_cidr_block pod_range")
    + _below(
        "node_config",
        """confidential_nodes disk_type guest_accelerator kubelet_config linux_node_config local_ssd_count
        min_cpu_platform linux_node_config.cgroup_mode kubelet_config.max_parallel_image_pulls""",
    ),
)
_GRANT = Facts("role member condition bucket crypto_key_id location region repository service_account_id subnetwork")
KINDS = {
    CLUSTER: _CLUSTER,
    POOL: _POOL,
    DISK: Facts(
        """name zone type architecture async_primary_disk description disk_encryption_key enable_confidential_compute
        guest_os_features image licenses params physical_block_size_bytes snapshot source_disk source_instant_snapshot
        source_image_encryption_key source_snapshot_encryption_key source_storage_object storage_pool""",
        "size labels access_mode create_snapshot_before_destroy create_snapshot_before_destroy_prefix",
        kept="access_mode guest_os_features licenses physical_block_size_bytes provisioned_iops provisioned_throughput",
    ),
    BUCKET: Facts(
        "name location custom_placement_config enable_object_retention hierarchical_namespace",
        """autoclass cors default_event_based_hold encryption force_destroy ip_filter labels lifecycle_rule logging rpo
        public_access_prevention requester_pays retention_policy soft_delete_policy storage_class versioning website
        uniform_bucket_level_access""",
        kept="rpo soft_delete_policy versioning website",
    ),
    REPOSITORY: Facts(
        "repository_id location format kms_key_name mode maven_config remote_repository_config",
        """cleanup_policies cleanup_policy_dry_run description docker_config labels virtual_repository_config
        vulnerability_scanning_config remote_repository_config.disable_upstream_validation""",
    ),
    "google_billing_budget": Facts(
        "billing_account", "all_updates_rule amount budget_filter display_name ownership_scope threshold_rules"
    ),
    "google_compute_disk_resource_policy_attachment": Facts("name disk zone"),
    "google_compute_firewall": Facts(
        "name direction params",
        """allow deny description destination_ranges disabled log_config network priority source_ranges source_tags
        source_service_accounts target_service_accounts target_tags""",
    ),
    "google_compute_global_address": Facts(
        "name address address_type description ip_version network prefix_length purpose", "labels"
    ),
    "google_compute_network": Facts(
        "name auto_create_subnetworks description internal_ipv6_range network_profile params",
        "mtu routing_mode delete_default_routes_on_create network_firewall_policy_enforcement_order",
        kept="mtu routing_mode",
    ),
    "google_compute_reservation": Facts(
        """name zone description delete_after_duration delete_at_time reservation_sharing_policy
        share_settings.share_type specific_reservation.instance_properties specific_reservation_required""",
        "specific_reservation.count share_settings",
        kept="share_settings specific_reservation.instance_properties.min_cpu_platform",
    ),
    "google_compute_resource_policy": Facts(
        "region workload_policy disk_consistency_group_policy group_placement_policy.gpu_topology",
        "description instance_schedule_policy snapshot_schedule_policy",
    ),
    "google_compute_router": Facts("name network region encrypted_interconnect_router params", "bgp description"),
    "google_compute_router_nat": Facts(
        "name router region type endpoint_types initial_nat_ips",
        """enable_dynamic_port_allocation enable_endpoint_independent_mapping icmp_idle_timeout_sec log_config nat_ips
        max_ports_per_vm min_ports_per_vm nat_ip_allocate_option rules source_subnetwork_ip_ranges_to_nat subnetwork
        tcp_established_idle_timeout_sec tcp_time_wait_timeout_sec tcp_transitory_idle_timeout_sec
        udp_idle_timeout_sec""",
        kept="min_ports_per_vm nat_ips",
    ),
    "google_compute_subnetwork": Facts(
        """name network region description external_ipv6_prefix internal_ipv6_prefix params reserved_internal_range
        resolve_subnet_mask""",
        "ip_cidr_range log_config private_ip_google_access purpose role secondary_ip_range stack_type",
        kept="purpose secondary_ip_range stack_type",
    ),
    "google_filestore_instance": Facts(
        "location zone tier networks protocol kms_key_name tags initial_replication"
        + _below("file_shares", "name source_backup source_backupdr_backup"),
        "file_shares deletion_protection_enabled deletion_protection_reason description labels performance_config",
    ),
    "google_gke_backup_backup_plan": Facts(
        "name location cluster", "backup_config backup_schedule deactivated description labels retention_policy"
    ),
    "google_gke_hub_membership": Facts("membership_id location endpoint authority", "labels"),
    "google_iam_workload_identity_pool": Facts("workload_identity_pool_id", "description disabled display_name"),
    "google_iam_workload_identity_pool_provider": Facts(
        "workload_identity_pool_id workload_identity_pool_provider_id",
        "attribute_condition attribute_mapping description disabled display_name oidc",
    ),
    "google_kms_crypto_key": Facts(
        """name key_ring purpose crypto_key_backend destroy_scheduled_duration import_only
        version_template.protection_level""",
        "labels rotation_period skip_initial_version_creation version_template",
        kept="destroy_scheduled_duration import_only version_template",
    ),
    "google_kms_key_ring": Facts("name location"),
    "google_monitoring_notification_channel": Facts("", "description display_name enabled labels type user_labels"),
    "google_project_iam_custom_role": Facts("role_id", "description permissions stage title"),
    "google_project_service": Facts("service", "disable_dependent_services disable_on_destroy"),
    "google_service_account": Facts("account_id", "description disabled display_name"),
    "google_service_networking_connection": Facts("network service", "reserved_peering_ranges"),
    "random_id": Facts("byte_length keepers prefix"),
}


def _leaves_out_addresses(old: str, new: str) -> bool:
    return not ip_network(old, strict=False).subnet_of(ip_network(new, strict=False))  # type: ignore[arg-type]


def _switched_off(old: object, new: object) -> bool:
    return bool(old) and not new


_REPLACES_WHEN: dict[tuple[str, str], Callable[[Any, Any], bool]] = {
    (DISK, "size"): lambda old, new: int(new) < int(old),
    ("google_compute_subnetwork", "ip_cidr_range"): _leaves_out_addresses,
    (CLUSTER, "enable_l4_ilb_subsetting"): _switched_off,
    (CLUSTER, "enable_fqdn_network_policy"): _switched_off,
    (BUCKET, "retention_policy.is_locked"): _switched_off,
}


def facts_of(kind: str) -> Facts | None:
    return _GRANT if kind.startswith("google_") and kind.endswith("_iam_member") else KINDS.get(kind)


def listed_effect(kind: str, difference: Difference) -> Effect | None:
    facts = facts_of(kind)
    found = (facts.effects.get(prefix) for prefix in prefixes(difference.path)) if facts else ()
    return next(filter(None, found), None)


def effect_of(kind: str, difference: Difference) -> Effect:
    pending = pending_in(difference.new)
    if replaces := _REPLACES_WHEN.get((kind, difference.attribute)):
        try:
            return "unknown" if pending else "replace" if replaces(difference.old, difference.new) else "update"
        except (TypeError, ValueError):
            return "unknown"  # An expression, or a value that Google chose.
    effect = listed_effect(kind, difference) or "unknown"
    return "unknown" if effect != "update" and pending and not pending.certain else effect


def is_kept(kind: str, difference: Difference) -> bool:
    """Whether this removal leaves Google's value as it is."""
    facts = facts_of(kind)
    return facts is not None and difference.new is None and ".".join(difference.gap or ()) in facts.kept


def is_default(kind: str, difference: Difference) -> bool:
    """Whether it only spells out, or stops spelling out, a switch that is off or an empty text."""
    facts = facts_of(kind)
    if not facts or difference.gap != difference.path or difference.attribute in facts.kept:
        return False
    value = difference.new if difference.old is None else difference.old
    return (value is False or value == "") and difference.path[-1] not in _ON_BY_DEFAULT
