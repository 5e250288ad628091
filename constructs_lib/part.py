"""The base of gkestack's constructs."""

from collections.abc import Sequence
from typing import Any

from constructs_lib.bindings import Construct, TerraformResource
from constructs_lib.site import Site
from gkestack.findings import At, dotted
from gkestack.provider.addresses import grant_name, stable_name
from gkestack.provider.attributes import Attributes, overridden
from gkestack.spec.base import Protected, Resource, Spec


class Part(Construct):
    """One piece of a Site. With `settings` of None, it takes those that the Site already has for its place."""

    def __init__(self, site: Site, at: At, settings: Spec | None) -> None:
        self._env = site.declare(at, settings)
        super().__init__(site, dotted(at))
        self._site = site
        self._at = at
        site.register(at, self)

    def _stable(self, name: str) -> str:
        return stable_name(name, str(self._at[-1]))

    def _add(
        self,
        kind: str,
        name: str,
        attributes: Attributes,
        settings: Resource | None = None,
        *,
        main: bool = False,
        after: Sequence[TerraformResource | None] = (),
        replaced_with: Sequence[TerraformResource | None] = (),
        beta: bool = False,
    ) -> Any:
        """Add a resource with the protection and overrides of its `settings`.

        `replaced_with` lists what takes this resource with it in Google Cloud, though its name stays the same.
        """
        ledger = self._site.ledger
        added: Attributes = {}
        if triggers := [f"{ledger.address_of(parent)}.id" for parent in replaced_with if parent]:
            added["lifecycle"] = {"replace_triggered_by": triggers}
        if isinstance(settings, Protected):
            protected = self._env.protects(settings)
            # Never left out: the provider would keep the PREVENT that it has in state.
            added["deletion_policy"] = "PREVENT" if protected else attributes.get("deletion_policy") or "DELETE"
            if protected:
                added.setdefault("lifecycle", {})["prevent_destroy"] = True
        attributes = overridden(attributes, added)
        return ledger.add(
            self,
            kind,
            self._site.id_of(self._stable(name)),
            overridden(attributes, settings.overrides) if settings and settings.overrides else attributes,
            construct_id="Resource" if main else None,
            depends_on=[resource for resource in after if resource],
            beta=beta,
        )

    def _grant(self, kind: str, on: str, who: str, attributes: Attributes, **order: Any) -> TerraformResource:
        """Add one member to one role, leaving all other members alone. `on` and `who` make its address."""
        name = grant_name(on, attributes["role"], who)
        grant: TerraformResource = self._add(f"{kind}_iam_member", name, attributes, **order)
        return grant
