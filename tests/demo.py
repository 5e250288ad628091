"""`make demo`: diff, deploy, an edit and a second diff, against a stand-in for Google's APIs."""

import difflib
import subprocess
import sys
import tempfile

from rich.console import Console

from tests.harness import Project
from tests.standin import StandIn

STACK = "dev"
EDIT = "nodes: {min: 0, max: 2}", "nodes: {min: 0, max: 8}"
ABOUT = (
    "This demo runs the real cdktf CLI, Terraform and Google provider against a stand-in for Google's APIs on this "
    "machine. It needs no account, reaches no cloud and costs nothing. Its folder is deleted at the end."
)
console = Console(markup=False, highlight=False)


def step(title):
    console.print()
    console.rule(f"STAND-IN, not Google Cloud: {title}", style="yellow")


def cdktf(project, *arguments):
    command = ["cdktf", *arguments]
    step(" ".join(command))
    if code := subprocess.run(command, cwd=project.folder, env=project.env, stdin=subprocess.DEVNULL).returncode:
        sys.exit(code)


def edit(project):
    step(f"edit environments/{STACK}.yaml")
    before = project.file(STACK).read_text(encoding="utf-8")
    after = before.replace(*EDIT)
    project.write(STACK, after)
    for line in difflib.ndiff(before.splitlines(), after.splitlines()):
        if line[0] in "+-":
            console.print(line, style="green" if line[0] == "+" else "red", soft_wrap=True)


def show(google):
    step("what the deploy made")
    for kind in ("networks", "cryptoKeys", "serviceAccounts", "clusters", "nodePools"):
        console.print(f"{kind}: {', '.join(name for name in google.names(kind) if name != 'default')}")


def main():
    console.print(ABOUT)
    with tempfile.TemporaryDirectory(prefix="gkestack-demo-") as folder, StandIn() as google:
        project = Project(folder, google).add(STACK)
        cdktf(project, "diff", STACK)
        cdktf(project, "deploy", STACK, "--auto-approve")
        show(google)
        edit(project)
        cdktf(project, "diff", STACK)
    step("done")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
