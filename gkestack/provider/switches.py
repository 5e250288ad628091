"""Cluster settings that map one to one onto a provider attribute. Rendering, checks and `adopt` all read this table.

Each is rendered also when it is off: the provider keeps whatever GKE has for a block that is left out.
"""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from gkestack import spec

Autopilot = Literal["takes", "refuses", "fixes", "fixes-stated"]
"""It takes the setting, refuses it, or fixes its value; a `fixes-stated` value is rendered all the same."""


class Switch(NamedTuple):
    key: str
    """Dotted, below `cluster`."""
    attribute: str
    """Dotted, in google_container_cluster."""
    autopilot: Autopilot = "takes"
    fixed: object = True
    """The value on Autopilot, where it fixes one."""
    values: Mapping[Any, Any] | None = None
    """The provider's value for each of ours, where they differ."""
    needs_dataplane_v2: bool = False

    def of(self, cluster: spec.Cluster) -> Any:
        return attrgetter(self.key)(cluster)


def constant(word: str) -> str:
    """Our spelling of a choice, as Google's: optimize-utilization is OPTIMIZE_UTILIZATION."""
    return word.upper().replace("-", "_")


def _constants(*words: str) -> dict[str, str]:
    return {word: constant(word) for word in words}


_DISABLED = {True: False, False: True}
LOGGING_VARIANTS = {True: "MAX_THROUGHPUT", False: "DEFAULT"}
_CHANNELS = _constants("rapid", "regular", "stable", "extended") | {"none": "UNSPECIFIED"}
_DATAPLANES = {"v2": "ADVANCED_DATAPATH", "legacy": "LEGACY_DATAPATH"}
_OBSERVABILITY = "monitoring_config.advanced_datapath_observability_config"
_NODE_DEFAULTS = "node_pool_defaults.node_config_defaults"

SWITCHES = (
    Switch("release_channel", "release_channel.channel", values=_CHANNELS),
    Switch("version", "min_master_version"),
    Switch("max_pods_per_node", "default_max_pods_per_node", "refuses"),
    Switch("prescale_nodes", "initial_node_count", "refuses"),
    Switch("private_nodes", "private_cluster_config.enable_private_nodes"),
    Switch("private_endpoint", "private_cluster_config.enable_private_endpoint"),
    Switch("global_access", "private_cluster_config.master_global_access_config.enabled"),
    Switch("control_plane_range", "private_cluster_config.master_ipv4_cidr_block"),
    Switch("dns_endpoint", "control_plane_endpoints_config.dns_endpoint_config.allow_external_traffic"),
    Switch("dataplane", "datapath_provider", "fixes", "v2", _DATAPLANES),
    Switch("cilium_policy", "enable_cilium_clusterwide_network_policy", needs_dataplane_v2=True),
    Switch("dataplane_metrics", f"{_OBSERVABILITY}.enable_metrics", "fixes-stated", needs_dataplane_v2=True),
    Switch("dataplane_observability", f"{_OBSERVABILITY}.enable_relay", needs_dataplane_v2=True),
    Switch("multi_networking", "enable_multi_networking", needs_dataplane_v2=True),
    Switch("intranode_visibility", "enable_intranode_visibility", "fixes"),
    Switch("shielded_nodes", "enable_shielded_nodes", "fixes"),
    Switch("mesh_certificates", "mesh_certificates.enable_certificates"),
    Switch("cost_allocation", "cost_management_config.enabled"),
    Switch("image_streaming", f"{_NODE_DEFAULTS}.gcfs_config.enabled", "fixes-stated"),
    Switch("high_throughput_logging", f"{_NODE_DEFAULTS}.logging_variant", values=LOGGING_VARIANTS),
    Switch("managed_prometheus", "monitoring_config.managed_prometheus.enabled", "fixes-stated"),
    Switch(
        "autoscaling_profile",
        "cluster_autoscaling.autoscaling_profile",
        "fixes",
        "optimize-utilization",
        _constants("balanced", "optimize-utilization"),
    ),
    Switch("hpa_profile", "pod_autoscaling.hpa_profile", values=_constants("none", "performance")),
    Switch("addons.http_load_balancing", "addons_config.http_load_balancing.disabled", "fixes", values=_DISABLED),
    Switch(
        "addons.horizontal_pod_autoscaling",
        "addons_config.horizontal_pod_autoscaling.disabled",
        "fixes",
        values=_DISABLED,
    ),
    Switch("addons.vertical_pod_autoscaling", "vertical_pod_autoscaling.enabled", "fixes"),
    Switch("addons.node_local_dns", "addons_config.dns_cache_config.enabled", "fixes"),
    Switch("addons.persistent_disk", "addons_config.gce_persistent_disk_csi_driver_config.enabled", "fixes"),
    Switch("addons.gcs_fuse", "addons_config.gcs_fuse_csi_driver_config.enabled", "fixes"),
    Switch("addons.filestore", "addons_config.gcp_filestore_csi_driver_config.enabled", "fixes"),
    Switch("addons.parallelstore", "addons_config.parallelstore_csi_driver_config.enabled", "fixes"),
    Switch("addons.lustre", "addons_config.lustre_csi_driver_config.enabled"),
    Switch("addons.config_connector", "addons_config.config_connector_config.enabled", "refuses"),
    Switch("addons.ray", "addons_config.ray_operator_config.enabled"),
    Switch("addons.backup", "addons_config.gke_backup_agent_config.enabled"),
    Switch("addons.secret_manager", "secret_manager_config.enabled"),
)
