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
    project = Project(tmp_path / "project", google)
    # These only save CPU: less garbage collection, and no trace of the provider for Terraform to throw away.
    project.env |= {"GOGC": "300", "TF_LOG_SDK": "off", "TF_LOG_PROVIDER": "off"}
    return project


@pytest.fixture
def lab(project, google):
    """The stack of environments/lab.yaml, which the test writes."""
    return Stack(project, google, "lab")
