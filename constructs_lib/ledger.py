"""Every resource that gkestack puts into one stack, by address."""

from collections.abc import Sequence
from typing import Any

from constructs_lib.bindings import App, Construct, TerraformResource, TerraformStack, create
from constructs_lib.providers import providers_of
from gkestack.errors import UserError
from gkestack.findings import Finding
from gkestack.provider.attributes import Attributes


class Ledger:
    """CDKTF silently merges two resources at one address. Here that is an error."""

    def __init__(self, stack: TerraformStack) -> None:
        self.app = App.of(stack)
        self._stack = stack
        self._providers = providers_of(stack)
        self._made: dict[str, Any] = {}
        self._addresses: dict[int, str] = {}
        self._shared: dict[str, Attributes] = {}

    def add(
        self,
        scope: Construct,
        kind: str,
        logical_id: str,
        attributes: Attributes,
        *,
        construct_id: str | None = None,
        depends_on: Sequence[TerraformResource] = (),
        beta: bool = False,
    ) -> Any:
        address = f"{kind}.{logical_id}"
        if address in self._made:
            raise UserError(_clash(self._stack, address, self._made[address], scope))
        if kind.startswith("random_"):
            self._providers.require("random")
        provider = self._providers.require("google-beta") if beta else None
        try:
            resource = create(scope, construct_id or address, kind, attributes, depends_on, provider)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1].strip(" ╰─🔍")
            raise UserError(
                f"{self._stack.node.id}: {address} cannot be written: {cause}\nCheck its overrides."
            ) from None
        resource.override_logical_id(logical_id)
        self._made[address] = resource
        self._addresses[id(resource)] = address
        return resource

    def shared(self, scope: Construct, kind: str, logical_id: str, attributes: Attributes) -> Any:
        """What several constructs need, such as an API: made for the first that asks."""
        address = f"{kind}.{logical_id}"
        if self._shared.get(address) != attributes:
            self.add(scope, kind, logical_id, attributes)
            self._shared[address] = attributes
        return self._made[address]

    def address_of(self, resource: TerraformResource) -> str:
        return self._addresses[id(resource)]

    def merged_addresses(self) -> list[Finding]:
        """Resources of the user's own that share an address with another."""
        findings, seen = [], dict(self._made)
        for other in self._stack.node.find_all():
            if id(other) not in self._addresses and isinstance(other, TerraformResource):
                address = f"{other.terraform_resource_type}.{other.friendly_unique_id}"
                if seen.setdefault(address, other) is not other:
                    message = _clash(self._stack, address, seen[address], other)
                    findings.append(Finding("duplicate-name", "error", message, stack=self._stack.node.id))
        return findings


_LEDGERS: dict[TerraformStack, Ledger] = {}


def ledger_of(stack: TerraformStack) -> Ledger:
    if stack not in _LEDGERS:
        _LEDGERS[stack] = Ledger(stack)
    return _LEDGERS[stack]


def _clash(stack: TerraformStack, address: str, first: Construct, second: Construct) -> str:
    return (
        f'The stack "{stack.node.id}" would have {address} twice, from {first.node.path} and {second.node.path}. '
        "Give one of them another name, or its Site an address_prefix."
    )
