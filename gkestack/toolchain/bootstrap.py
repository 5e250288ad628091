"""Makes the repository's .venv from Pipfile.lock.

`make setup` runs this file before anything is installed, so it uses the standard library alone. It hands the lock to
pip, which takes the package index from the user's own configuration: the lock names none.
"""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
STAMP = VENV / "packages.json"
OLDEST_PYTHON = (3, 11)


def requirements(lock: "dict[str, Any]") -> str:
    """The lock's pinned packages as a requirements file. The project itself has no version there and is left out."""
    lines = []
    for name, entry in {**lock["develop"], **lock["default"]}.items():
        if "version" not in entry:
            continue
        markers = f" ; {entry['markers']}" if "markers" in entry else ""
        hashes = "".join(f" --hash={digest}" for digest in entry["hashes"])
        lines.append(f"{name}{entry['version']}{markers}{hashes}\n")
    return "".join(lines)


def fingerprint(pinned: str) -> str:
    import tomllib  # absent from the old Pythons that main() turns away

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return hashlib.sha256(json.dumps([pinned, project]).encode()).hexdigest()


def write_stamp(inputs: "str | None") -> None:
    draft = STAMP.with_suffix(".tmp")
    draft.write_text(json.dumps({"location": str(VENV), "inputs": inputs}), encoding="utf-8")
    draft.replace(STAMP)


def pip_install(*arguments: str) -> None:
    # `gkestack setup` byte-compiles afterwards, on all cores where pip would use one.
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", *arguments]
    subprocess.run(command, check=True, env={**os.environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1"})


def install() -> None:
    pinned = requirements(json.loads((ROOT / "Pipfile.lock").read_text(encoding="utf-8")))
    inputs = fingerprint(pinned)
    stamp = json.loads(STAMP.read_text(encoding="utf-8")) if STAMP.exists() else {}
    # A virtual environment survives neither a move, nor the loss of its Python, nor a pip that was stopped halfway.
    sound = stamp.get("location") == str(VENV) and stamp["inputs"] is not None and PYTHON.exists()
    if sound and stamp["inputs"] == inputs:
        return

    if VENV.is_symlink():
        sys.exit(f"{VENV} is a link, and set-up would replace what it points to. Remove the link, then run make again.")
    print("Installing the Python packages of Pipfile.lock into .venv", flush=True)
    if not sound:
        venv.create(VENV, clear=True, symlinks=True, with_pip=True)
    write_stamp(None)
    listing = VENV / "requirements.txt"
    listing.write_text(pinned, encoding="utf-8")
    pip_install("--requirement", str(listing))
    pip_install("--no-build-isolation", "--editable", str(ROOT))
    write_stamp(inputs)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        found = sys.version.split()[0]
        sys.exit(f"gkestack needs Python 3.11 or newer, not {found}. Name another one: make PYTHON=python3.11")
    with Path(__file__).open("rb") as this_file:
        fcntl.flock(this_file, fcntl.LOCK_EX)  # a second make waits for the first
        try:
            install()
        except subprocess.CalledProcessError as error:
            sys.exit(f"{error}\nFix the cause shown above, then run make again.")
        except KeyboardInterrupt:
            sys.exit("Set-up was interrupted. Run make again to finish it.")


if __name__ == "__main__":
    main()
