"""Copies of a revision and of the work tree. The repository itself is only read."""

import importlib.util
import os
import shutil
import subprocess
from pathlib import Path, PurePosixPath

from gkestack import lock
from gkestack.errors import UserError

PROJECT_FILE = "cdktf.json"


def _git(folder: Path, *arguments: str, index: Path | None = None) -> subprocess.CompletedProcess[str]:
    env = os.environ | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, env=env, capture_output=True, text=True, errors="surrogateescape"
        )
    except FileNotFoundError:
        raise UserError("--base needs git, which is not on PATH. Install it.") from None


class Repository:
    def __init__(self, project: Path) -> None:
        if not (project / PROJECT_FILE).is_file():
            raise UserError(f"there is no {PROJECT_FILE} here. Go to the project's folder.")
        found = _git(project, "rev-parse", "--show-toplevel")
        if found.returncode:
            raise UserError(f"--base needs the project to be in a git repository.\n{found.stderr.strip()}")
        self.top = Path(found.stdout.removesuffix("\n"))
        self.project = project.resolve().relative_to(self.top)
        """The project's folder inside the repository."""

    def _run(self, *arguments: str, index: Path | None = None) -> str:
        done = _git(self.top, *arguments, index=index)
        if done.returncode:
            raise UserError(f"git {arguments[0]} failed.\n{done.stderr.strip()}")
        return done.stdout

    def _find(self, revision: str) -> str:
        return _git(self.top, "rev-parse", "--verify", "--quiet", "--end-of-options", revision).stdout.strip()

    def commit(self, revision: str) -> str:
        if (named := self._find(revision)) and (found := self._find(f"{named}^{{commit}}")):
            return found
        if not self._find("HEAD"):
            raise UserError("this repository has no commit yet, so there is no base. Commit, edit, then review.")
        if self._run("rev-parse", "--is-shallow-repository").strip() == "true":
            raise UserError(
                f'the base "{revision}" is not in this shallow clone. '
                "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."
            )
        if set(revision) == {"0"} or (revision.endswith(("~", "^", "~1", "^1")) and not self._find("HEAD^")):
            raise UserError(
                f'there is no base "{revision}": nothing comes before a first commit. '
                "Use `--base HEAD` to review edits made since."
            )
        raise UserError(f'git knows no commit "{revision}". Check its spelling, or fetch it with `git fetch`.')

    def copy_work_tree(self, copy: Path) -> None:
        """Tracked and untracked files, without the ignored."""
        names = set(self._run("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"))
        files = [name for name in names if (self.top / name).is_file() or (self.top / name).is_symlink()]
        for name in files:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.top / name, copy / name, follow_symlinks=False)
        self._prepare(copy, files)

    def copy_commit(self, commit: str, copy: Path) -> Path | None:
        """Returns the project's folder in that commit, if it had the project."""
        index = copy.with_suffix(".index")
        self._run("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", commit, index=index)
        self._run("checkout-index", "--all", f"--prefix={copy}/", index=index)
        files = self._run("ls-files", "-z", index=index).split("\0")
        self._prepare(copy, files)
        if (copy / self.project / PROJECT_FILE).exists():
            return self.project
        gone = [name for name in files if PurePosixPath(name).name == PROJECT_FILE and not (self.top / name).exists()]
        if len(gone) > 1:
            raise UserError(
                f"cannot tell which of {', '.join(gone)} in the base became this project. Move one at a time."
            )
        return Path(gone[0]).parent if gone else None

    def _prepare(self, copy: Path, files: list[str]) -> None:
        for name in files:
            # With its locks, synth would refuse the very changes that a review is for.
            if name.endswith(lock.SUFFIX) and (copy / name).is_file():
                if b'"protected_in_python"' in (copy / name).read_bytes():
                    (copy / name).unlink()
            elif name.endswith(".py"):
                _reuse_bytecode(self.top / name, copy / name)


def _reuse_bytecode(original: Path, copy: Path) -> None:
    """Compiling the library afresh would take a third as long again as the synth."""
    compiled, wanted = (Path(importlib.util.cache_from_source(str(path))) for path in (original, copy))
    if (
        compiled.exists()
        and original.is_file()
        and not copy.is_symlink()
        and original.read_bytes() == copy.read_bytes()
    ):
        shutil.copystat(original, copy)
        wanted.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(compiled, wanted)
