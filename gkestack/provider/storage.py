"""The resources that hold data."""

from gkestack import spec
from gkestack.catalog import region_of
from gkestack.provider.attributes import Attributes
from gkestack.provider.switches import constant
from gkestack.resolve import Resolved

BUCKET_ROLES = {
    "read": "roles/storage.objectViewer",
    "write": "roles/storage.objectUser",
    "admin": "roles/storage.admin",
}
REPOSITORY_ROLES = {
    "read": "roles/artifactregistry.reader",
    "write": "roles/artifactregistry.writer",
    "admin": "roles/artifactregistry.repoAdmin",
}


def disk_attributes(env: Resolved, disk: spec.Disk) -> Attributes:
    return {
        "name": disk.name,
        "project": env.project,
        "zone": disk.zone,
        "type": disk.type,
        "size": disk.size_gb,
        "labels": env.labels(disk.labels) or None,
    }


def snapshot_policy_attributes(env: Resolved, disk: spec.Disk) -> Attributes:
    snapshots, labels = disk.snapshots, env.labels(disk.labels)
    return {
        "name": snapshots.name,
        "project": env.project,
        "region": env.region if region_of(disk.zone) == disk.zone else region_of(disk.zone),
        "snapshot_schedule_policy": {
            "schedule": {"daily_schedule": {"days_in_cycle": 1, "start_time": snapshots.start}},
            "retention_policy": {
                "max_retention_days": snapshots.keep_days,
                "on_source_disk_delete": "KEEP_AUTO_SNAPSHOTS" if snapshots.outlive_disk else "APPLY_RETENTION_POLICY",
            },
            "snapshot_properties": {"labels": labels} if labels else None,
        },
    }


def bucket_attributes(env: Resolved, bucket: spec.Bucket, log_bucket: str | None = None) -> Attributes:
    unprotected = not env.protects(bucket)
    expiry = {"action": {"type": "Delete"}, "condition": {"age": bucket.delete_after_days}}
    return {
        "name": bucket.name,
        "project": env.project,
        "location": bucket.location,
        "storage_class": constant(bucket.storage_class),
        "uniform_bucket_level_access": True,
        "public_access_prevention": "inherited" if bucket.public else "enforced",
        "requester_pays": bucket.requester_pays,
        "versioning": {"enabled": bucket.versioning},
        "lifecycle_rule": None if bucket.delete_after_days is None else [expiry],
        "logging": {"log_bucket": log_bucket} if log_bucket else None,
        "labels": env.labels(bucket.labels) or None,
        "force_destroy": unprotected and bucket.on_delete == "empty",
        "deletion_policy": "ABANDON" if unprotected and bucket.on_delete == "keep" else None,
    }


def filestore_attributes(env: Resolved, filestore: spec.Filestore, network: str) -> Attributes:
    # Direct peering does not reach into a Shared VPC.
    mode = "PRIVATE_SERVICE_ACCESS" if env.network.project else "DIRECT_PEERING"
    return {
        "name": filestore.name,
        "project": env.project,
        "location": filestore.zone or env.region,
        "tier": constant(filestore.tier),
        "file_shares": {"name": filestore.share, "capacity_gb": filestore.size_gb},
        "networks": [{"network": network, "modes": ["MODE_IPV4"], "connect_mode": mode}],
        "deletion_protection_enabled": env.protects(filestore),
        "labels": env.labels(filestore.labels) or None,
    }


def repository_attributes(env: Resolved, repository: spec.Repository) -> Attributes:
    cleanup = [
        {"id": "delete-old", "action": "DELETE", "condition": {"tag_state": "ANY"}},
        {"id": "keep-newest", "action": "KEEP", "most_recent_versions": {"keep_count": repository.keep_versions}},
    ]
    return {
        "repository_id": repository.name,
        "project": env.project,
        "location": env.region,
        "format": constant(repository.format),
        "cleanup_policies": cleanup if repository.keep_versions else None,
        "labels": env.labels(repository.labels) or None,
    }


def backup_attributes(env: Resolved, cluster_id: str) -> Attributes:
    backup = env.backup
    scope = (
        {"selected_namespaces": {"namespaces": backup.namespaces}} if backup.namespaces else {"all_namespaces": True}
    )
    return {
        "name": backup.name,
        "project": env.project,
        "location": env.region,
        "cluster": cluster_id,
        "backup_schedule": {"cron_schedule": backup.schedule},
        "retention_policy": {"backup_retain_days": backup.keep_days},
        "backup_config": {"include_volume_data": True, "include_secrets": True, **scope},
        "labels": env.labels({}) or None,
    }
