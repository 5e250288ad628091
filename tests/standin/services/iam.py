"""Service accounts and Workload Identity Federation."""

import re
from typing import ClassVar

from tests.standin.cloud import ApiError, project_of, short
from tests.standin.collection import Collection


class ServiceAccounts(Collection):
    def new_name(self, call):
        return f"{call.path}/{call.body['accountId']}@{project_of(call.path)}.iam.gserviceaccount.com"

    def identity(self, name):
        return {"name": name, "email": short(name), "projectId": project_of(name), "uniqueId": self.cloud.serial()}

    def create(self, call):
        if not re.fullmatch(r"[a-z][-a-z0-9]{4,28}[a-z0-9]", call.body["accountId"]):
            raise ApiError(400, f"The account id {call.body['accountId']} must have 6 to 30 characters")
        return self.add(self.new_name(call), call.body.get("serviceAccount", {}))

    def patch(self, call):
        call.query["updateMask"] = call.body["updateMask"]
        call.body = call.body["serviceAccount"]
        return super().patch(call)

    def enable(self, call):
        return self.change(call.name, {"disabled": None})

    def disable(self, call):
        return self.change(call.name, {"disabled": True})

    def delete(self, call):
        """Grants to a deleted account stay behind, and a new account of the same name does not inherit them."""
        account = self.view(call.name)
        member = f"serviceAccount:{account['email']}"
        deleted = f"deleted:{member}?uid={account['uniqueId']}"
        for policy in self.cloud.policies.values():
            for binding in policy["bindings"]:
                binding["members"] = [deleted if each == member else each for each in binding["members"]]
        return super().delete(call)


class Roles(Collection):
    def new_name(self, call):
        return f"{call.path}/{call.body['roleId']}"

    def create(self, call):
        return self.add(self.new_name(call), call.body["role"])

    def paying_project(self, call):
        return None


class SoftDeleted(Collection):
    """A deleted pool or provider keeps its name for 30 days."""

    defaults: ClassVar = {"state": "ACTIVE"}

    def identity(self, name):
        project = project_of(name)
        return {"name": name.replace(f"projects/{project}/", f"projects/{self.cloud.number(project)}/")}

    def delete(self, call):
        return self.change(call.name, {"state": "DELETED"})

    def undelete(self, call):
        return self.change(call.name, {"state": "ACTIVE"})


class IdentityPools(SoftDeleted):
    def list_attestation_rules(self, call):
        return {}
