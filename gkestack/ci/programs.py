"""Running cdktf and Terraform. Their output goes to standard error, which leaves standard output to the report."""

import json
import os
import signal
import subprocess
import sys
from enum import Enum, auto
from pathlib import Path

from gkestack.ci.stacks import OUT, Stack
from gkestack.errors import UserError
from gkestack.toolchain.layout import BIN


class Planned(Enum):
    DONE = auto()
    PROTECTED = auto()
    """Refused by prevent_destroy. Terraform saves the plan all the same, so a review can explain it."""
    NO_STATE = auto()
    FAILED = auto()


def synth() -> bool:
    """Run the app as `cdktf synth` does, which takes longer to start than the app takes to finish."""
    try:
        settings = json.loads(Path("cdktf.json").read_bytes())
        app = settings["app"]
    except (OSError, ValueError, KeyError, TypeError):
        raise UserError('there is no cdktf.json with an "app" here. Go to the project\'s folder.') from None
    env = _env() | {"CDKTF_OUTDIR": str(OUT), "CDKTF_CONTEXT_JSON": json.dumps(settings.get("context", {}))}
    return subprocess.run(app, shell=True, env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode == 0


def plan(stack: Stack) -> Planned:
    """Takes no lock: the read-only identity cannot, and cdktf would leave it behind when interrupted."""
    stack.plan.unlink(missing_ok=True)
    command = ["cdktf", "diff", stack.name, "--skip-synth", "--no-color", f"--output={OUT}"]
    done = subprocess.run(
        command, env=_env(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    print(done.stdout, file=sys.stderr, flush=True)
    if done.returncode == 0:
        return Planned.DONE
    if "Instance cannot be destroyed" in done.stdout and stack.plan.exists():
        return Planned.PROTECTED
    # Terraform still takes the lock in one case, to write a first, empty state.
    return Planned.NO_STATE if "default.tflock" in done.stdout else Planned.FAILED


def apply(stack: Stack) -> bool:
    """Apply the saved plan. `cdktf deploy` would plan anew, and kills Terraform when it is interrupted."""
    program = os.environ.get("TERRAFORM_BINARY_NAME", "terraform")
    command = [program, "apply", "-input=false", "-no-color", "-lock-timeout=5m", stack.plan.name]
    # In a session of its own, so that no signal reaches it but the one below.
    terraform = subprocess.Popen(
        command, cwd=stack.folder, env=_env(), stdin=subprocess.DEVNULL, stdout=sys.stderr, start_new_session=True
    )

    def stop(*_: object) -> None:
        # On one interrupt Terraform saves the state and unlocks it. On a second, which GitHub sends, it just quits.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        terraform.send_signal(signal.SIGINT)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return terraform.wait() == 0


def _env() -> dict[str, str]:
    options = "TF_CLI_ARGS_plan"
    return os.environ | {
        "PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        options: f"{os.environ.get(options, '')} -lock=false",
    }
