"""The files through which a step talks to GitHub Actions. Outside a workflow there are none."""

import os
import uuid
from pathlib import Path


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", f"{markdown}\n\n")


def set_output(name: str, value: str) -> None:
    end = uuid.uuid4().hex  # Unguessable, so that no value can end itself and set another output.
    _append("GITHUB_OUTPUT", f"{name}<<{end}\n{value}\n{end}\n")


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
