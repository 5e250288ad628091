import os

import pytest
from hypothesis import HealthCheck, settings

import constructs_lib  # noqa: F401 (before anything imports CDKTF, so that the providers load fast)
from tests.harness import OFFLINE, Project

# For every program that any test starts.
os.environ["GCE_METADATA_HOST"] = OFFLINE["GCE_METADATA_HOST"]
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    """An empty project with no way to reach any API."""
    return Project(tmp_path / "project")
