"""The network's resources."""

from gkestack.provider.attributes import Attributes
from gkestack.resolve import Resolved


def host_project(env: Resolved) -> str:
    return env.network.project or env.project


def network_attributes(env: Resolved) -> Attributes:
    return {"name": env.network.name, "project": env.project, "auto_create_subnetworks": False, "mtu": env.network.mtu}


def subnet_attributes(env: Resolved, network: str) -> Attributes:
    given = env.network
    ranges = {given.pods_range: given.pods, given.services_range: given.services, **given.extra_pods}
    flow_logs = {"aggregation_interval": "INTERVAL_5_SEC", "flow_sampling": 0.5, "metadata": "INCLUDE_ALL_METADATA"}
    return {
        "name": given.subnet.name,
        "project": host_project(env),
        "region": env.region,
        "network": network,
        "ip_cidr_range": given.nodes,
        "private_ip_google_access": True,
        "secondary_ip_range": [{"range_name": name, "ip_cidr_range": block} for name, block in ranges.items()],
        "log_config": flow_logs if given.subnet.flow_logs else None,
    }


def router_attributes(env: Resolved, network: str) -> Attributes:
    assert env.network.nat
    return {"name": env.network.nat.router.name, "project": host_project(env), "region": env.region, "network": network}


def nat_attributes(env: Resolved, router: str, subnet: str) -> Attributes:
    assert env.network.nat
    return {
        "name": env.network.nat.name,
        "project": host_project(env),
        "region": env.region,
        "router": router,
        "nat_ip_allocate_option": "AUTO_ONLY",
        # Only this subnet: a gateway for all subnets must be the only one in its network and region.
        "source_subnetwork_ip_ranges_to_nat": "LIST_OF_SUBNETWORKS",
        "subnetwork": [{"name": subnet, "source_ip_ranges_to_nat": ["ALL_IP_RANGES"]}],
        # The fixed 64 ports of a node run out when its Pods pull data in parallel.
        "enable_dynamic_port_allocation": True,
        "enable_endpoint_independent_mapping": False,
    }
