"""The GKE cluster."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from constructs_lib.bindings import Fn
from constructs_lib.iam import NodeAccount
from constructs_lib.kms import Key
from constructs_lib.network import Network
from constructs_lib.part import Part
from constructs_lib.site import Site
from gkestack import spec
from gkestack.errors import UserError
from gkestack.provider.cluster import ClusterLinks, cluster_attributes
from gkestack.provider.switches import SWITCHES, constant
from gkestack.tokens import is_token

if TYPE_CHECKING:
    from constructs_lib.bindings.types import ContainerCluster


class Cluster(Part):
    """A Standard or Autopilot cluster, or an existing one. `name` and `id` refer to either kind.

    It makes the default network, node account and secrets key unless the Site already has them.
    """

    resource: ContainerCluster | None = None

    def __init__(self, site: Site, settings: spec.Cluster | None = None) -> None:
        super().__init__(site, ("cluster",), settings)
        env, cluster = self._env, self._env.cluster
        self.name = cluster.name
        self.id = f"projects/{env.project}/locations/{env.location}/clusters/{cluster.name}"
        if env.makes_cluster:
            self.resource = self._add_cluster()
            self.name, self.id = self.resource.name, self.resource.id
        if cluster.fleet.enabled:
            self._join_fleet(cluster.fleet)
        site.output("cluster_name", self.name, "The cluster's name.")
        site.output("get_credentials", self._credentials_command(), "The command that points kubectl at the cluster.")
        if cluster.latest_versions:
            versions = {minor: self._latest_version(minor) for minor in cluster.latest_versions}
            site.output("latest_versions", versions, "The newest release of each minor version in the channel.")

    @classmethod
    def of(cls, site: Site) -> Cluster:
        if cluster := site.part(cls, "cluster"):
            return cluster
        raise UserError(
            f"{site.env.name}: make a Cluster first. For one that is managed elsewhere, "
            "use Cluster(site, spec.Cluster(name=..., existing=True))."
        )

    def switch_on(self, key: str) -> None:
        """Turn on a setting that follows from a construct added after the cluster, unless the user chose."""
        (switch,) = (one for one in SWITCHES if one.key == key)
        if self.resource and switch.of(self._env.spec.cluster) is None and not switch.of(self._env.cluster):
            self.resource.add_override(switch.attribute, True)

    def _add_cluster(self) -> ContainerCluster:
        env, site = self._env, self._site
        network, account = Network.of(site), NodeAccount.of(site)
        secrets, boot_disks = Key.of(site, "secrets"), Key.of(site, "boot_disks")
        network.admit_gke()
        if env.cluster.control_plane_range:
            network.admit_webhooks(env.cluster.control_plane_range)
        links = ClusterLinks(network.id, network.subnet_id, account.email, secrets.id, boot_disks.id)
        apis = site.api("container", *self._further_apis())
        after = [*apis, *network.ready, *account.ready, secrets.grant, boot_disks.grant]
        attributes = cluster_attributes(env, links)
        cluster: ContainerCluster = self._add(
            "google_container_cluster", env.cluster.name, attributes, env.cluster, main=True, after=after
        )
        return cluster

    def _further_apis(self) -> list[str]:
        cluster, autopilot = self._env.cluster, self._env.autopilot
        needed = {
            "logging": cluster.logging,
            "monitoring": cluster.monitoring,
            "containerfilesystem": cluster.image_streaming or autopilot,
            "dns": cluster.dns == "cloud-dns" or autopilot,
            "file": cluster.addons.filestore,
            "gkebackup": cluster.addons.backup,
            "lustre": cluster.addons.lustre,
            "parallelstore": cluster.addons.parallelstore,
            "secretmanager": cluster.addons.secret_manager,
        }
        return [api for api, wanted in needed.items() if wanted]

    def _join_fleet(self, fleet: spec.Fleet) -> None:
        attributes = {
            "membership_id": fleet.name,
            "project": self._env.project,
            "location": self._env.region,
            "endpoint": {"gke_cluster": {"resource_link": f"//container.googleapis.com/{self.id}"}},
            "labels": self._env.labels({}) or None,
        }
        self._add("google_gke_hub_membership", fleet.name, attributes, fleet, after=self._site.api("gkehub"))

    def _latest_version(self, minor: str) -> str:
        env = self._env
        attributes = {"project": env.project, "location": env.location, "version_prefix": f"{minor.rstrip('.')}."}
        versions = self._add(
            "data.google_container_engine_versions", minor, attributes, after=self._site.api("container")
        )
        channel = constant(env.cluster.release_channel)
        return str(Fn.lookup(versions.get_string_map_attribute("release_channel_latest_version"), channel, "none"))

    def _credentials_command(self) -> str:
        env, cluster = self._env, self._env.cluster
        words = ["gcloud", "container", "clusters", "get-credentials", cluster.name]
        words += ["--location", env.location, "--project", env.project]
        if cluster.dns_endpoint and env.makes_cluster:
            words.append("--dns-endpoint")
        return " ".join(word if is_token(word) else shlex.quote(word) for word in words)
