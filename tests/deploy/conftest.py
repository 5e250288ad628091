import pytest

from tests.deploy.stack import Stack
from tests.harness import Project
from tests.standin import StandIn


@pytest.fixture
def google():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def project(tmp_path, google):
    return Project(tmp_path / "project", google)


@pytest.fixture
def lab(project, google):
    """The stack of environments/lab.yaml, which the test writes."""
    return Stack(project, google, "lab")
