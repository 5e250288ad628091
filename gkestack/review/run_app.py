"""Runs the app in a copy of its repository, and points what an editable install imports from there at the copy.

Usage: python -P run_app.py REPOSITORY COPY PACKAGES SCRIPT [ARGUMENT...]. It imports no gkestack, which may differ.
"""

import runpy
import sys
from pathlib import Path


def _copied(entry: str, repository: Path, copy: Path) -> str:
    path = Path(entry).resolve()
    installed = "site-packages" in path.parts or path.is_relative_to(Path(sys.base_prefix, "lib").resolve())
    return str(copy / path.relative_to(repository)) if path.is_relative_to(repository) and not installed else entry


def main() -> None:
    _, repository, copy, packages, *sys.argv = sys.argv
    others = [_copied(entry, Path(repository), Path(copy)) for entry in sys.path]
    sys.path[:] = [str(Path(sys.argv[0]).absolute().parent), packages, *others]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
