"""Encryption keys, service accounts and their grants."""

import re
from collections import Counter

from gkestack import spec
from gkestack.adopt.draft import Draft, Import, Settings, short
from gkestack.adopt.grants import ACCOUNT, BUCKET, KEY, PROJECT, Grants
from gkestack.adopt.inventory import UNKNOWN, Found
from gkestack.adopt.pools import account_of
from gkestack.adopt.schema import drop, last, part
from gkestack.adopt.storage import ACCESS
from gkestack.provider.addresses import key_name
from gkestack.resolve import Resolved

_PROVISIONED = "cluster_autoscaling.auto_provisioning_defaults"
AGENTS = {"secrets": ("container", "container-engine-robot"), "boot_disks": ("compute", "compute-system")}
KEY_USER = "roles/cloudkms.cryptoKeyEncrypterDecrypter"
_RING = "google_kms_key_ring"
_DAY = 86_400


def adopt_keys(draft: Draft, grants: Grants) -> tuple[str | None, str | None]:
    """Returns the keys of Secrets and of boot disks. Pools that differ in theirs keep them in overrides."""
    cluster = draft.cluster
    encrypted = cluster.managed and cluster.get("database_encryption.state") != "DECRYPTED"
    secrets = cluster.get("database_encryption.key_name") if encrypted else None
    disk_keys = {pool.get("node_config.boot_disk_kms_key") for pool in draft.pools}
    disk_keys = disk_keys or {cluster.get(f"{_PROVISIONED}.boot_disk_kms_key")}
    boot_disks = disk_keys.pop() if len(disk_keys) == 1 else None
    encryption = draft.data["encryption"] = {"secrets": False} if cluster.managed else {}
    for use, link in (("secrets", secrets), ("boot_disks", boot_disks)):
        if link:
            encryption[use] = _key(draft, grants, use, link)
    return secrets or None, boot_disks or None


def _key(draft: Draft, grants: Grants, use: str, link: str) -> Settings:
    ring_id, ring = link.partition("/cryptoKeys/")[0], part(link, "keyRings")
    found = next((one for one in draft.all(KEY) if one.get("id") == link and one not in draft.taken), None)
    encryption = draft.data["encryption"]
    # A stack has one ring, in its own project and region.
    own_ring = f"projects/{draft.project}/locations/{draft.region}/keyRings/{encryption.get('ring', ring)}"
    settings: Settings = {"existing": link}
    if found and ring and ring_id == own_ring:
        if "ring" not in encryption:
            encryption["ring"] = ring
            draft.imports.append(Import(_RING, ring, ring_id))
            draft.taken.update(one for one in draft.all(_RING) if one.get("id") == ring_id)
        days = int(float((found.get("rotation_period") or "0").removesuffix("s"))) // _DAY
        settings = short(spec.Key, name=last(link), rotation_days=days)
        rendered = {"purpose": "ENCRYPT_DECRYPT", "rotation_period": f"{days * _DAY}s" if days else None}
        draft.adopt(found, ("encryption", use), settings, link, lambda _: rendered)
    api, domain = AGENTS[use]
    for grant in grants.about(KEY, link):
        if grant.role == KEY_USER and f"@{domain}." in grant.member:
            grants.take(grant, key_name(use, settings.get("name", "")), f"{api}-agent")
            return settings
    settings["grant"] = False
    return settings


def adopt_accounts(draft: Draft, grants: Grants) -> str:
    """The account that most pools run as becomes the node account, whose email this returns."""
    used = Counter(account_of(pool) for pool in draft.pools)
    email = used.most_common(1)[0][0] if used else draft.cluster.get(f"{_PROVISIONED}.service_account") or "default"
    draft.data["node_account"], workloads = {"email": email}, {}
    for found in draft.all(ACCOUNT):
        name = found.get("account_id")
        if found.get("project") == UNKNOWN or _email(draft, found) != email:
            workloads[name] = _workload(draft, grants, found)
        else:
            roles = _roles(draft, grants, email, name)
            draft.data["node_account"] = _account(draft, found, ("node_account",), {"name": name, "roles": roles})
    if "email" in draft.data["node_account"]:
        draft.data["node_account"] |= short(spec.Workload, roles=_roles(draft, grants, email, email))
    draft.data["workloads"] = workloads
    return str(email)


def _email(draft: Draft, account: Found) -> str:
    return str(account.raw.get("email") or f"{account.get('account_id')}@{draft.project}.iam.gserviceaccount.com")


def _account(draft: Draft, found: Found, at: tuple[str, ...], settings: Settings) -> Settings:
    settings["display_name"] = found.get("display_name", "")
    drop(found.values, "display_name")
    return draft.adopt(
        found, at, settings, f"projects/{draft.project}/serviceAccounts/{_email(draft, found)}", lambda _: {}
    )


def _roles(draft: Draft, grants: Grants, email: str, who: str) -> list[str]:
    own = [grant for grant in grants.about(PROJECT, f"serviceAccount:{email}") if grant.on == draft.project]
    for grant in own:
        grants.take(grant, "", who)
    return [grant.role for grant in own]


def _workload(draft: Draft, grants: Grants, found: Found) -> Settings:
    name, email = found.get("account_id"), _email(draft, found)
    pool = Resolved(draft.name, spec.Environment(project=draft.project, location=draft.location), draft.catalog)
    identities: list[str] = []
    for grant in grants.about(ACCOUNT, email):
        member = re.fullmatch(rf"serviceAccount:{re.escape(pool.identity_pool)}\[([^/]+/[^/]+)\]", grant.member)
        if member and grant.role == "roles/iam.workloadIdentityUser":
            grants.take(grant, name, f"kubernetes:{member[1]}" if identities else "kubernetes")
            identities.append(member[1])
    buckets: dict[str, str] = {}
    bucket_roles: dict[str, list[str]] = {}
    for grant in grants.about(BUCKET, f"serviceAccount:{email}"):
        grants.take(grant, grant.on, name)
        if grant.role in ACCESS and grant.on in draft.data["buckets"] and grant.on not in buckets:
            buckets[grant.on] = ACCESS[grant.role]
        else:
            bucket_roles.setdefault(grant.on, []).append(grant.role)
    namespace, _, account = (identities or [""])[0].partition("/")
    settings = short(
        spec.Workload,
        name=name,
        kubernetes=bool(identities),
        namespace=namespace,
        kubernetes_account=account,
        further_kubernetes_accounts=identities[1:],
        roles=_roles(draft, grants, email, name),
        buckets=buckets,
        bucket_roles=bucket_roles,
    )
    return _account(draft, found, ("workloads", name), settings)
