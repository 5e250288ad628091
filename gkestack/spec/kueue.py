"""Kueue's queues."""

from gkestack.spec.base import Spec


class Kueue(Spec):
    """Kueue flavors and queues, derived from the pools. `true` takes the defaults."""

    shorthand = "enabled"
    enabled: bool = True
    """Whether the manifests are written."""
