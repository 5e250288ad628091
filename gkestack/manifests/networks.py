"""The objects through which Pods ask for the extra network interfaces of A3 and A4 nodes."""

from gkestack.manifests.objects import Object, kubernetes_object
from gkestack.resolve import Resolved

_GROUP = "networking.gke.io"


def networks(env: Resolved) -> list[Object]:
    objects = []
    for interface in env.interfaces:
        name, mode = interface.kubernetes_name, "RDMA" if interface.rdma_zone else "NetDevice"
        parameters = {"vpc": interface.network, "vpcSubnet": interface.subnet, "deviceMode": mode}
        network = {"type": "Device", "parametersRef": {"group": _GROUP, "kind": "GKENetworkParamSet", "name": name}}
        objects.append(kubernetes_object(f"{_GROUP}/v1", "GKENetworkParamSet", name, spec=parameters))
        objects.append(kubernetes_object(f"{_GROUP}/v1", "Network", name, spec=network))
    return objects
