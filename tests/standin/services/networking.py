"""Networks and what hangs on them."""

from ipaddress import ip_network
from itertools import combinations
from typing import ClassVar

from tests.standin.cloud import ApiError, parent_of, project_of, short
from tests.standin.collection import Collection
from tests.standin.trees import fill

from .compute import URL, ComputeCollection

PEERING = "servicenetworking-googleapis-com"


def network_name(cloud, reference, owner):
    return cloud.resolve(reference, f"projects/{project_of(owner)}/global/networks")


def subnet_name(cloud, reference, project, region):
    return cloud.resolve(reference, f"projects/{project}/regions/{region}/subnetworks")


def range_name(subnet, name):
    """A secondary range is kept as a child of its subnet, so that it can be required and be in use."""
    return f"{subnet}/secondaryRanges/{name}"


def connection_name(network):
    return f"{network}/connections/{PEERING}"


def _blocks(subnet):
    return [subnet["ipCidrRange"], *(each["ipCidrRange"] for each in subnet.get("secondaryIpRanges", []))]


class Networks(ComputeCollection):
    defaults: ClassVar = {
        "routingConfig": {"routingMode": "REGIONAL", "bgpBestPathSelectionMode": "LEGACY"},
        "networkFirewallPolicyEnforcementOrder": "AFTER_CLASSIC_FIREWALL",
    }

    def admit(self, name, network):
        if not 1300 <= (network.get("mtu") or 1460) <= 8896:
            raise ApiError(400, "The MTU must be from 1300 to 8896")
        if network.get("networkProfile"):
            profiles = f"projects/{project_of(name)}/global/networkProfiles"
            network["networkProfile"] = URL + self.cloud.resolve(network["networkProfile"], profiles)


class OnNetwork(ComputeCollection):
    def uses(self, name, resource):
        return [network_name(self.cloud, resource["network"], name)] if resource.get("network") else []

    def admit(self, name, resource):
        if resource.get("network"):
            resource["network"] = URL + network_name(self.cloud, resource["network"], name)


class Subnetworks(OnNetwork):
    defaults: ClassVar = {
        "purpose": "PRIVATE",
        "stackType": "IPV4_ONLY",
        "privateIpv6GoogleAccess": "DISABLE_GOOGLE_ACCESS",
    }

    def admit(self, name, subnet):
        super().admit(name, subnet)
        self._require_free_blocks(name, subnet)
        ranges = {range_name(name, each["rangeName"]): each for each in subnet.get("secondaryIpRanges", [])}
        dropped = set(self.cloud.within(f"{name}/secondaryRanges")) - set(ranges)
        for old in dropped:
            self.cloud.require_unused(old)
        for old in dropped:
            self.cloud.remove(old)
        self.cloud.resources |= ranges
        subnet["gatewayAddress"] = str(ip_network(subnet["ipCidrRange"])[1])

    def _require_free_blocks(self, name, subnet):
        blocks = _blocks(subnet)
        for other in self.cloud.users(self.cloud.resolve(subnet["network"])):
            if other != name and "/subnetworks/" in other:
                blocks += _blocks(self.cloud.resources[other])
        try:
            networks = [ip_network(block) for block in blocks]
        except ValueError as error:
            raise ApiError(400, f"Invalid IPCidrRange: {error}") from error
        for first, second in combinations(networks, 2):
            if first.overlaps(second):
                raise ApiError(400, f"Invalid IPCidrRange: {first} conflicts with {second}")

    def set_private_ip_google_access(self, call):
        return self.change(call.name, {"privateIpGoogleAccess": False} | call.body)

    def expand_ip_cidr_range(self, call):
        return self.change(call.name, call.body)


class Firewalls(OnNetwork):
    defaults: ClassVar = {"direction": "INGRESS", "priority": 1000, "logConfig": {"enable": False}}


class GlobalAddresses(OnNetwork):
    defaults: ClassVar = {"status": "RESERVED", "address": "10.200.0.0", "addressType": "EXTERNAL"}


class Routers(OnNetwork):
    def uses(self, name, router):
        used = super().uses(name, router)
        for nat in router.get("nats", []):
            for each in nat.get("subnetworks") or []:
                subnet = self.cloud.resolve(each["name"], f"{parent_of(name)}/subnetworks")
                used += [subnet, *(range_name(subnet, key) for key in each.get("secondaryIpRangeNames") or [])]
            used += [self.cloud.resolve(ip, f"{parent_of(name)}/addresses") for ip in nat.get("natIps") or []]
        return used

    def admit(self, name, router):
        super().admit(name, router)
        for nat in router.get("nats", []):
            fill(nat, {"type": "PUBLIC", "endpointTypes": ["ENDPOINT_TYPE_VM"]})


class Connections(Collection):
    """Private services access, of which a network has one."""

    def new_name(self, call):
        network = call.body.get("network") or call.body.get("consumerNetwork") or call.query["network"]
        return connection_name(self.cloud.resolve(network))

    def paying_project(self, call):
        return project_of(self.new_name(call))

    def identity(self, name):
        return {"peering": short(name), "service": "services/servicenetworking.googleapis.com"}

    def uses(self, name, connection):
        addresses = f"projects/{project_of(name)}/global/addresses"
        return [parent_of(name), *(f"{addresses}/{each}" for each in connection["reservedPeeringRanges"])]

    def list(self, call):
        name = self.new_name(call)
        return {"connections": [self.view(name)] if name in self.cloud.resources else []}

    def patch(self, call):
        return self.change(self.new_name(call), call.body)

    def delete_connection(self, call):
        call.name = self.new_name(call)
        return self.delete(call)
