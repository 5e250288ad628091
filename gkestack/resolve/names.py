"""Default cloud names. They are a public contract: changing one replaces what users run."""

import hashlib

from gkestack.tokens import is_token

CLUSTER_LIMIT = 40
ACCOUNT_LIMITS = 6, 30
COMPUTE_LIMIT = 63


def cloud_name(*parts: str, limit: int = COMPUTE_LIMIT) -> str:
    """Join the parts, and shorten a name that is too long with a hash of the whole."""
    name = "-".join(parts)
    if len(name) <= limit or is_token(name):
        return name
    digest = short_hash(name)
    return f"{name[: limit - len(digest) - 1].rstrip('-')}-{digest}"


def account_id(stack: str, key: str) -> str:
    least, most = ACCOUNT_LIMITS
    name = cloud_name(stack, key, limit=most)
    return name if len(name) >= least else f"{name}-sa"


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
