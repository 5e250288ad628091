"""Keys, identities, roles and APIs."""

import re
from collections.abc import Iterator

from gkestack.checks.rule import Problem, Problems, pool_rule, rule
from gkestack.checks.words import Form, within
from gkestack.findings import At
from gkestack.resolve import Pool, Resolved
from gkestack.tokens import is_token

EMAIL = Form(r"[^@\s:]+@[^@\s:.]+(\.[^@\s:.]+)+", "an email address")
_KEY_PATH = Form(
    r"projects/[^/\s]+/locations/(?P<location>[^/\s]+)/keyRings/[\w-]+/cryptoKeys/[\w-]+",
    "projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY, without a version",
)
_ACCOUNT = Form(
    r"[a-z0-9.:-]+@[a-z0-9.-]+\.gserviceaccount\.com|default", "its email, such as NAME@PROJECT.iam.gserviceaccount.com"
)
_ROLE = Form(
    r"roles/(owner|editor|viewer|browser|admin|writer|reader|[a-z][a-zA-Z0-9]*(\.\w+)+)"
    r"|(projects/[^/\s]+|organizations/\d+)/roles/[\w.]{3,64}",
    "roles/SERVICE.NAME, or projects/PROJECT/roles/NAME for a custom one",
)
_NOT_ON_PROJECTS = (
    r"roles/(storage\.legacy\w+|compute\.xpnAdmin|billing\.(admin|user|viewer|creator)"
    r"|resourcemanager\.(folder\w+|organization\w+|projectCreator))"
)
_ADMIN = r"roles/(owner|editor|admin|writer|\w+\.(admin|serviceAgent|\w+Admin)|iam\.serviceAccount(TokenCreator|User))"
_EVERYONE = ("allUsers", "allAuthenticatedUsers")
_PRINCIPAL = Form(
    rf"(user|group):{EMAIL.pattern}|serviceAccount:({EMAIL.pattern}|\S+\.svc\.id\.goog\[\S+/\S+\])|domain:[\w-]+(\.[\w-]+)+"
    rf"|principal(Set)?://\S+|project(Owner|Editor|Viewer):\S+|{'|'.join(_EVERYONE)}",
    "user:EMAIL, group:EMAIL, serviceAccount:EMAIL, domain:NAME or a principal:// URL",
)
_API = Form(r"[a-z0-9][a-z0-9.-]*\.(googleapis\.com|goog)", "a service's whole name, such as ml.googleapis.com")
_NODE_ROLES = {
    "roles/container.defaultNodeServiceAccount",
    "roles/container.nodeServiceAccount",
    "roles/logging.logWriter",
}


@rule("key-setting")
def key_setting(env: Resolved) -> Problems:
    """An existing key is named by its whole path, and one made here rotates within 100 years."""
    for use, key in env.keys.items():
        if key.existing is not None:
            yield from _KEY_PATH.check(("encryption", use, "existing"), "the key is", key.existing)
        yield from within(
            ("encryption", use, "rotation_days"), "the key has `rotation_days`", key.rotation_days, 0, 36_500
        )


@rule("key-location")
def key_location(env: Resolved) -> Problems:
    """The key for Secrets is in the cluster's region. One for boot disks may also be global or multi-regional."""
    for use, key in env.keys.items():
        found = re.fullmatch(_KEY_PATH.pattern, key.existing) if key.existing else None
        if not found or found["location"] == env.region or env.region not in env.catalog.regions:
            continue
        continent = env.region.partition("-")[0]
        if use == "secrets" or found["location"] not in ("global", continent):
            message = (
                f"the key is in {found['location']}, but the cluster is in {env.region}. Use a key of that region."
            )
            yield Problem(("encryption", use, "existing"), message)


@rule("node-account-email")
def node_account_email(env: Resolved) -> Problems:
    """An existing node account is named by its email."""
    if env.node_account.email is not None:
        yield from _ACCOUNT.check(("node_account", "email"), "the node account is", env.node_account.email)


