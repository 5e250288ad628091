"""The files that hold the objects."""

import yaml

from gkestack.manifests.identities import identities
from gkestack.resolve import Resolved
from gkestack.tokens import mentions_token


def manifests(env: Resolved) -> dict[str, str]:
    """YAML text by file name."""
    objects = [one for one in identities(env) if not mentions_token(str(one))]
    if not objects:
        return {}
    return {"10-workloads.yaml": yaml.dump_all(objects, Dumper=yaml.CSafeDumper, sort_keys=False)}
