"""Node pools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from constructs_lib.cluster import Cluster
from constructs_lib.gpu_networks import GpuNetworks
from constructs_lib.iam import NodeAccount
from constructs_lib.kms import Key
from constructs_lib.part import Part
from constructs_lib.reservation import Reservation
from constructs_lib.site import Site
from gkestack import spec
from gkestack.provider.node_pool import PoolLinks, pool_attributes
from gkestack.resolve import Pool

if TYPE_CHECKING:
    from constructs_lib.bindings.types import ContainerNodePool, GoogleContainerNodePool


class NodePool(Part):
    """A pool of the Site's cluster. `pool` holds what was derived for it."""

    def __init__(self, site: Site, key: str, settings: spec.NodePool | None = None) -> None:
        cluster = Cluster.of(site)
        super().__init__(site, ("node_pools", key), settings)
        self.pool = pool = self._env.pools[key]
        account = None if pool.spec.service_account else NodeAccount.of(site)
        boot_disks = Key.of(site, "boot_disks")
        reservation = site.part(Reservation, "reservations", pool.spec.reservation or "")
        if pool.interfaces:
            cluster.switch_on("multi_networking")
        links = PoolLinks(
            cluster=cluster.name,
            service_account=account.email if account else pool.spec.service_account or "",
            boot_disk_key=boot_disks.id,
            reservation=reservation.affinity if reservation else None,
            workload_policy=self._add_workload_policy(pool),
            networks=[GpuNetworks.of(site).link(interface) for interface in pool.interfaces],
        )
        # A cluster made here has already waited for these.
        after = (
            [] if cluster.resource else [*site.api("container"), *(account.ready if account else []), boot_disks.grant]
        )
        self.resource: ContainerNodePool | GoogleContainerNodePool = self._add(
            "google_container_node_pool",
            pool.name,
            pool_attributes(self._env, pool, links),
            pool.spec,
            main=True,
            after=[*after, *(site.api("containerfilesystem") if pool.image_streaming else [])],
            replaced_with=[cluster.resource, reservation.resource if reservation else None],
            beta=pool.spec.host_maintenance is not None,
        )

    def _add_workload_policy(self, pool: Pool) -> str | None:
        if not pool.workload_policy:
            return None
        attributes = {
            "name": pool.workload_policy,
            "project": self._env.project,
            "region": self._env.region,
            "workload_policy": {"type": "HIGH_THROUGHPUT", "accelerator_topology": pool.spec.tpu_topology},
        }
        policy = self._add(
            "google_compute_resource_policy", pool.workload_policy, attributes, after=self._site.api("compute")
        )
        return str(policy.name)
