"""Environments, repositories and reports for the tests of `gkestack review`."""

import json
import shutil

import yaml

from gkestack.merge import merge
from tests.harness import ROOT

LAB = """
project: lab-project-1234
location: us-central1-a
node_pools:
  system: {machine_type: e2-standard-4}
  gpu: {machine_type: g2-standard-8, nodes: {min: 0, max: 2}}
disks: {data: {size_gb: 200}}
buckets: {results: {}}
"""


def layered(*layers):
    """One environment from dicts and YAML texts, each merged over those before it."""
    environment = {}
    for layer in layers:
        environment = merge(environment, (yaml.safe_load(layer) or {}) if isinstance(layer, str) else layer)
    return environment


def git(project, *arguments, cwd=None):
    return project.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments, cwd=cwd).stdout


def commit(project, top=None):
    """Commit everything, in a repository that is made if there is none."""
    top = top or project.folder
    shutil.copy(ROOT / ".gitignore", top)
    git(project, "init", "--quiet", cwd=top)
    git(project, "add", "--all", cwd=top)
    git(project, "commit", "--quiet", "--message", "Change", cwd=top)
    return project


def run_review(project, *arguments):
    done = project.run("gkestack", "review", *arguments, check=False)
    assert "Traceback" not in done.stderr
    return done


def review_json(project, *arguments):
    """The exit code and the report."""
    done = run_review(project, "--format", "json", *arguments)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def effects(report):
    return {change["address"]: change["effect"] for change in report["changes"]}
