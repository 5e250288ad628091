"""Node pools and reservations, read back from their resources."""

from functools import partial
from typing import Any

from gkestack import spec
from gkestack.adopt.draft import Draft, Settings, choice, short
from gkestack.adopt.inventory import Found
from gkestack.adopt.schema import dig, drop, last, names
from gkestack.provider.attributes import Attributes, scope_url
from gkestack.provider.node_pool import (
    GPU_DRIVERS,
    LOCAL_SSD_BLOCKS,
    OWN_LABEL,
    REPLACE_MARKER,
    TAINT_EFFECTS,
    PoolLinks,
    pool_attributes,
)
from gkestack.provider.reservation import reservation_attributes
from gkestack.resolve import Pool, Resolved

_GKE_TAINTS = (
    "nvidia.com/gpu",
    "google.com/tpu",
    "kubernetes.io/arch",
    "sandbox.gke.io/runtime",
    "cloud.google.com/gke-queued",
    "node.kubernetes.io/os",
)
_EFFECTS = {theirs: ours for ours, theirs in TAINT_EFFECTS.items()}
_DRIVERS = {theirs: ours for ours, theirs in GPU_DRIVERS.items()}
# GKE fills these in, from the cluster or from other settings. Left out, each stays as it is.
_NOISE = names(
    "version network_config.create_pod_range network_config.pod_ipv4_cidr_block "
    "node_config.boot_disk.disk_type node_config.boot_disk.size_gb node_config.kubelet_config.max_parallel_image_pulls"
)


def adopt_reservations(draft: Draft) -> None:
    for found in draft.all("google_compute_reservation"):
        name, zone = found.get("name"), last(found.get("zone"))
        machine = found.get("specific_reservation.instance_properties")
        if not machine or found.awaits("specific_reservation") or name in draft.data.setdefault("reservations", {}):
            continue
        gpus = machine.get("guest_accelerators", [])
        settings = short(
            spec.Reservation,
            name=name,
            zone=zone,
            machine_type=machine["machine_type"],
            count=found.get("specific_reservation.count"),
            gpu={"type": gpus[0]["accelerator_type"], "count": gpus[0]["accelerator_count"]} if gpus else None,
            local_ssds=len(machine.get("local_ssds", [])) or None,
            min_cpu_platform=machine.get("min_cpu_platform"),
        )
        import_id = f"projects/{draft.project}/zones/{zone}/reservations/{name}"
        render = partial(_render_reservation, name)
        draft.data["reservations"][name] = draft.adopt(found, ("reservations", name), settings, import_id, render)


def _render_reservation(key: str, env: Resolved) -> Attributes:
    return reservation_attributes(env, env.reservations[key])


def adopt_pools(draft: Draft, node_account: str, boot_disk_key: str | None) -> None:
    pools = draft.data["node_pools"] = {}
    for found in draft.pools:
        name, account = found.get("name"), account_of(found)
        settings = _stated(draft, found) | ({} if account == node_account else {"service_account": account})
        links = PoolLinks("", account, boot_disk_key, settings.get("reservation"))
        cluster = f"projects/{draft.project}/locations/{draft.location}/clusters/{draft.cluster.get('name')}"
        render = partial(_render, draft, found, links)
        pools[name] = draft.adopt(found, ("node_pools", name), settings, f"{cluster}/nodePools/{name}", render)
    env = draft.resolved()
    for found in draft.pools:
        name = found.get("name")
        for key, value in _not_derived(env, env.pools[name], found).items():
            pools[name][key] = pools[name].get(key, {}) | value if isinstance(value, dict) else value
        nodes = pools[name].get("nodes", {})
        if nodes.keys() == {"count"}:
            pools[name]["nodes"] = nodes["count"] * (len(pools[name].get("zones", env.pools[name].zones)) or 1)


def account_of(pool: Found) -> str:
    return str(pool.get("node_config.service_account") or "default")


