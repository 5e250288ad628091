"""`make lock`: rewrites both lock files without any host's name, so that they install from whichever mirror is used."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from gkestack.toolchain.bootstrap import ROOT


def strip_pipfile_lock(path: Path) -> None:
    lock = json.loads(path.read_text(encoding="utf-8"))
    lock["_meta"]["sources"] = []
    for entry in [*lock["default"].values(), *lock["develop"].values()]:
        entry.pop("index", None)
    path.write_text(json.dumps(lock, indent=4) + "\n", encoding="utf-8")


def strip_npm_lock(path: Path) -> None:
    lock = json.loads(path.read_text(encoding="utf-8"))
    for entry in lock["packages"].values():
        for key in ("resolved", "funding", "deprecated"):
            entry.pop(key, None)
    path.write_text(json.dumps(lock, indent=2) + "\n", encoding="utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # Pipenv is needed only here, so it stays out of the lock that it writes.
        subprocess.run([sys.executable, "-m", "venv", scratch], check=True)
        subprocess.run([f"{scratch}/bin/pip", "install", "--quiet", "pipenv"], check=True)
        environment = {**os.environ, "PIPENV_VENV_IN_PROJECT": "1"}
        subprocess.run([f"{scratch}/bin/pipenv", "lock", "--dev"], cwd=ROOT, env=environment, check=True)
    strip_pipfile_lock(ROOT / "Pipfile.lock")

    subprocess.run(["npm", "install", "--package-lock-only", "--no-audit", "--no-fund"], cwd=ROOT, check=True)
    strip_npm_lock(ROOT / "package-lock.json")


if __name__ == "__main__":
    main()
