"""Rules on the provider's attributes, for the mistakes that an environment file cannot make."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from gkestack.adopt.draft import Draft
from gkestack.adopt.inventory import Found
from gkestack.adopt.rules import cluster, network, pools
from gkestack.adopt.rules.rule import Subject, UnknownError
from gkestack.adopt.schema import CLUSTER, POOL
from gkestack.findings import Finding

_BY_KIND = {POOL: pools.RULES, CLUSTER: cluster.RULES, **network.RULES}
RULES = [rule for rules in _BY_KIND.values() for rule in rules]


def check(drafts: list[Draft], resources: list[Found]) -> Iterator[Finding]:
    """Findings whose place is a resource's address."""
    by_kind = defaultdict(list)
    for found in resources:
        if found.managed:
            by_kind[found.kind].append(found)
    for draft in drafts:
        env = draft.resolved()
        rest = [found for kind in network.RULES for found in by_kind[kind]] if draft is drafts[0] else []
        for found in [draft.cluster, *draft.pools, *rest]:
            subject = Subject(found, draft, env, by_kind)
            for rule in _BY_KIND[found.kind]:
                with suppress(UnknownError):
                    if (found.planned or not rule.new_only) and rule.broken(subject):
                        yield Finding(rule.id, rule.severity, rule.text, (found.address,))
