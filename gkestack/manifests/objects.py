"""What all Kubernetes objects share."""

from typing import Any

Object = dict[str, Any]


def kubernetes_object(api_version: str, kind: str, name: str, *, namespace: str = "", **body: Any) -> Object:
    metadata = {"name": name, "namespace": namespace} if namespace else {"name": name}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}
