"""The synthesized stacks, in the order in which they are deployed."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gkestack.bootstrap import STACK as BOOTSTRAP
from gkestack.bootstrap import find_bootstrap

OUT = Path("cdktf.out")
_STAGES = [
    {"dev", "develop", "development", "sandbox"},
    {"test", "testing", "qa"},
    {"staging", "stage", "stg", "uat", "pre", "preprod", "non", "nonprod"},
    {"prod", "production", "prd", "live"},
]
_BEFORE_PRODUCTION = len(_STAGES) - 1.5


@dataclass(frozen=True)
class Stack:
    name: str
    folder: Path
    dependencies: Sequence[str] = ()

    @property
    def plan(self) -> Path:
        return self.folder / "plan"

    @cached_property
    def by_hand(self) -> str | None:
        """Why the workflows leave it alone, if they do."""
        if self.name == BOOTSTRAP:
            return "the bootstrap decides what the workflows may do"
        configuration = json.loads((self.folder / "cdk.tf.json").read_bytes())
        if "gcs" not in configuration.get("terraform", {}).get("backend", {}):
            return "the state is not in a bucket, and a runner would lose it"
        return None


def synthesized() -> list[Stack]:
    entries = json.loads((OUT / "manifest.json").read_bytes())["stacks"]
    stacks = [Stack(name, OUT / entry["workingDirectory"], entry["dependencies"]) for name, entry in entries.items()]
    bootstrap = find_bootstrap()
    return in_order(stacks, bootstrap.settings.deploy_order if bootstrap else [])


def in_order(stacks: Sequence[Stack], first: Sequence[str] = ()) -> list[Stack]:
    """Those named `first`, then the others by their stage; but each after the stacks that it depends on."""
    waiting = {stack.name: stack for stack in stacks}

    def release(name: str) -> Iterator[Stack]:
        if stack := waiting.pop(name, None):
            for dependency in stack.dependencies:
                yield from release(dependency)
            yield stack

    by_stage = sorted(waiting, key=lambda name: (_stage(name), name))
    return [stack for name in (*first, *by_stage) for stack in release(name)]


def _stage(name: str) -> float:
    words = set(re.findall("[a-z]+", name.lower()))
    return next((index for index, stage in enumerate(_STAGES) if words & stage), _BEFORE_PRODUCTION)
