"""What holds data: disks, buckets, Filestore, repositories and backups."""

from __future__ import annotations

from typing import TYPE_CHECKING

from constructs_lib.bindings import TerraformResource
from constructs_lib.cluster import Cluster
from constructs_lib.iam import Account, NodeAccount
from constructs_lib.network import Network
from constructs_lib.part import Part
from constructs_lib.site import Site
from gkestack import spec
from gkestack.provider import storage
from gkestack.spec.security import Access

if TYPE_CHECKING:
    from constructs_lib.bindings import types

USAGE_LOG_WRITER = "group:cloud-storage-analytics@google.com"


def _principal(to: Account | str) -> tuple[str, str]:
    """An IAM member, and what stands for it in addresses."""
    return (to, to) if isinstance(to, str) else (to.member, to.who)


class Disk(Part):
    """A zonal disk with its snapshot schedule attached."""

    def __init__(self, site: Site, key: str, settings: spec.Disk | None = None) -> None:
        super().__init__(site, ("disks", key), settings)
        env, disk, after = self._env, self._env.disks[key], site.api("compute")
        self.resource: types.ComputeDisk = self._add(
            "google_compute_disk", disk.name, storage.disk_attributes(env, disk), disk, main=True, after=after
        )
        if disk.snapshots.enabled:
            attributes = storage.snapshot_policy_attributes(env, disk)
            policy = self._add(
                "google_compute_resource_policy", disk.snapshots.name, attributes, disk.snapshots, after=after
            )
            attributes = {"name": policy.name, "project": env.project, "zone": disk.zone, "disk": self.resource.name}
            kind = "google_compute_disk_resource_policy_attachment"
            self._add(kind, disk.name, attributes, replaced_with=[self.resource, policy])


class Bucket(Part):
    """A private bucket with uniform access."""

    def __init__(self, site: Site, key: str, settings: spec.Bucket | None = None) -> None:
        super().__init__(site, ("buckets", key), settings)
        bucket = self._env.buckets[key]
        self._name = self._stable(bucket.name)
        self._granted: dict[tuple[str, str], TerraformResource] = {}
        # By name, not by reference: two buckets may keep each other's logs.
        logs = self._env.buckets[bucket.usage_logs].name if bucket.usage_logs else None
        target = site.part(Bucket, "buckets", bucket.usage_logs or "")
        writer = target.accept_usage_logs() if target and target is not self else None
        attributes = storage.bucket_attributes(self._env, bucket, logs)
        self.resource: types.StorageBucket = self._add(
            "google_storage_bucket", bucket.name, attributes, bucket, main=True, after=[*site.api("storage"), writer]
        )
        if any(other.usage_logs == key for other in self._env.buckets.values()):
            self.accept_usage_logs()
        for member, access in bucket.access.items():
            self.grant(access, member)
        if bucket.public:
            self.grant("read", "allUsers")

    def grant(self, access: Access, to: Account | str) -> TerraformResource:
        """Give a workload, or an IAM principal such as "group:lab@example.com", access to the bucket."""
        return self.grant_role(storage.BUCKET_ROLES[access], to)

    def accept_usage_logs(self) -> TerraformResource:
        return self.grant_role("roles/storage.objectCreator", USAGE_LOG_WRITER)

    def grant_role(self, role: str, to: Account | str) -> TerraformResource:
        member, who = _principal(to)
        if (role, member) not in self._granted:
            attributes = {"bucket": self.resource.name, "role": role, "member": member}
            grant = self._grant("google_storage_bucket", self._name, who, attributes, replaced_with=[self.resource])
            self._granted[role, member] = grant
        return self._granted[role, member]


class Filestore(Part):
    """A Filestore instance on the Site's network."""

    def __init__(self, site: Site, key: str, settings: spec.Filestore | None = None) -> None:
        network = Network.of(site)
        super().__init__(site, ("filestores", key), settings)
        filestore = self._env.filestores[key]
        attributes = storage.filestore_attributes(
            self._env, filestore, network.id if self._env.network.project else network.name
        )
        # A VPC takes one change of its peerings at a time.
        after = [*site.api("file"), network.peering]
        self.resource: types.FilestoreInstance = self._add(
            "google_filestore_instance", filestore.name, attributes, filestore, main=True, after=after
        )


class Repository(Part):
    """An Artifact Registry repository. The Site's nodes may pull from it."""

    def __init__(self, site: Site, key: str, settings: spec.Repository | None = None) -> None:
        super().__init__(site, ("repositories", key), settings)
        repository = self._env.repositories[key]
        self._name = self._stable(repository.name)
        attributes = storage.repository_attributes(self._env, repository)
        after = site.api("artifactregistry")
        self.resource: types.ArtifactRegistryRepository = self._add(
            "google_artifact_registry_repository", repository.name, attributes, repository, main=True, after=after
        )
        for member, access in repository.access.items():
            self.grant(access, member)
        if account := site.part(NodeAccount, "node_account"):
            self.grant("read", account)
        for email in sorted({pool.spec.service_account or "" for pool in site.env.pools.values()} - {"", "default"}):
            if f"serviceAccount:{email}" not in repository.access:
                self.grant("read", f"serviceAccount:{email}")

    def grant(self, access: Access, to: Account | str) -> TerraformResource:
        """Give a workload, or an IAM principal such as "group:lab@example.com", access to the repository."""
        member, who = _principal(to)
        attributes = {
            "project": self._env.project,
            "location": self._env.region,
            "repository": self.resource.repository_id,
            "role": storage.REPOSITORY_ROLES[access],
            "member": member,
        }
        kind = "google_artifact_registry_repository"
        return self._grant(kind, self._name, who, attributes, replaced_with=[self.resource])


class Backup(Part):
    """A Backup for GKE plan for the Site's cluster."""

    def __init__(self, site: Site, settings: spec.Backup | None = None) -> None:
        cluster = Cluster.of(site)
        super().__init__(site, ("backup",), settings or (None if site.env.backup.enabled else spec.Backup()))
        cluster.switch_on("addons.backup")
        backup, attributes = self._env.backup, storage.backup_attributes(self._env, cluster.id)
        self.resource: types.GkeBackupBackupPlan = self._add(
            "google_gke_backup_backup_plan", backup.name, attributes, backup, main=True, after=site.api("gkebackup")
        )
