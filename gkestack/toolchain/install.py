"""The steps of `gkestack setup`. Each is skipped while its stamp matches its inputs, and starts afresh otherwise."""

import fcntl
import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gkestack.errors import UserError
from gkestack.scaffold.shipped import NPM_FILES, shipped_root
from gkestack.toolchain.launchers import write_launchers
from gkestack.toolchain.layout import BIN, CONDA, MIRRORS, NPM, PROVIDERS, REGISTRIES, STAMPS, VENV, mirror_of

CONDA_PACKAGES = [
    "nodejs 22.*",  # the newest for which cdktf-cli ships its terminal library built
    "terraform 1.15.*",
    "opentofu 1.11.*",
    "actionlint 1.*",
    *(f"terraform-provider-{name} =={version}" for name, version in PROVIDERS.items()),
]
SITE_PACKAGES = Path(sysconfig.get_path("purelib"))


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    inputs: list[str]
    product: Path
    """Where this is gone, the step runs again."""
    run: Callable[[], None]


def _run(what: str, command: list[str | Path], cwd: Path) -> None:
    path = f"{BIN}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    result = subprocess.run(command, cwd=cwd, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    if result.returncode != 0:
        output = (result.stdout + result.stderr).strip()
        raise UserError(f"{what} failed. Fix the cause shown below, then run the set-up again.\n{output}")


def _empty(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)


def _install_programs() -> None:
    import asyncio

    import rattler

    async def solve_and_install() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], CONDA_PACKAGES, virtual_packages=machine)
        _empty(CONDA)  # only now, so that a lost connection leaves the old programs in place
        await rattler.install(records, CONDA, show_progress=False)

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors share no narrower base
        raise UserError(
            f"cannot install from conda-forge: {error}\nCheck the connection to it, then run the set-up again."
        ) from error
    _link_mirrors()


def _link_mirrors() -> None:
    """Terraform never downloads a provider that its mirror holds in any version, so each subset has its own mirror."""
    _empty(MIRRORS)
    installed = CONDA / "plugins" / REGISTRIES["terraform"] / "hashicorp"
    sizes = range(1, len(PROVIDERS) + 1)
    for subset in itertools.chain.from_iterable(itertools.combinations(PROVIDERS, size) for size in sizes):
        for name, registry in itertools.product(subset, REGISTRIES.values()):
            folder = mirror_of(set(subset)) / registry / "hashicorp" / name / PROVIDERS[name]
            folder.mkdir(parents=True)
            for platform in (installed / name / PROVIDERS[name]).iterdir():
                (folder / platform.name).symlink_to(platform)


def _install_cdktf() -> None:
    _empty(NPM)
    for name in NPM_FILES:
        shutil.copyfile(shipped_root() / name, NPM / name)
    _run("installing cdktf-cli", [BIN / "npm", "ci", "--no-audit", "--no-fund", "--no-update-notifier"], NPM)


def _compile_packages() -> None:
    # The exit code is ignored, as pip does: some packages hold .py files that are templates, not Python.
    subprocess.run([sys.executable, "-m", "compileall", "-qq", "-j", "0", SITE_PACKAGES], capture_output=True)


def _build_jsii_caches() -> None:
    _run("loading the provider bindings", [sys.executable, "-P", "-m", "constructs_lib.bindings"], VENV)


def _steps() -> list[Step]:
    npm_files = [(shipped_root() / name).read_text(encoding="utf-8") for name in NPM_FILES]
    packages = sorted(path.name for path in SITE_PACKAGES.glob("*.dist-info"))
    programs = "Installing Node, Terraform, OpenTofu and the providers from conda-forge"
    return [
        Step("programs", programs, CONDA_PACKAGES, CONDA / "bin" / "node", _install_programs),
        Step("cdktf", "Installing cdktf-cli from npm", npm_files, NPM / "node_modules", _install_cdktf),
        Step("bytecode", "Byte-compiling the Python packages", packages, SITE_PACKAGES, _compile_packages),
        Step("bindings", "Building jsii's caches", packages, SITE_PACKAGES, _build_jsii_caches),
    ]


def install(announce: Callable[[str], None]) -> list[str]:
    """Brings the running virtual environment up to date, and returns the names of the steps that had to run."""
    if sys.prefix == sys.base_prefix:
        raise UserError(
            "gkestack setup installs only into a virtual environment, and this Python is not in one. "
            "Run `make setup` in the project, which makes .venv."
        )
    ran = []
    STAMPS.mkdir(parents=True, exist_ok=True)
    with (STAMPS / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a second set-up waits for the first
        write_launchers()
        for step in _steps():
            stamp = STAMPS / step.name
            digest = hashlib.sha256(json.dumps([str(VENV), step.inputs]).encode()).hexdigest()
            if stamp.exists() and stamp.read_text(encoding="ascii") == digest and step.product.exists():
                continue
            announce(step.title)
            stamp.unlink(missing_ok=True)
            step.run()
            stamp.write_text(digest, encoding="ascii")
            ran.append(step.name)
    return ran
