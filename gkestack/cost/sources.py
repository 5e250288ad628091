"""Finding the stacks to price: environment files, and the records that synth wrote for stacks made in Python."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from gkestack import record
from gkestack.catalog import load_catalog
from gkestack.errors import CheckError, UserError
from gkestack.findings import Finding
from gkestack.loading import FOLDER, load_project
from gkestack.resolve import Resolved

SYNTHESIZED = Path("cdktf.out", "stacks")


def load_stacks(paths: Sequence[Path]) -> tuple[dict[str, Resolved], list[Finding]]:
    """The stacks by name, and the errors. With no paths, all of the project's."""
    records = [path for path in dict.fromkeys(paths) if path.suffix == ".json"]
    files = [path for path in paths if path.suffix != ".json"]
    if not paths:
        records = list(_python_records())
        files = [FOLDER] if FOLDER.exists() or not records else []
    project = load_project(files)
    errors = [finding for finding in project.findings if finding.severity == "error"]
    loaded = [(one.source.path, one.resolved) for one in project.environments]
    for path in records:
        try:
            loaded.append((path, record.load(path, load_catalog(FOLDER))))
        except CheckError as error:
            errors += error.findings
        except UserError as error:
            errors.append(Finding("unreadable-file", "error", str(error), file=str(path), line=1))
    stacks: dict[str, Resolved] = {}
    for path, env in loaded:
        stacks[f"{env.name} ({path})" if env.name in stacks else env.name] = env
    return stacks, errors


def _python_records() -> Iterator[Path]:
    in_files = {path.stem for path in FOLDER.glob("*.y*ml")}
    for path in sorted(SYNTHESIZED.glob(f"*/*{record.FILE_NAME}")):
        if path.parent.name not in in_files and not _names_a_file(path):
            yield path


def _names_a_file(path: Path) -> bool:
    """Such a record is of an environment file that is either read itself, or gone."""
    try:
        return bool(json.loads(path.read_bytes()).get("file"))
    except (OSError, ValueError, AttributeError):
        return False  # Loading it reports the damage.
