from datetime import date

import pytest

from gkestack.checks import clock


@pytest.fixture(autouse=True)
def _fixed_day(monkeypatch):
    monkeypatch.setattr(clock, "today", lambda: date(2027, 1, 2))
