"""The one place where rules learn the date. Only warnings read it, so no error appears because time has passed."""

from datetime import UTC, date, datetime


def today() -> date:
    return datetime.now(UTC).date()
