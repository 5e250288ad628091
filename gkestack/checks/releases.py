"""GKE's minor versions, from Google's release schedule. A date given there as a month or quarter is its last day."""

import re
from datetime import date
from typing import NamedTuple

AS_OF = date(2026, 10, 15)
"""Errors judge by this day, never by today."""


class Release(NamedTuple):
    in_regular: str
    in_stable: str
    standard_support_ends: str
    extended_support_ends: str

    def offered_from(self, channel: str) -> date:
        return date.fromisoformat(self.in_stable if channel == "stable" else self.in_regular)

    def support_ends(self, channel: str) -> date:
        return date.fromisoformat(self.extended_support_ends if channel == "extended" else self.standard_support_ends)


RELEASES = {
    30: Release("2024-07-30", "2024-08-13", "2025-09-30", "2026-07-30"),
    31: Release("2024-10-22", "2025-01-28", "2026-01-16", "2026-10-22"),
    32: Release("2025-02-11", "2025-03-04", "2026-04-27", "2027-02-11"),
    33: Release("2025-06-04", "2025-07-22", "2026-08-12", "2027-06-12"),
    34: Release("2025-11-26", "2026-02-18", "2027-01-25", "2027-11-25"),
    35: Release("2026-02-11", "2026-04-07", "2027-04-11", "2028-02-11"),
    36: Release("2026-06-09", "2026-10-21", "2027-08-09", "2028-06-09"),
    37: Release("2026-10-21", "2027-01-31", "2027-12-31", "2028-12-31"),
}
_VERSION = re.compile(r"1\.(\d{1,3})(?:\.(\d{1,3})(?:-gke\.(\d{1,9}))?)?", re.ASCII)


def numbers(version: str | None) -> tuple[int, ...]:
    """The minor version, the patch and GKE's build, as far as they are given. Empty for anything else."""
    found = _VERSION.fullmatch(version or "")
    return tuple(int(part) for part in found.groups() if part) if found else ()


def release_of(version: str | None) -> Release | None:
    parts = numbers(version)
    return RELEASES.get(parts[0]) if parts else None
