"""Running the rules, so that one mistake gives one finding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gkestack.checks.overrides import overridden
from gkestack.checks.rule import Host, Rule, cluster_rule, host_rule, joint_rule, pool_rule, rule
from gkestack.checks.waivers import Waivers
from gkestack.findings import At, Finding
from gkestack.resolve import Hardware, Pool, Resolved
from gkestack.tokens import MARKER, mentions_token

_UNKNOWN_ZONES = [MARKER]


class _Found(NamedTuple):
    rule: Rule[object]
    at: At
    message: str
    subject: str = ""


def check(env: Resolved) -> list[Finding]:
    """The findings of one environment that no waiver covers."""
    waivers = Waivers(env)
    once: dict[object, Finding] = {}
    for found in _run(env):
        source = _source(env, found.at)
        if mentions_token(found.message) or waivers.cover(found.rule, found.at, source):
            continue
        message = f"{found.subject} {found.message}".lstrip()
        finding = Finding(found.rule.id, found.rule.severity, message, found.at, stack=env.name)
        once.setdefault((found.rule.id, source, found.message), finding)
    own_rules = [*rule.rules, *cluster_rule.rules, *pool_rule.rules, *host_rule.rules]
    return [*_one_error_a_place(list(once.values())), *waivers.mistakes(), *waivers.unused(own_rules)]


def check_together(environments: Sequence[Resolved]) -> list[Finding]:
    """Clashes between environments. Each finding names its stack."""
    if len(environments) < 2:
        return []  # One file checked alone cannot tell whether its waivers of these rules are needed.
    waivers = {env: Waivers(env) for env in environments}
    findings = []
    for one in joint_rule.rules:
        for env, (at, message), other, other_at in one.check(environments):
            waived = waivers[env].cover(one, at) | waivers[other].cover(one, other_at)
            if not waived and not mentions_token(message):
                findings.append(Finding(one.id, one.severity, message, at, stack=env.name))
    return [*findings, *(finding for own in waivers.values() for finding in own.unused(joint_rule.rules))]


def _run(env: Resolved) -> Iterator[_Found]:
    raw = overridden(env.spec.cluster, env.spec.network, env.spec.network.subnet)
    for env_rule in rule.rules:
        if env_rule.unless.isdisjoint(raw):
            for at, message in env_rule.check(env):
                yield _Found(env_rule, at, message)
    for one in cluster_rule.rules if env.makes_cluster else ():
        if one.unless.isdisjoint(raw):
            for at, message in one.check(env, env.cluster):
                yield _Found(one, ("cluster", *at), message)
    for key, reservation in env.reservations.items():
        own = overridden(reservation.spec)
        hardware = _unknown(reservation.hardware) if "machine_type" in own else reservation.hardware
        zones = _UNKNOWN_ZONES if "zone" in own else [reservation.spec.zone]
        host = Host(hardware, reservation.spec, zones, reservation.existing)
        yield from _run_host(env, host, own, ("reservations", key), f'reservation "{key}"')
    if env.spec.cluster.enabled and not env.autopilot:
        for pool in env.pools.values():
            yield from _run_pool(env, pool, raw)


def _run_pool(env: Resolved, pool: Pool, raw: set[str]) -> Iterator[_Found]:
    own = overridden(pool.spec)
    dangling = pool.spec.reservation is not None and pool.reservation is None
    if dangling or "machine_type" in own:
        pool = replace(pool, hardware=_unknown(pool.hardware))
    if "node_locations" in own or (dangling and not pool.spec.zones):
        pool = replace(pool, zones=_UNKNOWN_ZONES)
    place, subject = ("node_pools", pool.key), f'node pool "{pool.key}"'
    if pool.reservation is None:
        yield from _run_host(env, Host(pool.hardware, pool.spec, pool.zones), own, place, subject)
    raw = raw | own
    for one in pool_rule.rules:
        if not raw or one.unless.isdisjoint(raw):
            for at, message in one.check(env, pool):
                yield _Found(one, (*place, *at), message, subject)


def _run_host(env: Resolved, host: Host, raw: set[str], place: At, subject: str) -> Iterator[_Found]:
    for one in host_rule.rules:
        if not raw or one.unless.isdisjoint(raw):
            for at, message in one.check(env, host):
                yield _Found(one, (*place, *at), message, subject)


def _unknown(hardware: Hardware) -> Hardware:
    """Hardware that the spec does not tell reads as a token, which every rule lets pass."""
    return replace(hardware, machine_type=MARKER, machine=None, family=None, gpu=None, gpu_model=None, tpu=None)


def _source(env: Resolved, at: At) -> At:
    """Where the value was written: a pool's may stand in `node_pool_defaults`."""
    if at[:1] == ("node_pools",) and at[2:]:
        key = str(at[2])
        if env.spec.node_pool_defaults.given(key) and not env.spec.node_pools[str(at[1])].given(key):
            return ("node_pool_defaults", *at[2:])
    return at


def _one_error_a_place(findings: list[Finding]) -> list[Finding]:
    """A value that is wrong draws no second error, and no warning."""
    errors = {finding.at: finding for finding in reversed(findings) if finding.severity == "error"}
    return [finding for finding in findings if errors.get(finding.at, finding) is finding]
