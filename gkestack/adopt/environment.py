"""One cluster of an input, and all that goes with it, as an environment."""

from collections.abc import Iterable

from gkestack.adopt.cluster import adopt_cluster, never_to_update
from gkestack.adopt.clusters import Running
from gkestack.adopt.differences import overrides
from gkestack.adopt.draft import Draft
from gkestack.adopt.grants import Grants
from gkestack.adopt.inventory import Found
from gkestack.adopt.network import adopt_network
from gkestack.adopt.pools import adopt_pools, adopt_reservations
from gkestack.adopt.schema import CLUSTER, dig, schemas
from gkestack.adopt.security import adopt_accounts, adopt_keys
from gkestack.adopt.storage import adopt_bucket_access, adopt_buckets, adopt_disks
from gkestack.catalog import Catalog
from gkestack.provider.addresses import logical_id
from gkestack.provider.cluster import ClusterLinks


def describe(name: str, running: Running, others: Iterable[Found], catalog: Catalog) -> Draft:
    draft = Draft(name, catalog, running.cluster, running.pools, list(others))
    grants = Grants(draft)
    adopt_network(draft)
    adopt_reservations(draft)
    adopt_disks(draft)
    adopt_buckets(draft)
    secrets_key, boot_disk_key = adopt_keys(draft, grants)
    node_account = adopt_accounts(draft, grants)
    adopt_bucket_access(draft, grants)
    adopt_cluster(draft, ClusterLinks("", "", node_account, secrets_key, boot_disk_key))
    adopt_pools(draft, node_account, boot_disk_key)
    # Enabling an API again does nothing, so these need no import.
    services = draft.all("google_project_service")
    draft.data["apis"] = sorted({one.get("service") for one in services} - {None})
    draft.taken.update(services)

    env = draft.resolved()
    for found, _, settings, render in draft.adopted:
        rendered = render(env)
        changes = overrides(rendered, found.values, schemas()[found.kind])
        ignored = [*found.withheld, *(never_to_update(found) if found.kind == CLUSTER else [])]
        already = dig(rendered, "lifecycle.ignore_changes", [])
        if ignored := [path for path in ignored if path not in already]:
            changes["lifecycle"] = {"ignore_changes": [*already, *ignored]}
        if changes:
            settings["overrides"] = changes
    imports = sorted(draft.imports, key=lambda one: (one.kind.endswith("_iam_member"), one.kind))
    draft.data["imports"] = {f"{one.kind}.{logical_id(env, one.name)}": one.id for one in imports}
    return draft
