"""From what the user wrote to what is built: everything is derived here, once."""

from gkestack.resolve.hardware import Hardware
from gkestack.resolve.pool import Pool
from gkestack.resolve.reservation import Reservation
from gkestack.resolve.resolved import Resolved

__all__ = ["Hardware", "Pool", "Reservation", "Resolved"]
