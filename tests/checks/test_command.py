import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gkestack.checks.docs import OF_FILES, rule_table
from gkestack.checks.rule import RULES
from gkestack.cli import build

ROOT = Path(__file__).parents[2]
BASE = """\
project: demo-project
location: us-east4
node_pools:
  system: {}
  train:
    machine_type: g2-standard-8
    zones:
      - us-east4-a
      - us-east4-b
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("environments").mkdir()

    def invoke(files, *arguments):
        for name, text in files.items():
            Path("environments", name).write_text(text)
        return CliRunner().invoke(build(("check",)), ["check", *arguments])

    return invoke


def test_text_points_at_the_list_item_in_the_extended_file_and_sums_up(run):
    result = run({"_base.yaml": BASE, "prod.yaml": "extends: _base.yaml\n"})
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        (
            'environments/_base.yaml:9: error gpu-not-in-zone: node pool "train" asks for nvidia-l4 on g2-standard-8 '
            "in us-east4-b, which has none."
        ),
        "  In us-east4 it is offered in us-east4-a and us-east4-c (catalogue of 2026-10).",
        "1 error and 0 warnings in 1 environment.",
    ]


def test_warnings_alone_pass(run):
    text = BASE.replace("us-east4-b", "us-east4-c") + "    nodes: 2\n"
    result = run({"prod.yaml": text}, "--format", "json")
    [finding] = json.loads(result.stdout)["findings"]
    assert (result.exit_code, finding["severity"], finding["line"]) == (0, "warning", 10)


def test_a_clash_between_files_has_a_line(run):
    text = "project: demo-project\nlocation: us-east4\ncluster:\n  name: one\n  mode: autopilot\n"
    assert run({"a.yaml": text, "b.yaml": text}).stdout.startswith("environments/b.yaml:4: error name-taken:")


def test_an_annotation_is_one_escaped_line(run):
    text = BASE.replace("us-east4-b", r'"100%\n::stop-commands::x\r\e"')
    Path("a,b:c").mkdir()
    Path("a,b:c/prod.yaml").write_text(text)
    result = run({}, "--format", "github", "a,b:c")
    annotation, summary = result.stdout.splitlines()
    assert annotation.startswith(
        r"::error file=a%2Cb%3Ac/prod.yaml,line=9,title=unknown-location::"
        r'"100%25%0A::stop-commands::x%0D\x1b" is no zone'
    )
    assert (result.exit_code, summary) == (1, "1 error and 0 warnings in 1 environment.")


def test_the_shipped_environments_have_no_finding_and_the_examples_no_error(run):
    assert run({}, str(ROOT / "environments")).stdout == "0 errors and 0 warnings in 3 environments.\n"
    assert run({}, str(ROOT / "examples")).exit_code == 0


def test_the_docs_list_the_rules_as_they_are():
    assert f"<!-- generated: rules -->\n{rule_table()}<!-- /generated -->" in (ROOT / "docs/checks.md").read_text()


def test_the_docs_list_every_finding_that_is_no_rule():
    source = "".join(path.read_text() for path in (ROOT / "gkestack").rglob("*.py"))
    ids = set(re.findall(r'(?:Finding|_refusal|_report)\(\s*(?:document, )?"([a-z-]+)"', source))
    assert ids - RULES.keys() == OF_FILES.keys()


def test_the_docs_example_draws_its_finding_until_it_is_waived(run):
    environment, output, waiver = re.findall(r"```\w*\n(.*?)```", (ROOT / "docs/checks.md").read_text(), re.DOTALL)
    assert run({"prod.yaml": environment}).stdout == output
    assert run({"prod.yaml": environment + waiver}).stdout == "0 errors and 0 warnings in 1 environment.\n"
