"""A progress bar for long runs on a terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

_T = TypeVar("_T")
_WORTH_SHOWING = 10


def progress(items: Sequence[_T], description: str) -> Iterable[_T]:
    if len(items) < _WORTH_SHOWING or not sys.stderr.isatty():
        return items
    # Imported late: it would add a tenth to every short run.
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True)
