"""Disks with their snapshot schedules, and buckets with their grants."""

import re
from functools import partial

from gkestack import spec
from gkestack.adopt.draft import Draft, Import, Settings, choice, own_labels, refers, short
from gkestack.adopt.grants import BUCKET, Grants
from gkestack.adopt.inventory import UNKNOWN, Found
from gkestack.adopt.schema import dig, drop, last
from gkestack.catalog import region_of
from gkestack.provider.attributes import Attributes
from gkestack.provider.storage import BUCKET_ROLES, bucket_attributes, disk_attributes, snapshot_policy_attributes
from gkestack.resolve import Resolved

ACCESS = {role: access for access, role in BUCKET_ROLES.items()}
_ATTACHMENT = "google_compute_disk_resource_policy_attachment"


def adopt_disks(draft: Draft) -> None:
    disks = draft.data["disks"] = {}
    for found in draft.all("google_compute_disk"):
        name, zone = found.get("name"), last(found.get("zone", UNKNOWN))
        if name in disks or not found.get("size"):
            continue
        # They come with the image.
        drop(found.values, "licenses", "guest_os_features")
        labels, kind = own_labels(found), last(found.get("type", "pd-standard"))
        settings = short(spec.Disk, name=name, zone=zone, size_gb=found.get("size"), type=kind, labels=labels)
        import_id = f"projects/{draft.project}/zones/{zone}/disks/{name}"
        disks[name] = draft.adopt(found, ("disks", name), settings, import_id, partial(_render_disk, name))
        settings["snapshots"] = _snapshots(draft, name, zone, import_id) or False


def _snapshots(draft: Draft, disk: str, zone: str, disk_id: str) -> Settings | None:
    """A schedule that several disks share goes to the first. It stays attached to the others."""
    for attachment in draft.all(_ATTACHMENT):
        if attachment.get("disk") != disk or not refers(attachment.get("zone", zone), zone):
            continue
        found = draft.named("google_compute_resource_policy", attachment.get("name", ""), region=region_of(zone))
        if not found or found in draft.taken or not (policy := found.get("snapshot_schedule_policy")):
            continue
        name, start = found.get("name"), dig(policy, "schedule.daily_schedule.start_time", "")
        settings = short(
            spec.Snapshots,
            name=name,
            start=start if re.fullmatch(r"\d\d:00", start) else None,
            keep_days=dig(policy, "retention_policy.max_retention_days"),
            outlive_disk=dig(policy, "retention_policy.on_source_disk_delete") != "APPLY_RETENTION_POLICY",
        )
        draft.taken.add(attachment)
        draft.imports.append(Import(_ATTACHMENT, disk, f"{disk_id}/{name}"))
        import_id = f"projects/{draft.project}/regions/{region_of(zone)}/resourcePolicies/{name}"
        return draft.adopt(found, ("disks", disk, "snapshots"), settings, import_id, partial(_render_schedule, disk))
    return None


def adopt_buckets(draft: Draft) -> None:
    buckets = draft.data["buckets"] = {}
    for found in draft.all(BUCKET):
        name, location = found.get("name"), found.get("location")
        if name in buckets:
            continue
        settings = short(
            spec.Bucket,
            name=name,
            location=None if location.lower() == draft.region else location,
            storage_class=choice(spec.Bucket, "storage_class", found.get("storage_class")),
            delete_after_days=_expiry(found),
            versioning=found.get("versioning.enabled"),
            requester_pays=found.get("requester_pays"),
            labels=own_labels(found),
        )
        buckets[name] = draft.adopt(
            found, ("buckets", name), settings, f"{draft.project}/{name}", partial(_render_bucket, name)
        )


def adopt_bucket_access(draft: Draft, grants: Grants) -> None:
    """The grants that no workload has taken."""
    for name, settings in draft.data["buckets"].items():
        for grant in grants.about(BUCKET, name):
            access = ACCESS.get(grant.role)
            if (grant.member, access) == ("allUsers", "read"):
                settings["public"] = True
            elif access and grant.member not in settings.get("access", {}):
                settings.setdefault("access", {})[grant.member] = access
            else:
                continue
            grants.take(grant, name, grant.member)


def _expiry(bucket: Found) -> int | None:
    """The age of a bucket's one rule, if it deletes by age alone."""
    rules = bucket.get("lifecycle_rule", [])
    if len(rules) != 1 or dig(rules[0], "action.type") != "Delete":
        return None
    condition = {key: value for key, value in rules[0]["condition"].items() if value and value != "ANY"}
    return condition["age"] if condition.keys() == {"age"} else None


def _render_disk(key: str, env: Resolved) -> Attributes:
    return disk_attributes(env, env.disks[key])


def _render_schedule(key: str, env: Resolved) -> Attributes:
    return snapshot_policy_attributes(env, env.disks[key])


def _render_bucket(key: str, env: Resolved) -> Attributes:
    return bucket_attributes(env, env.buckets[key])