@pool_rule("pool-account-email")
def pool_account_email(env: Resolved, pool: Pool) -> Problems:
    """A pool's own account is named by its email."""
    if pool.spec.service_account is not None:
        yield from _ACCOUNT.check(("service_account",), "has the service account", pool.spec.service_account)


@rule("iam-role")
def iam_role(env: Resolved) -> Problems:
    """Roles are well formed, and can be granted on a project."""
    for at, who, role in _roles(env):
        yield from _ROLE.check(at, f"{who} has the role", role)
        if re.fullmatch(_NOT_ON_PROJECTS, role):
            yield Problem(at, f"{who} has {role}, which cannot be granted on a project. Remove it.")


@rule("admin-role", "warning")
def admin_role(env: Resolved) -> Problems:
    """No node or workload administers a service, or acts as other accounts, across the whole project."""
    for at, who, role in _roles(env):
        if re.fullmatch(_ADMIN, role):
            fix = (
                "Give it access to single buckets instead"
                if role.startswith("roles/storage.")
                else "Use a narrower role"
            )
            yield Problem(at, f"{who} has {role} on the whole project, other teams' resources included. {fix}.")


def _roles(env: Resolved) -> Iterator[tuple[At, str, str]]:
    for index, role in enumerate(env.node_account.roles):
        yield ("node_account", "roles", index), "the node account", role
    for key, workload in env.workloads.items():
        for index, role in enumerate(workload.roles):
            yield ("workloads", key, "roles", index), f'workload "{key}"', role


@rule("node-account-without-role", "warning")
def node_account_without_role(env: Resolved) -> Problems:
    """A node account made here may write logs and metrics."""
    roles = env.node_account.roles
    custom = any(not role.startswith("roles/") or role in ("roles/editor", "roles/owner") for role in roles)
    if _NODE_ROLES.isdisjoint(roles) and env.makes_node_account and not custom and not is_token(roles):
        message = "these roles replace the default, and nodes could not report to GKE."
        yield Problem(("node_account", "roles"), f"{message} Add roles/container.defaultNodeServiceAccount.")


@rule("iam-principal")
def iam_principal(env: Resolved) -> Problems:
    """Principals are well formed, and a bucket that prevents public access grants none."""
    for section in ("buckets", "repositories"):
        for key, item in getattr(env, section).items():
            for principal in item.access:
                at = (section, key, "access", principal)
                yield from _PRINCIPAL.check(at, f'"{key}" gives access to', principal)
                if section == "buckets" and principal in _EVERYONE and not item.public:
                    yield Problem(
                        at, f'bucket "{key}" prevents public access. Remove {principal}, or set `public: true`.'
                    )


@rule("public-write", "warning")
def public_write(env: Resolved) -> Problems:
    """No bucket or repository may be written by everyone."""
    for section in ("buckets", "repositories"):
        for key, item in getattr(env, section).items():
            for principal in _EVERYONE:
                if item.access.get(principal, "read") != "read":
                    message = f'{principal} lets anyone on the internet change "{key}". Use `read`, or name a group.'
                    yield Problem((section, key, "access", principal), message)


@rule("workload-identity-repeated")
def workload_identity_repeated(env: Resolved) -> Problems:
    """Each workload has a Kubernetes service account of its own, which can act as only one Google account."""
    seen: dict[tuple[str, str], str] = {}
    for key, workload in env.workloads.items():
        first = seen.setdefault((workload.namespace, workload.kubernetes_account), key)
        if first != key:
            message = f'workloads "{first}" and "{key}" are both {workload.namespace}/{workload.kubernetes_account}.'
            yield Problem(("workloads", key, "kubernetes_account"), f"{message} Join them, or rename one account.")


@rule("api-name")
def api_name(env: Resolved) -> Problems:
    """APIs are named as services."""
    for index, name in enumerate(env.spec.apis):
        yield from _API.check(("apis", index), "the environment enables", name)