def _stated(draft: Draft, found: Found) -> Settings:
    """The settings whose default is a constant."""
    config = found.get("node_config", {})
    _drop_what_gke_adds(found, config)
    reserved = dig(config, "reservation_affinity.values", [])
    scopes = [scope.removeprefix(scope_url("")) for scope in sorted(config.get("oauth_scopes", []))]
    seconds = (config.get("max_run_duration") or "").removesuffix("s")
    placement = found.get("placement_policy", {})
    topology = None if placement.get("policy_name") else placement.get("tpu_topology")
    ssd_mode = next((mode for mode, block in LOCAL_SSD_BLOCKS.items() if dig(config, f"{block}.local_ssd_count")), None)
    confidential = dig(config, "confidential_nodes.enabled") and (
        dig(config, "confidential_nodes.confidential_instance_type") or ("SEV" if found.planned else None)
    )
    tpu = draft.catalog.tpus.get(config.get("machine_type", ""))
    is_slice = bool(topology) and not (found.planned and tpu and topology in tpu.single_host)
    policy_has_slice = tpu and placement.get("policy_name")
    added = {"disable-legacy-endpoints": "true", REPLACE_MARKER: dig(config, "metadata", {}).get(REPLACE_MARKER)}
    return short(
        spec.NodePool,
        machine_type=config.get("machine_type") or "e2-medium",
        nodes=_nodes(found, is_slice),
        capacity=_capacity(found),
        max_run_hours=int(seconds) / 3600 or None if seconds.isdigit() else None,
        reservation=next((name for name in reserved if name in draft.data.get("reservations", {})), None),
        gpu=_gpu(draft, config),
        tpu_topology=topology,
        placement="compact" if placement.get("type") == "COMPACT" and not (is_slice or policy_has_slice) else None,
        boot_disk=short(
            spec.BootDisk,
            size_gb=config.get("disk_size_gb") or dig(config, "boot_disk.size_gb") or None,
            iops=dig(config, "boot_disk.provisioned_iops") or None,
            throughput_mbps=dig(config, "boot_disk.provisioned_throughput") or None,
        ),
        local_ssds=dig(config, f"{LOCAL_SSD_BLOCKS[ssd_mode]}.local_ssd_count") if ssd_mode else None,
        local_ssd_mode=ssd_mode,
        min_cpu_platform=config.get("min_cpu_platform"),
        threads_per_core=dig(config, "advanced_machine_features.threads_per_core") or None,
        confidential=choice(spec.NodePool, "confidential", confidential),
        sandbox=choice(spec.NodePool, "sandbox", dig(config, "sandbox_config.type")),
        image=choice(spec.NodePool, "image", config.get("image_type")),
        secure_boot=dig(config, "shielded_instance_config.enable_secure_boot", False),
        integrity_monitoring=dig(config, "shielded_instance_config.enable_integrity_monitoring"),
        tier1_networking=found.get("network_config.network_performance_config.total_egress_bandwidth_tier") == "TIER_1",
        host_maintenance=choice(
            spec.NodePool, "host_maintenance", dig(config, "host_maintenance_policy.maintenance_interval")
        ),
        labels=_without(config.get("labels", {}), OWN_LABEL),
        taints=[_taint(taint) for taint in config.get("taint", [])],
        billing_labels=_without(config.get("resource_labels", {}), OWN_LABEL),
        tags=config.get("tags"),
        metadata=_without(config.get("metadata", {}), added),
        kubelet=_kubelet(config.get("kubelet_config", {})),
        sysctls=dig(config, "linux_node_config.sysctls"),
        oauth_scopes=scopes,
        # Only a pool that is yet to be made shows whether its version was asked for.
        version=found.get("version") if found.planned else None,
        upgrade=_blue_green(found.get("upgrade_settings", {})),
        auto_upgrade=found.get("management.auto_upgrade"),
    )


def zones_are_known(env: Resolved) -> bool:
    """Unless it is told, GKE picks three zones of the region. One managed elsewhere may have been told."""
    return env.zones_chosen or (env.makes_cluster and env.zones == env.catalog.regions.get(env.region))


def _not_derived(env: Resolved, pool: Pool, found: Found) -> Settings:
    """The settings whose default follows from others, where it is not what runs."""

    def unless(default: object, value: Any) -> Any:
        return None if value == default else value

    config, zones = found.get("node_config", {}), sorted(found.get("node_locations", []))
    surge = found.get("upgrade_settings.max_surge"), found.get("upgrade_settings.max_unavailable")
    surges = pool.spec.upgrade.strategy == "surge" and None not in surge and surge != pool.surge
    policy = choice(spec.NodePool, "location_policy", found.get("autoscaling.location_policy"))
    variant, pod_range = config.get("logging_variant"), found.get("network_config.pod_range")
    most_pods = found.get("max_pods_per_node") or None
    if found.planned and not zones and zones_are_known(env):
        # The provider gives such a pool all of the cluster's zones, whether or not they have its hardware.
        zones = env.zones
    return short(
        spec.NodePool,
        # A default that rests on the catalogue could move with it.
        zones=None if zones == sorted(pool.zones) == sorted(env.zones) else zones,
        location_policy=unless(pool.location_policy, policy),
        gpu_networks=False if pool.interfaces else None,
        boot_disk=short(spec.BootDisk, type=unless(pool.boot_disk_type, config.get("disk_type"))),
        image_streaming=unless(pool.image_streaming, dig(config, "gcfs_config.enabled", False)),
        high_throughput_logging=unless(pool.high_throughput_logging, variant == "MAX_THROUGHPUT") if variant else None,
        gvnic=unless(pool.gvnic, dig(config, "gvnic.enabled")),
        max_pods_per_node=unless(pool.max_pods_per_node, most_pods),
        pod_range=pod_range if pod_range in env.network.extra_pods else None,
        upgrade={"max_surge": surge[0], "max_unavailable": surge[1]} if surges else None,
        auto_repair=unless(pool.auto_repair, found.get("management.auto_repair")),
    )


