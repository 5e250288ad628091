"""The VPC network."""

from __future__ import annotations

from typing import TYPE_CHECKING

from constructs_lib.bindings import Fn, TerraformResource
from constructs_lib.part import Part
from constructs_lib.site import Site
from gkestack import spec
from gkestack.provider.attributes import Attributes
from gkestack.provider.network import (
    host_project,
    nat_attributes,
    network_attributes,
    router_attributes,
    subnet_attributes,
)
from gkestack.resolve.names import cloud_name
from gkestack.tokens import is_token

if TYPE_CHECKING:
    from constructs_lib.bindings.types import ComputeNetwork, ComputeSubnetwork


class Network(Part):
    """A VPC with a subnet and NAT, or an existing one. `id` and `subnet_id` refer to either kind."""

    resource: ComputeNetwork | None = None
    subnet: ComputeSubnetwork | None = None
    peering: TerraformResource | None = None
    """The private service access connection."""

    def __init__(self, site: Site, settings: spec.Network | None = None) -> None:
        super().__init__(site, ("network",), settings)
        env, network = self._env, self._env.network
        self._api = site.api("compute")
        self.ready: list[TerraformResource] = []
        """What must exist before nodes start, besides the subnet."""

        self.name = network.name
        self.id = f"projects/{network.project}/global/networks/{network.name}" if network.project else network.name
        if not network.existing:
            self.resource = self._add(
                "google_compute_network", network.name, network_attributes(env), network, main=True, after=self._api
            )
            self.id, self.name = self.resource.id, self.resource.name

        self.subnet_id = f"projects/{host_project(env)}/regions/{env.region}/subnetworks/{network.subnet.name}"
        if not network.subnet.existing:
            attributes = subnet_attributes(env, self.id)
            self.subnet = self._add(
                "google_compute_subnetwork", network.subnet.name, attributes, network.subnet, after=self._api
            )
            self.subnet_id = self.subnet.id

        if network.nat and network.nat.enabled:
            self._add_nat(network.nat)
        if network.private_service_access.enabled:
            self._add_private_service_access(network.private_service_access)

    @classmethod
    def of(cls, site: Site) -> Network:
        return site.part(cls, "network") or cls(site)

    def admit_gke(self) -> None:
        """Let the GKE of this project use a Shared VPC."""
        env, site = self._env, self._site
        if not (env.network.project and env.network.host_grants):
            return
        agent, after = site.service_agent("container-engine-robot"), site.api("container")
        host = {"project": env.network.project, "role": "roles/container.hostServiceAgentUser", "member": agent}
        self.ready.append(self._grant("google_project", "host", "gke-agent", host, after=after))
        user = {"project": env.network.project, "region": env.region, "role": "roles/compute.networkUser"}
        user["subnetwork"] = self.subnet.name if self.subnet else env.network.subnet.name
        apis_agent = f"serviceAccount:{site.project_number}@cloudservices.gserviceaccount.com"
        for who, member in (("gke-agent", agent), ("apis-agent", apis_agent)):
            on = self._stable(env.network.subnet.name)
            self.ready.append(self._grant("google_compute_subnetwork", on, who, user | {"member": member}, after=after))

    def admit_webhooks(self, control_plane_range: str) -> None:
        env = self._env
        if env.network.webhook_ports:
            attributes = {
                "name": cloud_name(env.name, "webhooks"),
                "project": host_project(env),
                "network": self.id,
                "source_ranges": [control_plane_range],
                "allow": [{"protocol": "tcp", "ports": [str(port) for port in env.network.webhook_ports]}],
            }
            self._add("google_compute_firewall", cloud_name(env.name, "webhooks"), attributes, after=self._api)

    def _add_nat(self, nat: spec.Nat) -> None:
        attributes = router_attributes(self._env, self.id)
        router = self._add("google_compute_router", nat.router.name, attributes, nat.router, after=self._api)
        attributes = nat_attributes(self._env, router.name, self.subnet_id)
        self.ready.append(self._add("google_compute_router_nat", nat.name, attributes, nat, replaced_with=[router]))

    def _add_private_service_access(self, access: spec.PrivateServiceAccess) -> None:
        address, _, prefix_length = access.range.partition("/")
        if is_token(access.range):
            address, prefix_length = (Fn.element(Fn.split("/", access.range), part) for part in (0, 1))
        kept = {"deletion_policy": "ABANDON" if access.keep and self._env.spec.protect else "DELETE"}
        attributes: Attributes = {
            "name": access.name,
            "project": host_project(self._env),
            "network": self.id,
            "purpose": "VPC_PEERING",
            "address_type": "INTERNAL",
            "address": address,
            "prefix_length": prefix_length if is_token(access.range) else int(prefix_length),
            **kept,
            "labels": self._env.labels({}) or None,
        }
        reserved = self._add("google_compute_global_address", access.name, attributes, after=self._api)
        attributes = {
            "network": self.id,
            "service": "servicenetworking.googleapis.com",
            "reserved_peering_ranges": [reserved.name],
            **kept,
        }
        after = self._site.api("servicenetworking")
        self.peering = self._add("google_service_networking_connection", access.name, attributes, access, after=after)
