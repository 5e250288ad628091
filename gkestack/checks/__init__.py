"""The rules that catch at synth what Google would refuse at apply."""

from importlib import import_module

from gkestack.checks.engine import check, check_together

SUBJECTS = (
    "references",
    "ignored",
    "locations",
    "machines",
    "accelerators",
    "nodes",
    "capacity",
    "reservations",
    "cluster",
    "versions",
    "maintenance",
    "network",
    "ranges",
    "names",
    "labels",
    "security",
    "storage",
    "kueue",
    "tightening",
    "together",
)
"""The modules that hold rules. Of two errors at one place the earlier is kept, so causes come before effects."""

NEED_THE_WHOLE = frozenset({"no-room-to-start", "secrets-key-unused", "shared-vpc", "webhook-ports-unused"})
"""Errors that depend on the cluster's settings but stand elsewhere. They mean nothing until the cluster is declared."""

for _subject in SUBJECTS:
    import_module(f"{__name__}.{_subject}")

__all__ = ["NEED_THE_WHOLE", "check", "check_together"]