def _render(draft: Draft, found: Found, links: PoolLinks, env: Resolved) -> Attributes:
    pool, running = env.pools[found.get("name")], found.values
    rendered = pool_attributes(env, pool, links)
    for values in (running, rendered):
        drop(values, *_NOISE, *(["node_count"] if pool.autoscaled else []))
    inherited = {
        "pod_range": draft.cluster.get("ip_allocation_policy.cluster_secondary_range_name"),
        "subnetwork": draft.cluster.get("subnetwork"),
    }
    for key, value in inherited.items():
        if not value or last(found.get(f"network_config.{key}", "")) == last(value):
            drop(running, f"network_config.{key}")
    return rendered


def _drop_what_gke_adds(found: Found, config: Attributes) -> None:
    (raw,) = found.raw.get("node_config") or [{}]
    if "node_config[0].taint" not in found.withheld:
        # The provider's `taint` has only those that the old configuration named.
        named = {taint.get("key") for taint in config.get("taint", [])}
        others = [one for one in raw.get("effective_taints") or [] if one["key"] not in (*named, *_GKE_TAINTS)]
        if taints := [*config.get("taint", []), *others]:
            config["taint"] = taints
    for key, prefix in (("resource_labels", "goog-gke"), ("labels", "sandbox.gke.io/")):
        if key in config:
            config[key] = {name: text for name, text in config[key].items() if not name.startswith(prefix)}
    kubelet = config.get("kubelet_config", {})
    if raw.get("kubelet_config") and found.from_terraform and not kubelet.get("cpu_manager_policy"):
        # The provider stores false where GKE says nothing, which means true.
        kubelet["cpu_cfs_quota"] = kubelet.get("cpu_cfs_quota") or None


def _nodes(found: Found, is_slice: bool) -> Settings:
    """A fixed size is still that of one zone here."""
    scaling = found.get("autoscaling")
    if scaling is None:
        return {"count": found.get("node_count", found.get("initial_node_count", 0))}
    if scaling.get("total_max_node_count") or not (scaling.get("max_node_count") or scaling.get("min_node_count")):
        return {"min": scaling.get("total_min_node_count", 0), "max": scaling.get("total_max_node_count", 0)}
    limits = {"min": scaling.get("min_node_count", 0), "max": scaling.get("max_node_count", 0)}
    return limits if is_slice else limits | {"per_zone": True}


def _capacity(found: Found) -> str | None:
    marks = {
        "spot": "node_config.spot",
        "preemptible": "node_config.preemptible",
        "queued": "queued_provisioning.enabled",
        "flex-start": "node_config.flex_start",
    }
    return next((capacity for capacity, path in marks.items() if found.get(path)), None)


def _gpu(draft: Draft, config: Attributes) -> Settings | None:
    gpu = next((one for one in config.get("guest_accelerator", []) if one.get("count")), None)
    if gpu is None:
        return None
    machine = draft.catalog.machine(config.get("machine_type", ""))
    comes_with_it = machine and (machine.accelerator, machine.accelerator_count) == (gpu["type"], gpu["count"])
    return short(
        spec.Gpu,
        type=None if comes_with_it else gpu["type"],
        count=None if comes_with_it else gpu["count"],
        driver=_DRIVERS.get(dig(gpu, "gpu_driver_installation_config.gpu_driver_version"), "unset"),
        sharing=choice(spec.Gpu, "sharing", dig(gpu, "gpu_sharing_config.gpu_sharing_strategy")),
        clients=dig(gpu, "gpu_sharing_config.max_shared_clients_per_gpu"),
        partition=gpu.get("gpu_partition_size"),
    )


def _taint(taint: Attributes) -> str | Settings:
    key, value, effect = taint["key"], taint.get("value", ""), _EFFECTS.get(taint["effect"], "NoSchedule")
    if not key or {"=", ":"} & {*key, *value}:
        return {"key": key, "value": value, "effect": effect}
    return f"{key}={value}:{effect}" if value else f"{key}:{effect}"


def _kubelet(config: Attributes) -> Settings:
    return short(
        spec.Kubelet,
        cpu_manager_policy=choice(spec.Kubelet, "cpu_manager_policy", config.get("cpu_manager_policy")),
        cpu_cfs_quota=config.get("cpu_cfs_quota"),
        pod_pids_limit=config.get("pod_pids_limit") or None,
        topology_policy=choice(spec.Kubelet, "topology_policy", dig(config, "topology_manager.policy")),
    )


def _blue_green(upgrade: Attributes) -> Settings | None:
    if upgrade.get("strategy") != "BLUE_GREEN":
        return None
    soak = dig(upgrade, "blue_green_settings.node_pool_soak_duration", "").removesuffix("s")
    return short(
        spec.Upgrade,
        strategy="blue-green",
        batch_nodes=dig(upgrade, "blue_green_settings.standard_rollout_policy.batch_node_count") or None,
        soak_minutes=int(soak) // 60 if soak.isdigit() else None,
    )


def _without(entries: dict[str, str], added: dict[str, Any]) -> dict[str, str]:
    return {key: value for key, value in entries.items() if added.get(key) != value}
