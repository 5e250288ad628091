"""The state bucket, and keyless access for one GitHub repository. Only a project that has a bootstrap imports this."""

from collections.abc import Sequence
from typing import Any

from constructs_lib.bindings import Construct, TerraformStack
from constructs_lib.iam import Account
from constructs_lib.part import Part
from constructs_lib.providers import pin_providers, store_state
from constructs_lib.site import Site
from constructs_lib.storage import Bucket
from gkestack import spec
from gkestack.bootstrap import BUCKET_KEY, BootstrapFile, Settings, deployed_by_workflows
from gkestack.ci.access import CUSTOM_ROLES, Need, cel, deploy_needs, own_state
from gkestack.provider.attributes import Attributes
from gkestack.resolve import Resolved
from gkestack.resolve.names import account_id, short_hash

ISSUER = "https://token.actions.githubusercontent.com"
_CLAIMS = {
    # GitHub's own subject can pass Google's limit of 127 bytes.
    "google.subject": 'assertion.repository_id + ":" + assertion.run_id',
    "attribute.repository_id": "assertion.repository_id",
    # A grant matches one attribute, so this one holds all three. No ref has a colon, so none can pose as another.
    "attribute.deploy": 'assertion.repository_id + ":" + assertion.ref + ":" + '
    '(has(assertion.environment) ? assertion.environment : "")',
}


class Bootstrap(Site):
    """The bucket, a read-only account for diffs, and a deploy account for each environment with its state there."""

    def __init__(self, scope: Construct, file: BootstrapFile, environments: Sequence[Resolved]) -> None:
        settings, stack = file.settings, TerraformStack.of(scope)
        pin_providers(stack)
        store_state(stack, settings.state)
        self._start(scope, "bootstrap", file.environment, None)
        self.bucket = Bucket(self, BUCKET_KEY)
        self.output("state_bucket", self.bucket.resource.name, "The bucket to name in each environment's `state`.")
        self.deploy_accounts: dict[str, WorkflowAccount] = {}
        if not settings.repository:
            return
        self.trust = GitHubTrust(self, settings)
        self.diff_account = WorkflowAccount(self, self.trust, "diff", f"repository_id/{settings.repository_id}")
        self.diff_account.grant_on(self.bucket, "roles/storage.objectViewer")
        for env in deployed_by_workflows(environments):
            self._add_environment(env, settings)
        self.output("github_setup", self._commands(settings), "The commands that switch the workflows on.")

    def _add_environment(self, env: Resolved, settings: Settings) -> None:
        caller = f"deploy/{settings.repository_id}:refs/heads/{settings.branch}:{env.name}"
        account = self.deploy_accounts[env.name] = WorkflowAccount(self, self.trust, f"deploy-{env.name}", caller)
        # Terraform lists the bucket, which is no operation on an object, so the condition below cannot allow it.
        account.grant_on(self.bucket, "roles/storage.legacyBucketReader")
        account.grant_on(self.bucket, "roles/storage.objectUser", own_state(settings.bucket, env.state_prefix or ""))
        for need in deploy_needs(env):
            account.meet(need)
            if need.role == "diff":
                self.diff_account.meet(need)

    def _commands(self, settings: Settings) -> str:
        lines, repository = [], f"--repo {settings.repository}"
        for name, account in self.deploy_accounts.items():
            # Made only if it is missing, so that one that has reviewers stays as it is.
            environment = f"repos/{settings.repository}/environments/{name}"
            lines.append(f"gh api --silent {environment} || gh api --silent --method PUT {environment}")
            lines.append(f"gh variable set GKESTACK_DEPLOY_ACCOUNT {repository} --env {name} --body {account.email}")
        lines.append(f"gh variable set GKESTACK_DIFF_ACCOUNT {repository} --body {self.diff_account.email}")
        # Last, because the jobs that need Google start to run once this one is set.
        lines.append(f"gh variable set GKESTACK_IDENTITY_PROVIDER {repository} --body {self.trust.provider.name}")
        return "\n".join(lines) + "\n"


class GitHubTrust(Part):
    """A Workload Identity Federation pool that admits the workflows of one repository."""

    def __init__(self, site: Site, settings: Settings) -> None:
        super().__init__(site, ("github",), None)
        self.name = settings.name
        after = site.api("iam", "iamcredentials", "sts", "cloudresourcemanager", "serviceusage")
        attributes: Attributes = {"project": settings.project, "workload_identity_pool_id": self.name}
        self.pool = self._add("google_iam_workload_identity_pool", self.name, attributes, main=True, after=after)
        attributes = {
            "project": settings.project,
            "workload_identity_pool_id": self.pool.workload_identity_pool_id,
            "workload_identity_pool_provider_id": "github",
            "oidc": {"issuer_uri": ISSUER},
            "attribute_mapping": _CLAIMS,
            "attribute_condition": f"assertion.repository_id == {cel(settings.repository_id or '')}",
        }
        self.provider = self._add("google_iam_workload_identity_pool_provider", self.name, attributes)


class WorkflowAccount(Account):
    """A service account for the jobs whose token has one attribute, given as NAME/VALUE."""

    def __init__(self, site: Site, trust: GitHubTrust, key: str, caller: str) -> None:
        super().__init__(site, ("workflow_accounts", key), None)
        self._prefix = trust.name
        self._met: set[tuple[str, str, str]] = set()
        account = self._add_account(spec.Workload(name=account_id(trust.name, key)), f"GitHub workflows: {key}")
        attributes = {
            "service_account_id": account.name,
            "role": "roles/iam.workloadIdentityUser",
            "member": f"principalSet://iam.googleapis.com/{trust.pool.name}/attribute.{caller}",
        }
        self._grant("google_service_account", self.who, "github", attributes)

    def grant_on(self, bucket: Bucket, role: str, condition: str = "") -> None:
        on = {"bucket": bucket.resource.name}
        self._give("google_storage_bucket", BUCKET_KEY, on, role, role, condition, replaced_with=[bucket.resource])

    def meet(self, need: Need) -> None:
        if need.api:
            self._site.api(need.api)
        if (need.project, need.role, need.condition) not in self._met:
            self._met.add((need.project, need.role, need.condition))
            role = self._custom_role(need) if need.role in CUSTOM_ROLES else need.role
            self._give("google_project", need.project, {"project": need.project}, need.role, role, need.condition)

    def _custom_role(self, need: Need) -> str:
        role_id = f"{self._prefix}_{need.role}".replace("-", "_")
        attributes = {
            "project": need.project,
            "role_id": role_id,
            "title": f"{self._prefix} {need.role}",
            "permissions": CUSTOM_ROLES[need.role],
        }
        site = self._site
        role = site.ledger.shared(
            site, "google_project_iam_custom_role", site.id_of(f"{need.project}__{role_id}"), attributes
        )
        return str(role.name)

    def _give(self, kind: str, on: str, where: Attributes, key: str, role: str, condition: str, **order: Any) -> None:
        """`key` stands for the role in the address, since only Terraform knows a custom role's name."""
        attributes = {**where, "role": role, "member": self.member}
        name = f"{on}__{key.removeprefix('roles/')}__{self.who}"
        if condition:
            attributes["condition"] = {"title": self.who, "expression": condition}
            name += f"__{short_hash(condition)}"
        self._add(f"{kind}_iam_member", name, attributes, **order)
