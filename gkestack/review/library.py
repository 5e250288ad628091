"""Installing the packages that the base pins differently from the work tree."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from gkestack.errors import UserError

_VERSION_CONTROL = ("git", "hg", "svn", "bzr")


def install_differing(base: Path, work: Path, target: Path) -> None:
    """`base` and `work` are project folders. What both pin alike is taken from the running Python."""
    now = _pinned(work)
    differing = {name: entry for name, entry in _pinned(base).items() if _origin(entry) != _origin(now.get(name, {}))}
    lines = {name: line for name, entry in differing.items() if (line := _requirement(name, entry, base, work))}
    if lines:
        print(f"Installing the base's own {', '.join(lines)}.", file=sys.stderr)
    # Pip checks the hashes of all requirements of a run or of none.
    for hashed in (True, False):
        if group := [line for line in lines.values() if (" --hash=" in line) == hashed]:
            _install(group, target)


def _pinned(project: Path) -> dict[str, dict[str, Any]]:
    lock, pipfile = project / "Pipfile.lock", project / "Pipfile"
    try:
        if lock.exists():
            entries = json.loads(lock.read_bytes())["default"]
        else:
            entries = tomllib.loads(pipfile.read_text(encoding="utf-8")).get("packages", {}) if pipfile.exists() else {}
    except (ValueError, KeyError):
        name = lock.name if lock.exists() else pipfile.name
        raise UserError(f"{name} is damaged, in the work tree or the base. Look for a merge conflict.") from None
    return {name: {"version": entry} if isinstance(entry, str) else entry for name, entry in entries.items()}


def _origin(entry: dict[str, Any]) -> list[object]:
    keys = ["version"] if "version" in entry else ["path", "file", "hashes", "ref", "subdirectory", *_VERSION_CONTROL]
    return [entry.get(key) for key in keys]


def _requirement(name: str, entry: dict[str, Any], base: Path, work: Path) -> str | None:
    source = _source(entry, base, work)
    if source and "subdirectory" in entry:
        source += f"#subdirectory={entry['subdirectory']}"
    if not source and not entry.get("version", "").startswith("=="):
        return None
    markers = f" ; {entry['markers']}" if "markers" in entry else ""
    hashes = "".join(f" --hash={digest}" for digest in entry.get("hashes", []))
    return f"{source or name + entry['version']}{markers}{hashes}"


def _source(entry: dict[str, Any], base: Path, work: Path) -> str | None:
    for system in _VERSION_CONTROL:
        if system in entry:
            revision = f"@{entry['ref']}" if "ref" in entry else ""
            return f"{system}+{entry[system].removeprefix(f'{system}+')}{revision}"
    place: str | None = entry.get("path") or entry.get("file")
    if not place or "://" in place:
        return place
    path = (base / place).resolve()
    if path == base:
        return None  # The project itself, which the copy holds.
    return (path if path.exists() else (work / place).resolve()).as_uri()


def _install(lines: list[str], target: Path) -> None:
    listing = target.with_suffix(".txt")
    listing.write_text("\n".join(lines), encoding="utf-8")
    options = ["--quiet", "--no-deps", "--disable-pip-version-check", f"--target={target}", f"--requirement={listing}"]
    done = subprocess.run([sys.executable, "-P", "-m", "pip", "install", *options], capture_output=True, text=True)
    if done.returncode:
        raise UserError(
            "cannot install the packages that the base pins. Fix the cause shown below, or review with --plan alone.\n"
            + done.stderr.strip()
        )
