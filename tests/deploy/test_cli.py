"""The shipped environments, through the real cdktf CLI."""

import re
import subprocess
import sys

import pytest

from tests.deploy.stack import Stack
from tests.harness import ROOT, Project

NO_CHANGES = "No changes. Your infrastructure matches the configuration."


@pytest.mark.parametrize("binary", ["terraform", pytest.param("tofu", marks=pytest.mark.e2e)])
def test_dev_deploys_settles_and_is_destroyed(tmp_path, google, binary):
    dev = Stack(Project(tmp_path, google, binary).add("dev"), google, "dev")

    output = dev.cdktf("deploy", "--auto-approve")

    assert ("OpenTofu" in output) == (binary == "tofu")
    assert "gcloud container clusters get-credentials dev" in output
    assert google.refusals == []
    assert google.names("nodePools") == ["gpu", "system"]
    assert google.get("nodePools", "gpu")["config"]["spot"]
    assert NO_CHANGES in dev.cdktf("diff")

    dev.cdktf("destroy", "--auto-approve")

    assert google.refusals == []
    assert [google.names(kind) for kind in ("clusters", "subnetworks", "serviceAccounts")] == [[], [], []]
    assert google.grants("projects", "acme-research-dev") == set()
    assert "container.googleapis.com" in google.enabled("acme-research-dev")


def test_prod_deploys_settles_and_refuses_to_be_destroyed(project, google):
    prod = Stack(project.add("prod"), google, "prod")

    prod.cdktf("deploy", "--auto-approve")

    assert google.refusals == []
    assert google.names("nodePools") == ["burst", "reserved", "system"]
    assert google.node_count("reserved") == 4
    reserved = google.get("nodePools", "reserved")["config"]
    assert reserved["reservationAffinity"]["values"] == ["prod-l4"]
    assert reserved["bootDiskKmsKey"] in google.all("cryptoKeys")
    assert google.get("clusters", "prod")["databaseEncryption"]["keyName"] in google.all("cryptoKeys")
    assert google.get("disks", "prod-artifacts")["resourcePolicies"][0].endswith("/prod-artifacts-daily")
    team_b = "serviceAccount:prod-team-b@acme-research-prod.iam.gserviceaccount.com"
    assert ("roles/storage.objectViewer", team_b) in google.grants("buckets", "acme-research-prod-prod-datasets")
    assert NO_CHANGES in prod.cdktf("diff")

    assert "Instance cannot be destroyed" in prod.cdktf("destroy", "--auto-approve", check=False)
    assert google.changes == []


@pytest.mark.e2e
def test_the_demo():
    done = subprocess.run([sys.executable, "-m", "tests.demo"], cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    steps = re.sub(r"\x1b\[[\d;]*m", "", done.stdout).split("STAND-IN, not Google Cloud")
    _, first_diff, deploy, made, _, second_diff, _ = steps
    assert "google_container_cluster.dev" in first_diff
    assert "Apply complete!" in deploy
    assert "nodePools: gpu, system" in made
    assert re.search(r"total_max_node_count += 2 -> 8", second_diff)
    assert "0 to add, 1 to change, 0 to destroy" in second_diff
