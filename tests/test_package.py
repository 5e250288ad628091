"""The lock files, the toolchain in .venv, and gkestack installed outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gkestack.errors import UserError
from gkestack.toolchain import install
from gkestack.toolchain.layout import BIN, CONDA, PROVIDERS
from gkestack.toolchain.terraform import local_providers
from tests.harness import OFFLINE

ROOT = Path(__file__).resolve().parents[1]


def attempt(*command, cwd, **settings):
    """Runs a command as from a shell that has no virtual environment on its PATH."""
    path = [folder for folder in os.environ["PATH"].split(os.pathsep) if Path(folder) != BIN]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("JSII_NODE", "MAKE"))}
    environment = inherited | {"PATH": os.pathsep.join(path)} | settings
    return subprocess.run(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def run(*command, cwd, **settings):
    result = attempt(*command, cwd=cwd, **settings)
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.mark.parametrize("name", ["Pipfile.lock", "package-lock.json"])
def test_a_lock_file_names_no_host(name):
    assert "://" not in (ROOT / name).read_text()


def test_the_lock_holds_all_that_is_declared():
    lock = json.loads((ROOT / "Pipfile.lock").read_text())
    locked = lock["develop"] | lock["default"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for_development = tomllib.loads((ROOT / "Pipfile").read_text())["dev-packages"]
    for text in [*project["dependencies"], *project["optional-dependencies"]["catalog"], *for_development]:
        wanted = Requirement(text)
        version = locked[canonicalize_name(wanted.name)]["version"].removeprefix("==")
        assert version in wanted.specifier, "run make lock"


def test_the_tools_work_by_path(tmp_path):
    assert run(BIN / "node", "--version", cwd=tmp_path).startswith("v22.")
    assert metadata.version("cdktf") in run(BIN / "cdktf", "--version", cwd=tmp_path, **OFFLINE)
    assert run(BIN / "actionlint", "--version", cwd=tmp_path).startswith("1.")
    run(BIN / "python", "-c", "import constructs", cwd=tmp_path, PATH=str(tmp_path))  # jsii finds Node with no PATH


def test_set_up_is_skipped_once_done(tmp_path):
    assert json.loads(run(BIN / "gkestack", "setup", "--format", "json", cwd=tmp_path))["steps_run"] == []


def test_a_step_runs_again_after_a_change_a_failure_or_a_loss(tmp_path, monkeypatch):
    product = tmp_path / "product"
    monkeypatch.setattr(install, "STAMPS", tmp_path / "stamps")

    def set_up(version, work=product.touch):
        monkeypatch.setattr(install, "_steps", lambda: [install.Step("tool", "A tool", [version], product, work)])
        return install.install(print)

    def fail():
        raise UserError("no connection")

    assert [set_up("1"), set_up("1"), set_up("2")] == [["tool"], [], ["tool"]]
    with pytest.raises(UserError):
        set_up("3", fail)
    assert set_up("2") == ["tool"]
    product.unlink()
    assert set_up("2") == ["tool"]


def test_set_up_installs_nothing_system_wide(monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", sys.prefix)
    with pytest.raises(UserError, match="only into a virtual environment"):
        install.install(print)


def require(folder, **versions):
    required = {name: {"source": f"hashicorp/{name}", "version": version} for name, version in versions.items()}
    (folder / "cdk.tf.json").write_text(json.dumps({"terraform": {"required_providers": required}}))


@pytest.mark.parametrize("program", ["terraform", "tofu"])
def test_init_and_lock_need_no_network_and_keep_the_users_configuration(tmp_path, program):
    stack, cache = tmp_path / "stack", tmp_path / "cache"
    stack.mkdir()
    cache.mkdir()
    require(stack, random=PROVIDERS["random"])
    (tmp_path / "mine.tfrc").write_text(f'plugin_cache_dir = "{cache}"')
    settings = OFFLINE | {"TF_CLI_CONFIG_FILE": "mine.tfrc"}
    run(BIN / program, "-chdir=stack", "init", cwd=tmp_path, **settings)
    run(BIN / program, "providers", "lock", "-platform=linux_amd64", cwd=stack, **OFFLINE)
    assert [path.name for path in cache.glob("*/hashicorp/random/*")] == [PROVIDERS["random"]]
    assert {path.name for path in stack.iterdir()} == {"cdk.tf.json", ".terraform", ".terraform.lock.hcl"}


@pytest.mark.parametrize(("name", "version"), [("google", "7.99.0"), ("null", "3.2.4")])
def test_raised_versions_and_other_providers_are_asked_of_the_registry(tmp_path, name, version):
    require(tmp_path, random=PROVIDERS["random"], **{name: version})
    output = " ".join(attempt(BIN / "terraform", "init", "-no-color", cwd=tmp_path, **OFFLINE).stdout.split())
    assert f"Installed hashicorp/random v{PROVIDERS['random']}" in output
    assert f"hashicorp/{name}: could not connect to" in output


def test_the_users_own_provider_installation_has_the_last_word(tmp_path):
    mirror = tmp_path / "mirror"
    shutil.copytree(CONDA / "plugins", mirror, ignore=shutil.ignore_patterns("google"))
    require(tmp_path, random=PROVIDERS["random"])
    config = tmp_path / "mine.tfrc"
    config.write_text(f'provider_installation {{\n filesystem_mirror {{\n path = "{mirror}"\n }}\n}}\n')
    run(BIN / "terraform", "init", cwd=tmp_path, **OFFLINE | {"TF_CLI_CONFIG_FILE": str(config)})
    [installed] = tmp_path.glob(".terraform/providers/*/hashicorp/random/*/*")
    assert installed.resolve().is_relative_to(mirror)


@pytest.mark.parametrize(
    ("wanted", "checksum", "upgrade", "local"),
    [
        (f"= {PROVIDERS['random']}", None, False, True),
        (">= 3", None, False, False),
        (">= 3", "h1:x", False, True),  # locked to our build, which the registry's would not match
        (">= 3", "h1:x", True, False),
        (PROVIDERS["random"], "zh:x", False, False),  # and the other way round
    ],
)
def test_which_providers_are_local(tmp_path, wanted, checksum, upgrade, local):
    entry = f'random = {{\n source = "hashicorp/random"\n version = "{wanted}"\n }}'
    (tmp_path / "main.tf").write_text(f"terraform {{\n required_providers {{\n {entry}\n }}\n}}\n")
    if checksum:
        body = f'  version = "{PROVIDERS["random"]}"\n  hashes = ["{checksum}"]\n'
        (tmp_path / ".terraform.lock.hcl").write_text(
            f'provider "registry.terraform.io/hashicorp/random" {{\n{body}}}\n'
        )
    assert local_providers(tmp_path, upgrade) == ({"random"} if local else set())


@pytest.fixture
def repository(tmp_path):
    """The work tree as a git repository of its own, so that what is not yet committed is tested too."""
    copy = tmp_path / "repository"
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy", cwd=copy)
    return copy


def init_from(source, folder):
    """Installs gkestack alone into a new environment, which borrows its dependencies from ours, and runs init."""
    tools = folder / "tools"
    venv.create(tools, symlinks=True)
    [packages] = tools.glob("lib/*/site-packages")
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays out of sight.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = tools / "bin" / "python"
    assert attempt(python, "-c", "import gkestack", cwd=folder).returncode != 0
    run(python, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed", source, cwd=folder)
    run(tools / "bin" / "gkestack", "init", "my platform", cwd=folder)
    project = folder / "my platform"
    return python, project, tomllib.loads((project / "Pipfile").read_text())["packages"]["gkestack"]


def assert_synthesized(project):
    stacks = {path.parent.name: json.loads(path.read_text()) for path in project.glob("cdktf.out/stacks/*/cdk.tf.json")}
    assert set(stacks) == {"dev", "staging", "prod"}
    for stack in stacks.values():
        assert len(stack["resource"]["google_container_cluster"]) == 1


@pytest.mark.e2e
def test_from_a_wheel_a_new_project_sets_itself_up_and_synthesizes(repository, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "my wheels", cwd=repository)
    shutil.rmtree(repository)
    [wheel] = tmp_path.glob("my wheels/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {re.split("[/-]", name)[0] for name in names} == {"gkestack", "constructs_lib"}
    assert {"gkestack/py.typed", "constructs_lib/py.typed"} <= names

    _, project, entry = init_from(wheel, tmp_path)
    assert entry == {"path": str(wheel)}
    run("make", "synth", f"PYTHON={Path(sys.executable).resolve()}", cwd=project)
    assert_synthesized(project)
    run(project / ".venv/bin/terraform", "init", "-backend=false", cwd=project / "cdktf.out/stacks/dev", **OFFLINE)
    assert "install" not in run("make", "setup", cwd=project).lower().replace(str(project).lower(), "")
    shutil.rmtree(project / ".venv")  # pytest keeps its last folders, and this one is large


@pytest.mark.e2e
def test_from_a_git_url_a_new_project_synthesizes(repository, tmp_path):
    python, project, entry = init_from(f"git+{repository.as_uri()}", tmp_path)
    assert entry == {"git": repository.as_uri(), "ref": run("git", "rev-parse", "HEAD", cwd=repository).strip()}
    shutil.rmtree(repository)
    run(BIN / "cdktf", "synth", "--app", f"'{python}' main.py", cwd=project, **OFFLINE)
    assert_synthesized(project)
