"""Service accounts. All grants are additive, and no account has a key."""

from __future__ import annotations

from typing import TYPE_CHECKING

from constructs_lib.bindings import TerraformResource
from constructs_lib.part import Part
from constructs_lib.site import Site
from gkestack import spec

if TYPE_CHECKING:
    from constructs_lib.bindings.types import ServiceAccount


class Account(Part):
    """A Google service account."""

    resource: ServiceAccount | None = None
    email: str
    who: str
    """What stands for it in the addresses of its grants."""

    @property
    def member(self) -> str:
        return f"serviceAccount:{self.email}"

    def grant_role(self, role: str) -> TerraformResource:
        """Give it a role on the project."""
        attributes = {"project": self._env.project, "role": role, "member": self.member}
        return self._grant("google_project", "", self.who, attributes, after=self._site.api("cloudresourcemanager"))

    def _add_account(self, settings: spec.NodeAccount | spec.Workload, display_name: str) -> ServiceAccount:
        shown = display_name[:100] if settings.display_name is None else settings.display_name
        attributes = {"account_id": settings.name, "project": self._env.project, "display_name": shown}
        account: ServiceAccount = self._add(
            "google_service_account", settings.name, attributes, settings, main=True, after=self._site.api("iam")
        )
        self.resource, self.email, self.who = account, account.email, self._stable(settings.name)
        return account


class NodeAccount(Account):
    """The least-privileged account that every node runs as, or an existing one."""

    def __init__(self, site: Site, settings: spec.NodeAccount | None = None) -> None:
        super().__init__(site, ("node_account",), settings)
        account = self._env.node_account
        if account.email:
            self.email, self.who = account.email, self._stable(account.email)
        else:
            self._add_account(account, f"Nodes of {self._env.name}")
        self.ready = [self.grant_role(role) for role in dict.fromkeys(account.roles)]
        """What must exist before nodes start."""
        site.output("node_account", self.email, "The nodes' service account.")

    @property
    def member(self) -> str:
        if self.email == "default":
            return f"serviceAccount:{self._site.project_number}-compute@developer.gserviceaccount.com"
        return super().member

    @classmethod
    def of(cls, site: Site) -> NodeAccount:
        return site.part(cls, "node_account") or cls(site)
