"""Cloud KMS. Destroying a key only schedules its versions for destruction."""

from typing import ClassVar

from tests.standin.cloud import ApiError
from tests.standin.collection import Collection


class NeverFreed(Collection):
    def delete(self, call):
        raise ApiError(400, f"'{call.name}' cannot be deleted")


class CryptoKeys(NeverFreed):
    defaults: ClassVar = {
        "versionTemplate": {"algorithm": "GOOGLE_SYMMETRIC_ENCRYPTION", "protectionLevel": "SOFTWARE"},
        "destroyScheduledDuration": "2592000s",
    }

    def create(self, call):
        key = super().create(call)
        if call.query.get("skipInitialVersionCreation") != "true":
            Versions(self.cloud).add(f"{key['name']}/cryptoKeyVersions/1", {})
        return self.view(key["name"])

    def view(self, name):
        key = super().view(name)
        for version in self.cloud.within(f"{name}/cryptoKeyVersions")[:1]:
            key["primary"] = super().view(version)
        return key


class Versions(NeverFreed):
    defaults: ClassVar = {"state": "ENABLED"}

    def destroy(self, call):
        return self.change(call.name, {"state": "DESTROY_SCHEDULED"})

    def restore(self, call):
        return self.change(call.name, {"state": "DISABLED"})
