"""The files of a new project, and writing all of them or none."""

import json
import os
import re
from contextlib import ExitStack
from pathlib import Path

from gkestack.errors import UserError
from gkestack.scaffold.origin import Origin
from gkestack.scaffold.shipped import ENVIRONMENTS, EXAMPLES, PROJECT_FILES, matching, shipped_root
from gkestack.spec.schema import json_schema

SCHEMA_LINE = re.compile(r"\A# yaml-language-server: \$schema=.*\n")


def examples() -> dict[str, str]:
    """Each example's name, with its place among the shipped files."""
    return {Path(name).stem: name for name in matching(shipped_root(), EXAMPLES)}


def _read(name: str) -> str:
    return (shipped_root() / name).read_text(encoding="utf-8")


def _environment(name: str) -> str:
    return "# yaml-language-server: $schema=schema.json\n" + SCHEMA_LINE.sub("", _read(name))


def project_files(origin: Origin, example: str | None = None) -> dict[str, str]:
    """Each file's path inside the project, with its text."""
    files = {name: _read(name) for name in matching(shipped_root(), *PROJECT_FILES)}
    environments = [examples()[example]] if example else matching(shipped_root(), ENVIRONMENTS)
    for name in environments:
        files[f"environments/{Path(name).name}"] = _environment(name)
    files["environments/schema.json"] = json.dumps(json_schema(), indent=2) + "\n"
    files["Makefile"] = Path(__file__).with_name("project.mk").read_text(encoding="utf-8")
    files["Pipfile"] = (
        "# gkestack is on no package index: keep this entry a path or a URL.\n\n"
        f"[packages]\ngkestack = {origin.as_toml()}\n"
    )
    return dict(sorted(files.items()))


def write_project(directory: Path, files: dict[str, str]) -> None:
    taken = [name for name in files if os.path.lexists(directory / name)]
    if taken:
        raise UserError(
            f"{directory} already holds {', '.join(taken)}, and init never overwrites a file. "
            "Move what is in the way, or choose another folder."
        )
    try:
        with ExitStack() as undo:
            for name, text in files.items():
                _create(directory / name, text, undo)
            undo.pop_all()
    except OSError as error:
        raise UserError(
            f"cannot write {error.filename or directory}: {error.strerror}. "
            "Nothing was written. Fix that, or choose another folder."
        ) from error


def _create(path: Path, text: str, undo: ExitStack) -> None:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(folder.rmdir)
    with path.open("x", encoding="utf-8") as file:
        undo.callback(path.unlink)
        file.write(text)
