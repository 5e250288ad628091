"""The repository's own files that an installed gkestack needs.

The build hook reads this file before gkestack is installed, so it uses the standard library alone.
"""

from pathlib import Path

PROJECT_FILES = ("main.py", "cdktf.json", ".gitignore", "stacks/**/*.py", "imports/README.md", ".github/workflows/*")
ENVIRONMENTS = "environments/*.yaml"
EXAMPLES = "examples/*.yaml"
NPM_FILES = ("package.json", "package-lock.json")
OWN_TESTS = ".github/workflows/ci.yml"

PLACE_IN_WHEEL = "gkestack/scaffold/repository"


def shipped_root() -> Path:
    """The wheel's copy of those files or, in an editable install, the checkout."""
    top = Path(__file__).resolve().parents[2]
    return top / PLACE_IN_WHEEL if (top / PLACE_IN_WHEEL).is_dir() else top


def matching(root: Path, *patterns: str) -> list[str]:
    """The files that match, relative to root."""
    found = {path.relative_to(root).as_posix() for pattern in patterns for path in root.glob(pattern) if path.is_file()}
    return sorted(found - {OWN_TESTS})


def all_shipped(root: Path) -> list[str]:
    return matching(root, *PROJECT_FILES, ENVIRONMENTS, EXAMPLES, *NPM_FILES)
