"""Starts jsii's Node process, which loads its packages while Python imports its own."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jsii
from jsii._kernel.types import StaticGetRequest

from gkestack.errors import UserError

PLAIN = bool(os.environ.get("GKESTACK_PLAIN_IMPORTS"))
"""Set that variable to load everything the ordinary way."""


class _Starting:
    """Stands in for jsii's connection to Node. Loads run in the background until the first request for an answer."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._pending: list[Future[object]] = []
        self._later(self._spawn)

    def load(self, request: object) -> None:
        self._later(self._connection.load, request)

    def warm(self, cls: Any) -> None:
        self._later(self._connection.sget, StaticGetRequest(fqn=cls.__jsii_type__, property="tfResourceType"))

    def __getattr__(self, name: str) -> Any:
        for job in self._pending:
            job.result()
        self._thread.shutdown()
        jsii.kernel.provider = self._connection
        return getattr(self._connection, name)

    def _later(self, job: Callable[..., object], *arguments: object) -> None:
        self._pending.append(self._thread.submit(job, *arguments))

    def _spawn(self) -> None:
        own_node = Path(sys.prefix, "bin", "node")
        node = os.environ.get("JSII_NODE", str(own_node) if own_node.exists() else "node")
        if not shutil.which(node):
            raise UserError("CDKTF needs Node.js, and there is none. Run `gkestack setup`, or put Node 22 on PATH.")
        preload = json.dumps(str(Path(__file__).with_name("preload.cjs")), ensure_ascii=False)
        added = {"JSII_NODE": node, "NODE_OPTIONS": f"{os.environ.get('NODE_OPTIONS', '')} --require {preload}"}
        before = {name: os.environ[name] for name in added if name in os.environ}
        os.environ.update(added)
        try:
            self._connection._process  # noqa: B018 (reading it starts Node)
        finally:
            for name in added:
                del os.environ[name]
            os.environ.update(before)


def start() -> None:
    """Does nothing where the program imported CDKTF first, which costs time and nothing else."""
    if not PLAIN and "constructs" not in sys.modules:
        jsii.kernel.provider = _Starting(jsii.kernel.provider)  # type: ignore[assignment]


def warm(cls: type) -> None:
    """Have Node load a resource's class in the background, if it is still starting."""
    connection: object = jsii.kernel.provider
    if isinstance(connection, _Starting):
        connection.warm(cls)
