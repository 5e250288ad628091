"""Compute Engine reservations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from constructs_lib.part import Part
from constructs_lib.site import Site
from gkestack import spec
from gkestack.provider.reservation import affinity_value, reservation_attributes

if TYPE_CHECKING:
    from constructs_lib.bindings.types import ComputeReservation


class Reservation(Part):
    """Reserved machines, made here or existing. A pool consumes them with `reservation=key`."""

    resource: ComputeReservation | None = None

    def __init__(self, site: Site, key: str, settings: spec.Reservation | None = None) -> None:
        super().__init__(site, ("reservations", key), settings)
        reservation = self._env.reservations[key]
        self.affinity = affinity_value(self._env, reservation)
        """How a pool names it."""
        if not reservation.existing:
            attributes = reservation_attributes(self._env, reservation)
            self.resource = self._add(
                "google_compute_reservation",
                reservation.name,
                attributes,
                reservation.spec,
                main=True,
                after=site.api("compute"),
            )
            self.affinity = self.resource.name
