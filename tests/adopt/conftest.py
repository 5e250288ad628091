import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gkestack.cli import build
from gkestack.findings import has_errors
from gkestack.loading import load_project


class Commands:
    """`adopt` and `check` in an empty folder, without a process of their own."""

    def run(self, command, document, *arguments):
        content = document if isinstance(document, bytes) else json.dumps(document).encode()
        Path("input.json").write_bytes(content)
        return CliRunner().invoke(build((command,)), [command, "input.json", *arguments], catch_exceptions=False)

    def adopt(self, document, *arguments, name="taken"):
        """The environment as synth would read it. It must have no error."""
        self.report = json.loads(self.run("adopt", document, "--name", name, "--format", "json", *arguments).stdout)
        self.text = Path(self.report["file"]).read_text(encoding="utf-8")
        project = load_project()
        self.findings = project.findings
        assert not has_errors(project.findings), project.findings
        return next(one.resolved for one in project.environments if one.name == name)

    def check(self, document):
        return json.loads(self.run("check", document, "--format", "json").stdout)["findings"]


@pytest.fixture
def commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Commands()
