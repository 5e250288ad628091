"""The extra VPCs of A3 and A4 pools."""

from __future__ import annotations

from typing import Any

from constructs_lib.part import Part
from constructs_lib.site import Site
from gkestack.resolve.gpu_networks import Interface
from gkestack.resolve.names import cloud_name


class GpuNetworks(Part):
    """Makes each network and subnet for the first pool that needs it."""

    def __init__(self, site: Site) -> None:
        super().__init__(site, ("gpu_networks",), None)
        self._networks: dict[str, Any] = {}
        self._links: dict[Interface, tuple[str, str]] = {}

    @classmethod
    def of(cls, site: Site) -> GpuNetworks:
        return site.part(cls, "gpu_networks") or cls(site)

    def link(self, interface: Interface) -> tuple[str, str]:
        """The names of an interface's network and subnet."""
        if interface not in self._links:
            network = self._networks.get(interface.network) or self._add_network(interface)
            attributes = {
                "name": interface.subnet,
                "project": self._env.project,
                "region": self._env.region,
                "network": network.id,
                "ip_cidr_range": interface.range,
            }
            subnet = self._add("google_compute_subnetwork", interface.subnet, attributes)
            self._links[interface] = network.name, subnet.name
        return self._links[interface]

    def _add_network(self, interface: Interface) -> Any:
        project, zone = self._env.project, interface.rdma_zone
        profiles = f"https://www.googleapis.com/compute/v1/projects/{project}/global/networkProfiles"
        attributes = {
            "name": interface.network,
            "project": project,
            "auto_create_subnetworks": False,
            "mtu": interface.mtu,
            "network_profile": f"{profiles}/{zone}-vpc-roce" if zone else None,
        }
        network = self._add("google_compute_network", interface.network, attributes, after=self._site.api("compute"))
        self._networks[interface.network] = network
        # A RoCE network takes no VPC firewall rules, and lets its own traffic through.
        if not zone:
            name = cloud_name(interface.network, "internal")
            attributes = {
                "name": name,
                "project": project,
                "network": network.id,
                "source_ranges": [interface.range],
                "allow": [{"protocol": protocol} for protocol in ("tcp", "udp", "icmp")],
            }
            self._add("google_compute_firewall", name, attributes)
        return network
