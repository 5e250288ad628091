"""The extra VPCs over which whole A3 and A4 machines use GPUDirect."""

from ipaddress import IPv4Network
from typing import NamedTuple

from gkestack.resolve.names import cloud_name

GPU_RANGE_PREFIX = 16


class Fabric(NamedTuple):
    vpcs: int
    """VPCs with one gVNIC subnet each."""
    rdma_subnets: int = 0
    """Subnets of the one RoCE VPC, which is tied to a zone."""


FABRICS = {
    "a3-highgpu-8g": Fabric(4),
    "a3-edgegpu-8g": Fabric(4),
    "a3-megagpu-8g": Fabric(8),
    "a3-ultragpu-8g": Fabric(1, 8),
    "a4-highgpu-8g": Fabric(1, 8),
    "a4x-highgpu-4g": Fabric(1, 4),
}
_TCPX_MTU = 8244
_RDMA_MTU = 8896


class Interface(NamedTuple):
    """One extra network interface of a node. Pools with the same fabric share them."""

    network: str
    subnet: str
    range: str
    mtu: int
    kubernetes_name: str
    """The name of its Kubernetes Network object."""
    rdma_zone: str | None = None


def fabric_of(machine_type: str) -> Fabric | None:
    return FABRICS.get(machine_type.removesuffix("-nolssd"))


def interfaces(stack: str, fabric: Fabric, zone: str, gpu_range: str) -> list[Interface]:
    """Each interface has a fixed slot of the range, so that adding a pool moves none."""
    try:
        whole = IPv4Network(gpu_range)
    except ValueError:
        return []  # A check reports it.
    if whole.prefixlen != GPU_RANGE_PREFIX:
        return []
    slots = [str(slot) for slot in whole.subnets(new_prefix=21)]
    if not fabric.rdma_subnets:
        names = [cloud_name(stack, f"gpu-{index}") for index in range(fabric.vpcs)]
        return [Interface(name, name, slots[index], _TCPX_MTU, f"vpc{index + 1}") for index, name in enumerate(names)]
    gvnic, suffix = cloud_name(stack, "gvnic"), zone.rpartition("-")[2]
    rdma = cloud_name(stack, "rdma", suffix)
    found = [Interface(gvnic, gvnic, slots[8], _RDMA_MTU, "gvnic-1")]
    for index in range(fabric.rdma_subnets):
        subnet = cloud_name(rdma, str(index))
        found.append(Interface(rdma, subnet, slots[16 + index], _RDMA_MTU, f"rdma-{suffix}-{index}", zone))
    return found
