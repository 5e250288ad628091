"""Names of projects, resources and Kubernetes objects."""

import re
from collections.abc import Iterator

from gkestack.checks.overrides import overridden
from gkestack.checks.rule import Problem, Problems, pool_rule, rule
from gkestack.checks.words import Form
from gkestack.findings import At
from gkestack.resolve import Pool, Resolved
from gkestack.resolve.names import ACCOUNT_LIMITS, CLUSTER_LIMIT, COMPUTE_LIMIT
from gkestack.spec.base import Resource
from gkestack.tokens import is_token


def _lower_case(least: int, most: int) -> Form:
    words = f"{least} to {most} lower-case letters, digits and hyphens, with a letter first and no hyphen last"
    return Form(rf"(?=.{{{least},{most}}}\Z)[a-z]([a-z0-9-]*[a-z0-9])?", words)


_GKE = _lower_case(1, CLUSTER_LIMIT)
_COMPUTE = _lower_case(1, COMPUTE_LIMIT)
_ACCOUNT = _lower_case(*ACCOUNT_LIMITS)
_PROJECT = Form(rf"([a-z0-9.-]+:)?{_ACCOUNT.pattern}", f"the project's id: {_ACCOUNT.rule}")
_KMS = Form(r"[\w-]{1,63}", "up to 63 letters, digits, hyphens and underscores")
_BUCKET = Form(
    r"(?=.{3,222}\Z)(?!goog|.*g[o0]{2}gle|(\d+\.){3}\d+\Z|.*[^.]{64}|.*\.\.)[a-z0-9][a-z0-9._-]*[a-z0-9]",
    '3 to 63 lower-case letters, digits, hyphens and underscores, without "google" or a leading "goog"',
)
_DNS_LABEL = Form(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", "up to 63 lower-case letters, digits and inner hyphens")
_DNS_NAME = Form(r"[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?", "lower-case letters, digits, and inner hyphens and dots")
_COMPUTE_CLASS = Form(rf"(?!gke|autopilot){_DNS_LABEL.pattern}", f'{_DNS_LABEL.rule}, not "gke" or "autopilot" first')
_BLOCK = Form(r"[^/\s]+(/reservationSubBlocks/[^/\s]+)?", "the block's name alone")
_MOST_TAGS = 64
_KEYED = (
    ("disks", "disk", _COMPUTE),
    ("buckets", "bucket", _BUCKET),
    ("filestores", "Filestore", _COMPUTE),
    ("repositories", "repository", _COMPUTE),
    ("workloads", "workload", _ACCOUNT),
)


@rule("project-id")
def project_id(env: Resolved) -> Problems:
    """Projects are named by their ids."""
    yield from _PROJECT.check(("project",), "the project is", env.project)
    if env.network.project is not None:
        yield from _PROJECT.check(("network", "project"), "the host project is", env.network.project)
    for key, reservation in env.spec.reservations.items():
        if reservation.project is not None and not reservation.project.isdigit():
            yield from _PROJECT.check(("reservations", key, "project"), "the owning project is", reservation.project)


@rule("resource-name")
def resource_name(env: Resolved) -> Problems:
    """Each cloud name, given or derived from a key, is one that its service takes."""
    for at, words, thing, name, form in _named(env):
        if not form.fits(name) and not overridden(thing) & {"name", "account_id", "repository_id"}:
            yield from form.check((*at, "name"), f"{words} has the name", name)
    if env.spec.state and env.spec.state.bucket.startswith("gs://"):
        yield Problem(("state", "bucket"), "the state bucket is given by its name alone. Remove gs://.")
    elif env.spec.state:
        yield from _BUCKET.check(("state", "bucket"), "the state bucket has the name", env.spec.state.bucket)
    for key in ("pods_range", "services_range"):
        if name := getattr(env.spec.network, key):
            yield from _COMPUTE.check(("network", key), "a secondary range has the name", name)
    for name in env.network.extra_pods:
        yield from _COMPUTE.check(("network", "extra_pods", name), "a secondary range has the name", name)
    for key, reservation in env.spec.reservations.items():
        if reservation.block is not None:
            yield from _BLOCK.check(
                ("reservations", key, "block"), f'reservation "{key}" has the block', reservation.block
            )


def _named(env: Resolved) -> Iterator[tuple[At, str, Resource, str, Form]]:
    """A name that is derived from another is left out, so that a wrong one is reported once."""
    given, network = env.spec, env.spec.network
    written: list[tuple[At, Resource | None, Form]] = [
        (("cluster",), given.cluster, _GKE),
        (("cluster", "fleet"), given.cluster.fleet, _DNS_LABEL),
        (("network",), network, _COMPUTE),
        (("network", "subnet"), network.subnet, _COMPUTE),
        (("network", "nat"), network.nat, _COMPUTE),
        (("network", "nat", "router"), network.nat.router if network.nat else None, _COMPUTE),
        (("network", "private_service_access"), network.private_service_access, _COMPUTE),
        (("node_account",), given.node_account, _ACCOUNT),
        (("encryption", "ring"), given.encryption.ring, _KMS),
        (("backup",), given.backup, _COMPUTE),
    ]
    written += [(("encryption", use), crypto_key, _KMS) for use, crypto_key in env.keys.items()]
    written += [(("disks", key, "snapshots"), disk.snapshots, _COMPUTE) for key, disk in given.disks.items()]
    for at, thing, form in written:
        if thing and (name := getattr(thing, "name", "")):
            yield at, ".".join(map(str, at)), thing, name, form
    for key, reservation in env.reservations.items():
        yield ("reservations", key), f'reservation "{key}"', reservation.spec, reservation.name, _COMPUTE
    for section, noun, form in _KEYED:
        for key, item in getattr(env, section).items():
            from_project = section == "buckets" and not item.given("name")
            if not from_project or _PROJECT.fits(env.project):
                yield (section, key), f'{noun} "{key}"', item, item.name, form


@rule("stack-name-in-names")
def stack_name_in_names(env: Resolved) -> Problems:
    """A stack made in Python has a name from which cloud names can be derived."""
    derives = (env.makes_cluster and not env.spec.cluster.name) or (env.uses_network and not env.spec.network.name)
    if derives and not is_token(env.name) and not re.fullmatch(r"[a-z]([a-z0-9-]*[a-z0-9])?", env.name):
        message = f'cloud names start with the stack\'s name, "{env.name}". Use lower-case letters, digits and hyphens.'
        yield Problem(("cluster", "name"), message)


@pool_rule("pool-name", unless="name_prefix")
def pool_name(env: Resolved, pool: Pool) -> Problems:
    """A pool's name has up to 40 lower-case letters, digits and hyphens."""
    if "name" not in pool.spec.overrides:
        yield from _GKE.check(("name",), "has the name", pool.name)


@pool_rule("pool-name-at-limit", "warning", unless="name_prefix")
def pool_name_at_limit(env: Resolved, pool: Pool) -> Problems:
    """A pool's name has under 40 characters. Google documents 40, and GKE is reported to refuse it."""
    if len(pool.name) == CLUSTER_LIMIT:
        yield Problem(("name",), "has a name of 40 characters, which GKE is reported to refuse. Shorten it.")


@pool_rule("network-tag")
def network_tag(env: Resolved, pool: Pool) -> Problems:
    """A pool has up to 64 network tags, in lower case."""
    for index, tag in enumerate(pool.spec.tags):
        yield from _COMPUTE.check(("tags", index), "has the network tag", tag)
    if len(pool.spec.tags) > _MOST_TAGS:
        yield Problem(("tags",), f"has {len(pool.spec.tags)} network tags, and a machine takes {_MOST_TAGS}.")


@rule("kubernetes-name")
def kubernetes_name(env: Resolved) -> Problems:
    """Namespaces, Kubernetes service accounts and ComputeClasses have names that Kubernetes and GKE take."""
    for key, workload in env.workloads.items():
        at, start = ("workloads", key), f'workload "{key}" has the'
        key_reported = not workload.given("name") and not _ACCOUNT.fits(workload.name)
        if workload.given("namespace") or not key_reported:
            yield from _DNS_LABEL.check((*at, "namespace"), f"{start} namespace", workload.namespace)
        if workload.given("kubernetes_account") or not key_reported:
            yield from _DNS_NAME.check((*at, "kubernetes_account"), f"{start} account", workload.kubernetes_account)
    for index, namespace in enumerate(env.backup.namespaces):
        yield from _DNS_LABEL.check(("backup", "namespaces", index), "the backup has the namespace", namespace)
    for key, pool in env.pools.items():
        if name := pool.spec.compute_class:
            yield from _COMPUTE_CLASS.check(("node_pools", key, "compute_class"), "a ComputeClass has the name", name)
