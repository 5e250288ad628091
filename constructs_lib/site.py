"""What the constructs of one platform share: a project, a location, and the spec that they add up to."""

import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_args

from constructs_lib.bindings import (
    Construct,
    IValidation,
    TerraformOutput,
    TerraformResource,
    TerraformStack,
    implements,
    literal,
)
from constructs_lib.ledger import ledger_of
from constructs_lib.records import Records
from gkestack import spec
from gkestack.catalog import load_catalog
from gkestack.checks import NEED_THE_WHOLE, check
from gkestack.errors import CheckError, UserError
from gkestack.findings import At, Finding, dotted, has_errors
from gkestack.loading import FOLDER, EnvironmentFile
from gkestack.provider.addresses import logical_id
from gkestack.resolve import Resolved
from gkestack.spec.base import Spec

_P = TypeVar("_P", bound=Construct)
_S = TypeVar("_S", bound=Spec)


class Site(Construct):
    """The scope of gkestack's constructs. It makes nothing itself, and checks all that they declare.

    The settings mean what they do in an environment file. `name` defaults to the stack's, and starts cloud names.
    """

    def __init__(
        self,
        scope: Construct,
        id: str = "gkestack",
        *,
        project: str,
        location: str,
        name: str | None = None,
        project_number: str | None = None,
        labels: Mapping[str, str] | None = None,
        protect: bool = True,
        enable_apis: bool = True,
        address_prefix: str = "",
        waive: Sequence[spec.Waiver] = (),
    ) -> None:
        environment = spec.Environment(
            project=project,
            location=location,
            project_number=project_number,
            labels=dict(labels or {}),
            protect=protect,
            enable_apis=enable_apis,
            address_prefix=address_prefix,
            waive=list(waive),
        )
        self._start(scope, id, environment, name)

    def _start(
        self, scope: Construct, id: str, environment: spec.Environment | EnvironmentFile, name: str | None
    ) -> None:
        super().__init__(scope, id)
        self.stack = TerraformStack.of(scope)
        if isinstance(environment, EnvironmentFile):
            self._file: EnvironmentFile | None = environment
            self.env = environment.resolved
        else:
            self._file = None
            self.env = Resolved(name or self.stack.node.id, environment, load_catalog(FOLDER))
        self.ledger = ledger_of(self.stack)
        self._parts: dict[At, Construct] = {}
        self._verified: tuple[Resolved, Records] | None = None
        self.node.add_validation(_AtSynth(self))

    def part(self, kind: type[_P], *at: str) -> _P | None:
        """The construct at a place such as ("node_pools", "gpu"), if it has been made."""
        found = self._parts.get(at)
        return found if isinstance(found, kind) else None

    def declare(self, at: At, settings: Spec | None) -> Resolved:
        """Add a construct's settings to the spec and check them. Returns what that construct renders from."""
        if at in self._parts:
            raise UserError(
                f"{self.env.name}: {dotted(at)} is made twice. A construct makes the default of whatever it needs, "
                "so make a network, node account or key of your own before the cluster."
            )
        settings = settings or _default_entry(self.env.spec, at)
        if settings is None:
            return self.env
        whole = _with(self.env.spec, at, settings)
        # The other pools are left out, or adding each would cost as much as all before it. Synth checks them together.
        pools = {at[1]: settings} if at[0] == "node_pools" else {}
        near = Resolved(self.env.name, whole.model_copy(update={"node_pools": pools}), self.env.catalog)
        errors = [one for one in check(near) if one.severity == "error" and one.at[: len(at)] == at]
        if errors := [one for one in errors if one.rule not in NEED_THE_WHOLE]:
            raise CheckError(errors)
        self.env = Resolved(self.env.name, whole, self.env.catalog)
        return near

    def register(self, at: At, part: Construct) -> None:
        self._parts[at] = part

    def api(self, *services: str) -> list[TerraformResource]:
        """Enable APIs such as "container", and return what must come before their use."""
        if not self.env.spec.enable_apis:
            return []
        return [self.enable(f"{service}.googleapis.com") for service in services]

    def enable(self, service: str) -> TerraformResource:
        attributes = {"project": self.env.project, "service": service, "disable_on_destroy": False}
        found: TerraformResource = self.ledger.shared(self, "google_project_service", self.id_of(service), attributes)
        return found

    @cached_property
    def project_number(self) -> str:
        # No depends_on: the answer would be unknown whenever an API is added, and the grants that use it replaced.
        return self.env.spec.project_number or str(
            self.ledger.shared(
                self, "data.google_project", self.id_of("project"), {"project_id": self.env.project}
            ).number
        )

    def service_agent(self, domain: str) -> str:
        return f"serviceAccount:service-{self.project_number}@{domain}.iam.gserviceaccount.com"

    def id_of(self, name: str) -> str:
        return logical_id(self.env, name)

    def output(self, name: str, value: Any, description: str) -> None:
        output = TerraformOutput(self, f"output-{name}", value=literal(value), description=description)
        output.override_logical_id(self.id_of(name))

    def verify(self) -> Records:
        """Run the checks that need the whole stack, and raise CheckError on an error. Synth calls this."""
        if self._verified is None or self._verified[0] is not self.env:
            env = self._as_built()
            source = self._file.source if self._file else None
            findings = [one for one in self._unreported(env) if self._concerns(one)]
            records = Records(env, self._file, self._out_folder())
            findings += [source.place(one) if source else one for one in records.vanished()]
            findings += self.ledger.merged_addresses()
            if has_errors(findings):
                raise CheckError(findings)
            for finding in findings:
                print(finding.text(), file=sys.stderr)
            self._verified = self.env, records
        return self._verified[1]

    def _unreported(self, env: Resolved) -> list[Finding]:
        """A file's own findings were reported when it was read."""
        if self._file is None:
            return check(env)
        if env is self._file.resolved:
            return []
        reported = check(self._file.resolved)
        return [one for one in check(env) if one not in reported]

    def _as_built(self) -> Resolved:
        if ("cluster",) in self._parts or not self.env.spec.cluster.enabled:
            return self.env
        # Constructs that are used without a Cluster serve one that is made some other way.
        whole = _with(self.env.spec, ("cluster",), spec.Cluster(existing=True))
        if ("network",) in self._parts:
            whole = _with(whole, ("network",), whole.network.model_copy(update={"name": self.env.network.name}))
        return Resolved(self.env.name, whole, self.env.catalog)

    def _concerns(self, finding: Finding) -> bool:
        return ("cluster",) in self._parts or finding.rule not in NEED_THE_WHOLE

    def _out_folder(self) -> Path:
        return Path(self.ledger.app.outdir, "stacks", self.stack.node.id)


def _default_entry(environment: spec.Environment, at: At) -> Spec | None:
    """The default settings of an entry such as a bucket, unless the environment has that entry."""
    section = getattr(environment, str(at[0]), None)
    if not isinstance(section, dict) or at[1] in section:
        return None
    entry: Spec = get_args(spec.Environment.model_fields[str(at[0])].annotation)[1]()
    return entry


def _with(model: _S, at: At, settings: Spec) -> _S:
    key, below = str(at[0]), at[1:]
    current = getattr(model, key)
    if below:
        return model.model_copy(
            update={
                key: {**current, below[0]: settings} if isinstance(current, dict) else _with(current, below, settings)
            }
        )
    return model.model_copy(update={key: settings})


@implements(IValidation)
class _AtSynth:
    """CDKTF's one hook that runs in every app's synth, once all constructs are there."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def validate(self) -> list[str]:
        try:
            self._site.verify().write()
        except UserError as error:
            return [str(error)]
        return []
