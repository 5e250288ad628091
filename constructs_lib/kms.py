"""Customer-managed encryption keys."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from constructs_lib.bindings import TerraformResource
from constructs_lib.part import Part
from constructs_lib.site import Site
from gkestack import spec
from gkestack.provider.addresses import key_name
from gkestack.resolve.names import cloud_name

if TYPE_CHECKING:
    from constructs_lib.bindings.types import KmsCryptoKey, KmsKeyRing

Use = Literal["secrets", "boot_disks"]
_AGENTS = {"secrets": ("container", "container-engine-robot"), "boot_disks": ("compute", "compute-system")}
"""The API whose service agent uses each key, and that agent's domain."""
_SECONDS_A_DAY = 86_400


class _NeverFreed(Part):
    """Google never frees the name of a ring or key, so one that is made again needs a new suffix."""

    def _suffixed(self, name: str, what: str) -> str:
        keepers = {"project": self._env.project, "region": self._env.region}
        suffix = self._add("random_id", f"{name}-{what}", {"byte_length": 3, "keepers": keepers})
        return f"{cloud_name(name, limit=56)}-{suffix.hex}"


class KeyRing(_NeverFreed):
    """The ring of the Site's keys, in its region."""

    def __init__(self, site: Site, settings: spec.KeyRing | None = None) -> None:
        super().__init__(site, ("encryption", "ring"), settings)
        env, ring = self._env, self._env.spec.encryption.ring
        attributes = {
            "name": ring.name or self._suffixed(env.name, "ring"),
            "project": env.project,
            "location": env.region,
        }
        self.resource: KmsKeyRing = self._add(
            "google_kms_key_ring", ring.name or env.name, attributes, ring, main=True, after=site.api("cloudkms")
        )


class Key(_NeverFreed):
    """A rotating key, or an existing one, with the grant to the service agent that uses it.

    Whatever uses `id` must depend on `grant`: referring to the key does not wait for it.
    """

    resource: KmsCryptoKey | None = None
    grant: TerraformResource | None = None

    def __init__(self, site: Site, use: Use, settings: spec.Key | None = None) -> None:
        super().__init__(site, ("encryption", use), settings)
        self.id: str | None = None
        """None when the key is switched off."""
        if key := self._env.keys.get(use):
            name = key_name(use, key.name)
            self.id = key.existing or self._add_key(name, key)
            if key.grant:
                self._add_grant(name, use)

    @classmethod
    def of(cls, site: Site, use: Use) -> Key:
        return site.part(cls, "encryption", use) or cls(site, use)

    def _add_key(self, name: str, key: spec.Key) -> str:
        ring = self._site.part(KeyRing, "encryption", "ring") or KeyRing(self._site)
        attributes = {
            "name": key.name or self._suffixed(name, "key"),
            "key_ring": ring.resource.id,
            "purpose": "ENCRYPT_DECRYPT",
            "rotation_period": f"{key.rotation_days * _SECONDS_A_DAY}s" if key.rotation_days else None,
            "labels": self._env.labels({}) or None,
        }
        self.resource = self._add("google_kms_crypto_key", name, attributes, key, main=True)
        return str(self.resource.id)

    def _add_grant(self, name: str, use: Use) -> None:
        api, domain = _AGENTS[use]
        attributes = {
            "crypto_key_id": self.id,
            "role": "roles/cloudkms.cryptoKeyEncrypterDecrypter",
            "member": self._site.service_agent(domain),
            # Makes Terraform move the cluster off a key before it removes the grant and the key, not after.
            "lifecycle": {"create_before_destroy": True},
        }
        after = self._site.api(api, "cloudkms")
        self.grant = self._grant("google_kms_crypto_key", name, f"{api}-agent", attributes, after=after)
