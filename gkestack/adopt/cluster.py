"""The cluster's settings, read back from google_container_cluster."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from gkestack import spec
from gkestack.adopt.draft import Draft, Settings, choice, own_labels, short
from gkestack.adopt.inventory import Found
from gkestack.adopt.schema import dig, drop, is_zero, names
from gkestack.provider.attributes import Attributes
from gkestack.provider.cluster import ClusterLinks, cluster_attributes
from gkestack.provider.switches import SWITCHES, Switch
from gkestack.resolve import Resolved
from gkestack.spec.cluster import Weekday

# GKE turns these on unless it is told otherwise, so an input that lacks them does not say that they are off.
_ON_BY_DEFAULT = ("shielded_nodes", "managed_prometheus", "addons.persistent_disk")
# Autopilot refuses a new cluster that turns these off. One that runs may report them either way.
_AUTOPILOT_NEEDS = ("addons.persistent_disk", "addons.http_load_balancing", "addons.horizontal_pod_autoscaling")
_DESCRIBES_CLUSTER = "name zones release_channel max_pods_per_node private_nodes dataplane workload_identity"
# The provider reports these twice, or they move with GKE's releases. Left out, each stays as it is.
_NOISE = names(
    "node_config node_version min_master_version logging_service monitoring_service master_auth enterprise_config "
    "remove_default_node_pool control_plane_endpoints_config.dns_endpoint_config.endpoint "
    "ip_allocation_policy.cluster_ipv4_cidr_block ip_allocation_policy.services_ipv4_cidr_block"
)
_AUTOPILOT_OWNS = names(
    "cluster_autoscaling.enabled cluster_autoscaling.resource_limits network_policy workload_identity_config "
    "addons_config.network_policy_config addons_config.stateful_ha_config binary_authorization.enabled "
    "cluster_autoscaling.auto_provisioning_defaults.upgrade_settings "
    "cluster_autoscaling.auto_provisioning_defaults.management node_pool_auto_config.node_kubelet_config "
    "node_pool_defaults.node_config_defaults.insecure_kubelet_readonly_port_enabled"
)
_RECURRENCE = re.compile(r"FREQ=DAILY|FREQ=WEEKLY;BYDAY=(?P<days>(MO|TU|WE|TH|FR|SA|SU|,)+)")
_DEFAULTS = spec.Cluster()


def adopt_cluster(draft: Draft, links: ClusterLinks) -> None:
    found = draft.cluster
    settings = _settings(draft, found)
    if not found.managed:
        # Of a cluster that only its pools name, nothing else is known.
        known = _DESCRIBES_CLUSTER.split() if found.get("network") else ["name"]
        draft.data["cluster"] = {key: settings[key] for key in known if key in settings} | {"existing": True}
        return

    def render(env: Resolved) -> Attributes:
        rendered = cluster_attributes(env, links)
        _drop_noise(found.values, rendered, settings)
        return rendered

    import_id = f"projects/{draft.project}/locations/{draft.location}/clusters/{found.get('name')}"
    draft.data["cluster"] = draft.adopt(found, ("cluster",), settings, import_id, render)


def never_to_update(cluster: Found) -> list[str]:
    """Attributes whose mere arrival in the state would change a Standard cluster."""
    if cluster.get("enable_autopilot"):
        return []
    # It would delete a pool called default-pool.
    paths = ["remove_default_node_pool"]
    if cluster.get("cluster_autoscaling.enabled"):
        # Where GKE chooses for auto-provisioned nodes, the provider would set defaults of its own.
        defaults = cluster.get("cluster_autoscaling.auto_provisioning_defaults", {})
        unset = [key for key in ("disk_size", "disk_type", "image_type") if not defaults.get(key)]
        paths += [f"cluster_autoscaling[0].auto_provisioning_defaults[0].{key}" for key in unset]
    return paths


def _settings(draft: Draft, found: Found) -> Settings:
    autopilot = found.get("enable_autopilot")
    values = {one.key: _switch(found, one) for one in SWITCHES if not autopilot or one.autopilot == "takes"}
    if found.planned:
        stated = [one for one in SWITCHES if one.key in _AUTOPILOT_NEEDS and found.get(one.attribute) is not None]
        values |= {one.key: _switch(found, one) for one in stated}
    addons = {key.removeprefix("addons."): values.pop(key) for key in list(values) if key.startswith("addons.")}
    values |= {
        "prescale_nodes": None,
        # An alias such as "latest" would start an upgrade.
        "version": values["version"] if re.match(r"\d", values["version"] or "") else None,
        "multi_networking": values["multi_networking"] or None,
        "addons": short(spec.Addons, **addons | {"backup": addons["backup"] or None}),
        "authorized_networks": [
            block["cidr_block"] for block in found.get("master_authorized_networks_config.cidr_blocks", [])
        ],
        "maintenance": None
        if found.awaits("maintenance_policy")
        else _maintenance(found.get("maintenance_policy", {})),
        "labels": own_labels(found, "resource_labels"),
    }
    if not autopilot:
        values |= {
            "workload_identity": bool(found.get("workload_identity_config.workload_pool")),
            "network_policy": found.get("network_policy.enabled") or None,
            "dns": "cloud-dns" if found.get("dns_config.cluster_dns") == "CLOUD_DNS" else None,
            "auto_provisioning": _auto_provisioning(found.get("cluster_autoscaling", {})),
        }
    zones = sorted(found.get("node_locations", []))
    mode = "autopilot" if autopilot else None
    settings = short(spec.Cluster, name=found.get("name"), mode=mode, zones=zones, **values)
    return settings | _components(found, "logging") | _components(found, "monitoring")


def _switch(found: Found, switch: Switch) -> Any:
    value = found.get(switch.attribute)
    if switch.key == "dataplane":
        return "v2" if value == "ADVANCED_DATAPATH" else "legacy"
    if switch.values:
        return next((ours for ours, theirs in switch.values.items() if theirs == value), None)
    if value is None:
        off = isinstance(switch.of(_DEFAULTS), bool) and switch.key not in _ON_BY_DEFAULT
        return False if off else None
    return value if isinstance(value, bool) else value or None


def _components(found: Found, key: str) -> Settings:
    running = [] if found.get(f"{key}_service") == "none" else found.get(f"{key}_config.enable_components")
    if running is None:
        return {}
    words = [one for component in running if (one := choice(spec.Cluster, key, component))]
    words = [one for one in words if one != "system-components"] or words
    return {} if words == getattr(_DEFAULTS, key) else {key: words}


def _auto_provisioning(autoscaling: Attributes) -> Settings | None:
    limits = {
        one["resource_type"]: short(spec.Limit, min=one.get("minimum") or None, max=one.get("maximum", 0))
        for one in autoscaling.get("resource_limits", [])
    }
    if not (autoscaling.get("enabled") and "cpu" in limits and "memory" in limits):
        return None
    return short(spec.AutoProvisioning, cpu=limits.pop("cpu"), memory_gb=limits.pop("memory"), accelerators=limits)


def _maintenance(policy: Attributes) -> Settings | None:
    """None for a window that the spec cannot say."""
    window: Settings | None = {"start": dig(policy, "daily_maintenance_window.start_time")}
    if recurring := policy.get("recurring_window"):
        window = _recurring(recurring)
    if window is None:
        return None
    exclusions = {}
    for one in policy.get("maintenance_exclusion", []):
        open_ended = dig(one, "exclusion_options.end_time_behavior") == "UNTIL_END_OF_SUPPORT"
        scope = choice(spec.Exclusion, "scope", dig(one, "exclusion_options.scope"))
        end = None if open_ended else one.get("end_time")
        exclusions[one["exclusion_name"]] = short(spec.Exclusion, start=one["start_time"], end=end, scope=scope)
    return short(spec.Maintenance, **window, exclusions=exclusions)


def _recurring(window: Attributes) -> Settings | None:
    rule = _RECURRENCE.fullmatch(window["recurrence"])
    if not rule or not all(window[key].endswith("Z") for key in ("start_time", "end_time")):
        return None
    start, end = (datetime.fromisoformat(window[key]).astimezone(UTC) for key in ("start_time", "end_time"))
    hours, rest = divmod(end - start, timedelta(hours=1))
    days = [day for day in get_args(Weekday) if day[:2].upper() in (rule["days"] or "").split(",")]
    return None if rest or hours < 1 else {"start": f"{start:%H:%M}", "hours": hours, "days": days}


def _drop_noise(running: Attributes, rendered: Attributes, settings: Settings) -> None:
    """Take out of the comparison what says the same in other words, and what the provider refuses to be told."""
    for values in (running, rendered):
        drop(values, *_NOISE)
        if not (running.get("enable_autopilot") or dig(running, "cluster_autoscaling.enabled")):
            # These count once auto-provisioning is turned on, and then another key would replace the cluster.
            defaults = dig(values, "cluster_autoscaling.auto_provisioning_defaults", {})
            drop(defaults, *defaults.keys() - {"boot_disk_kms_key"})
        if "maintenance" in settings:
            windows = ("daily_maintenance_window", "recurring_window", "maintenance_exclusion")
            drop(values, *(f"maintenance_policy.{key}" for key in windows))
    if running.get("networking_mode") != "ROUTES":
        drop(running, "cluster_ipv4_cidr")
    for use in ("cluster", "services"):
        name = f"ip_allocation_policy.{use}_secondary_range_name"
        if not dig(rendered, name):
            drop(running, name)
    if dig(running, "database_encryption.state") == "ALL_OBJECTS_ENCRYPTION_ENABLED":
        running["database_encryption"]["state"] = "ENCRYPTED"
    if dig(running, "private_cluster_config.master_ipv4_cidr_block"):
        drop(running, "private_cluster_config.private_endpoint_subnetwork")
    if not is_zero(dig(running, "binary_authorization.evaluation_mode")):
        drop(running, "binary_authorization.enabled")
    if running.get("enable_autopilot"):
        fixed = [one.attribute for one in SWITCHES if one.autopilot in ("fixes", "refuses")]
        drop(running, *fixed, *_AUTOPILOT_OWNS)
