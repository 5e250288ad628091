"""The workflows' syntax and security properties, and the comment script against a loopback mock of GitHub's API."""

import json
import re
import runpy
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from typer.testing import CliRunner

from gkestack.cli import build
from gkestack.review import formats
from gkestack.scaffold.shipped import PROJECT_FILES, matching
from tests.harness import BIN, ROOT

FOLDER = ROOT / ".github" / "workflows"
WORKFLOWS = {path.stem: yaml.load(path.read_text(), yaml.BaseLoader) for path in FOLDER.glob("*.yml")}
JOBS = {f"{file}.{name}": job for file, workflow in WORKFLOWS.items() for name, job in workflow["jobs"].items()}
STEPS = [step for job in JOBS.values() for step in job["steps"]]
SWITCHED_ON = "vars.GKESTACK_IDENTITY_PROVIDER != ''"
OWN_BRANCH = "github.event.pull_request.head.repo.full_name == github.repository"
BOT = "github-actions[bot]"


def uses(job, action):
    return [step.get("with", {}) for step in job["steps"] if step.get("uses", "").startswith(action)]


def test_actionlint_finds_nothing():
    done = subprocess.run([BIN / "actionlint", *FOLDER.glob("*.yml")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_projects_get_all_but_this_repositorys_own_tests():
    shipped = {name.rpartition("/")[2] for name in matching(ROOT, *PROJECT_FILES) if name.startswith(".github")}
    assert shipped == {"pull-request.yml", "deploy.yml", "drift.yml", "comment.py"}
    assert JOBS["ci.test"]["steps"][-1] == {"run": ".ci/run"}


def test_every_gkestack_command_parses():
    lines = [found[1] for step in STEPS if (found := re.search(r"bin/gkestack (.*)", step.get("run", "")))]
    assert len(lines) == 6
    for line in lines:
        assert CliRunner().invoke(build(("check", "ci")), [*shlex.split(line), "--help"]).exit_code == 0, line


@pytest.mark.parametrize("name", WORKFLOWS)
def test_no_privileged_trigger_no_secret_and_no_cancelling(name):
    workflow = WORKFLOWS[name]
    triggers = {workflow["on"]} if isinstance(workflow["on"], str) else set(workflow["on"])
    assert triggers <= {"pull_request", "push", "schedule", "workflow_dispatch"}
    assert workflow["permissions"] == {}
    assert "secrets" not in json.dumps(workflow)
    for scope in (workflow, *workflow["jobs"].values()):
        assert scope.get("concurrency", {}).get("cancel-in-progress", "false") == "false"


def test_no_expression_is_in_a_shell_line():
    assert [step for step in STEPS if "${{" in step.get("run", "")] == []


def test_actions_are_pinned_and_none_uploads_or_keeps_a_token():
    actions = {step["uses"] for step in STEPS if "uses" in step}
    assert {re.sub("@[0-9a-f]{40}$", "", one) for one in actions} == {"actions/checkout", "google-github-actions/auth"}
    assert {options["persist-credentials"] for job in JOBS.values() for options in uses(job, "actions/")} == {"false"}


def test_only_the_comment_job_can_write_and_it_runs_nothing_of_the_pull_request():
    for name, job in JOBS.items():
        allowed = {"contents": "read"} | ({"id-token": "write"} if uses(job, "google-") else {})
        assert job["permissions"] == allowed | ({"pull-requests": "write"} if name == "pull-request.comment" else {})
    comment = JOBS["pull-request.comment"]
    assert [options["ref"] for options in uses(comment, "actions/")] == [
        "${{ github.event.repository.default_branch }}"
    ]
    assert [step["run"] for step in comment["steps"] if "run" in step] == ["python3 -I .github/workflows/comment.py"]


def test_forks_get_the_offline_review_alone():
    assert "if" not in JOBS["pull-request.review"]
    assert OWN_BRANCH in JOBS["pull-request.diff"]["if"]
    assert OWN_BRANCH in JOBS["pull-request.comment"]["if"]


def test_jobs_that_need_google_wait_for_the_bootstrap_and_only_one_can_deploy():
    accounts = {name: options["service_account"] for name, job in JOBS.items() for options in uses(job, "google-")}
    assert accounts.pop("deploy.deploy") == "${{ vars.GKESTACK_DEPLOY_ACCOUNT }}"
    assert accounts == dict.fromkeys(
        ["pull-request.diff", "deploy.diff", "drift.drift"], "${{ vars.GKESTACK_DIFF_ACCOUNT }}"
    )
    for name in accounts:
        assert JOBS[name]["if"].startswith(SWITCHED_ON)
        assert "||" not in JOBS[name]["if"]


def test_deploys_run_one_at_a_time_behind_environments_after_the_diff():
    deploy = JOBS["deploy.deploy"]
    assert "default_branch" in JOBS["deploy.diff"]["if"]
    assert (deploy["needs"], deploy["if"]) == ("diff", "needs.diff.outputs.pending != '[]'")
    assert deploy["environment"] == "${{ matrix.stack }}"
    assert deploy["strategy"] == {
        "max-parallel": "1",
        "fail-fast": "true",
        "matrix": {"stack": "${{ fromJSON(needs.diff.outputs.pending) }}"},
    }
    assert deploy["steps"][-1]["run"].startswith("exec ")
    assert "concurrency" in WORKFLOWS["deploy"]


class GitHub(BaseHTTPRequestHandler):
    """The three calls on the comments of pull request 7 of acme/platform."""

    def answer(self):
        url, comments = urlsplit(self.path), self.server.comments
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        route = self.command, url.path.removeprefix("/repos/acme/platform/issues/")
        status, reply = 200, body
        if self.headers["Authorization"] != "Bearer right":
            status = 403
        elif route == ("GET", "7/comments"):
            size, page = (int(parse_qs(url.query)[key][0]) for key in ("per_page", "page"))
            reply = comments[size * (page - 1) : size * page]
        elif route == ("POST", "7/comments"):
            comments.append({"id": len(comments) + 1, "user": {"login": BOT}, **body})
        else:
            (comment,) = (one for one in comments if route == ("PATCH", f"comments/{one['id']}"))
            comment.update(body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer  # noqa: N815


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.comments = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def post(github, report, token="right"):
    env = {
        "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
        "GITHUB_SERVER_URL": "https://github.example",
        "GITHUB_REPOSITORY": "acme/platform",
        "GITHUB_RUN_ID": "99",
        "GITHUB_TOKEN": token,
        "NUMBER": "7",
        "REPORT": report,
    }
    return subprocess.run([sys.executable, "-I", FOLDER / "comment.py"], env=env, capture_output=True, text=True)


def test_the_comment_updates_itself_and_leaves_others_alone(github):
    others = [{"id": number, "user": {"login": BOT}, "body": "Another workflow's."} for number in range(1, 150)]
    others.append({"id": 150, "user": {"login": "somebody"}, "body": formats.MARKER})
    github.comments += [dict(one) for one in others]
    second = f'{formats.MARKER}\n\N{NO ENTRY} `$(date)` "{{GITHUB_TOKEN}}" \\n'

    assert post(github, f"{formats.MARKER}\nfirst").returncode == 0
    assert post(github, second).returncode == 0

    *before, own = github.comments
    assert before == others
    assert own["body"] == f"{second}\n\n[The run that made this](https://github.example/acme/platform/actions/runs/99)"


@pytest.mark.parametrize("report", ["", "no marker", formats.MARKER + "x" * 65_536], ids=["none", "other", "too long"])
def test_without_a_report_the_old_one_does_not_stay_up(github, report):
    post(github, f"{formats.MARKER}\nNo changes")
    post(github, report)
    (own,) = github.comments
    assert "There is no report of the latest commit." in own["body"]
    assert "No changes" not in own["body"]


def test_the_longest_review_is_posted_whole(github):
    report = formats.MARKER.ljust(formats.COMMENT_BYTES, "x")
    post(github, report)
    assert github.comments[0]["body"].startswith(report)
    assert runpy.run_path(str(FOLDER / "comment.py"))["MARKER"] == formats.MARKER


def test_a_refusal_is_one_line(github):
    done = post(github, formats.MARKER, token="wrong")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "403" in done.stderr
