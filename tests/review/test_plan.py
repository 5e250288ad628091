"""`gkestack review --plan`, on plans that Terraform made against the stand-in."""

import json

import pytest

from gkestack.errors import UserError
from gkestack.review.formats import as_json, as_markdown, as_text
from gkestack.review.report import review
from tests.harness import Project
from tests.review.support import commit, effects, review_json, run_review
from tests.standin import StandIn

STORE = """
project: lab-project-1234
location: us-central1-a
cluster: false
network: {existing: true}
disks: {data: {size_gb: 200, snapshots: false}}
buckets: {results: {}}
"""
PLAN = "cdktf.out/stacks/store/plan"
DISK, BUCKET = "google_compute_disk.store-data", "google_storage_bucket.lab-project-1234-store-results"
SENSITIVE = """
        self.add_override("variable.word", {"default": "hunter2-word", "sensitive": True})
        self.add_override("resource.google_compute_disk.store-data.labels", {"word": "${var.word}"})
"""


@pytest.fixture
def google():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def store(tmp_path, google):
    project = Project(tmp_path / "project", google).write("store", STORE)
    project.synth()
    project.apply("store")
    return commit(project)


def plan(project):
    project.synth()
    return project.terraform("store", "plan", "-out=plan", check=False)


@pytest.mark.e2e
def test_a_disk_grown_by_hand_explains_the_refused_diff(store, google):
    google.edit("disks", "store-data", {"sizeGb": "500"})
    assert store.run("cdktf", "diff", "store", check=False).returncode != 0

    code, report = review_json(store, "--plan", PLAN, "--base", "HEAD")

    (change,) = report["changes"]
    assert (code, change["address"], change["data_loss"]) == (3, DISK, True)
    assert change["message"].endswith("size was changed outside Terraform to 500, and the configuration says 200")
    assert "Terraform refuses" in change["advice"]
    assert report["stacks"]["store"]["source"] == "plan"


@pytest.mark.e2e
def test_a_removal_takes_two_steps(store):
    lock = store.file("store").with_suffix(".lock")
    lock.unlink()
    plan(store.edit("store", {"buckets": None}))
    assert run_review(store, "--plan", PLAN).returncode == 3

    plan(store.write("store", STORE).edit("store", {"buckets": {"results": {"protect": False}}}))
    code, report = review_json(store, "--plan", PLAN, "--base", "HEAD")
    assert (code, effects(report), report["changes"][0]["section"]) == (0, {BUCKET: "update"}, "unprotected")
    store.apply("store")

    plan(store.edit("store", {"buckets": None}))
    code, report = review_json(store, "--plan", PLAN)
    assert (code, effects(report)[BUCKET]) == (0, "delete")
    assert [change["section"] for change in report["changes"]] == ["acknowledged", "rest"]  # The rest is its API.


@pytest.mark.e2e
def test_a_sensitive_variable_never_appears(store):
    with (store.folder / "stacks" / "platform_stack.py").open("a") as file:
        file.write(SENSITIVE)
    plan(store)

    done = run_review(store, "--plan", PLAN)

    assert "disk data is updated" in done.stdout
    assert "hunter2" not in done.stdout


def saved(folder, *changes, **more):
    resources = [
        {"address": address, "mode": "managed", "type": address.partition(".")[0], "change": change}
        for address, change in changes
    ]
    (folder / "lab.json").write_text(json.dumps({"resource_changes": resources, **more}))
    return [folder / "lab.json"]


def test_sensitive_values_stay_hidden_in_every_format(tmp_path):
    grant = {"role": "roles/owner", "member": "user:hunter2@example.com", "project": "copy-of-user:hunter2@example.com"}
    created = {"actions": ["create"], "after": grant, "after_sensitive": {"member": True}}
    edited = {
        "actions": ["update"],
        "before": {"labels": {"a": "old-hunter"}},
        "after": {"labels": {"hunter-key": "abc"}},
        "after_sensitive": {"labels": True},
    }

    report = review(None, saved(tmp_path, ("google_project_iam_member.a", created), (DISK, edited)))

    assert "to (sensitive) is granted" in as_text(report)
    assert "hunter" not in as_text(report) + as_markdown(report) + json.dumps(as_json(report))


@pytest.mark.parametrize(
    ("attribute", "effect"), [("machine_type", "restart-nodes"), ("tags", "update"), ("newer", "unknown")]
)
def test_an_update_of_a_pool_is_told_apart(tmp_path, attribute, effect):
    before, after = ({"node_config": [{attribute: value}]} for value in "ab")
    change = {"actions": ["update"], "before": before, "after": after}

    report = as_json(review(None, saved(tmp_path, ("google_container_node_pool.gpu", change))))

    assert effects(report) == {"google_container_node_pool.gpu": effect}
    assert report["stacks"]["lab"]["changed"]


def test_a_plan_that_failed_is_not_taken_for_harmless(tmp_path):
    with pytest.raises(UserError, match="incomplete"):
        review(None, saved(tmp_path, errored=True))


@pytest.mark.parametrize("content", [None, b"", b"[]", b"3", b'{"resource": {}}', b"\xff\xfe\x00", b"PK broken"])
def test_what_is_no_plan_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "plan").write_bytes(content)

    with pytest.raises(UserError, match=r"cannot read|not a Terraform plan"):
        review(None, [tmp_path / "plan"])
