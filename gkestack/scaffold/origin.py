"""Where gkestack was installed from. It is on no package index, so its bare name would fetch a stranger's package."""

import json
from dataclasses import dataclass
from importlib import metadata
from typing import Any
from urllib.parse import unquote, urlsplit, urlunsplit

from gkestack.errors import UserError


@dataclass(frozen=True)
class Origin:
    entry: dict[str, str]
    """The keys of gkestack's entry in a Pipfile."""
    local: bool
    """Whether only this machine can reach it."""

    def as_toml(self) -> str:
        pairs = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in self.entry.items())
        return "{" + ", ".join(pairs) + "}"


def _without_credentials(url: str) -> str:
    parts = urlsplit(url)
    user, _, host = parts.netloc.rpartition("@")
    if parts.scheme == "ssh" and user:  # there, a user's name is part of the address and never a token
        host = f"{user.partition(':')[0]}@{host}"
    return urlunsplit((parts.scheme, host, parts.path, "", ""))  # a query can hold a token or a signature


def origin_of(direct_url: dict[str, Any]) -> Origin:
    """Reads the record that pip and uv keep in direct_url.json."""
    url = _without_credentials(direct_url["url"])
    local = url.startswith("file:")
    if vcs := direct_url.get("vcs_info"):
        entry = {vcs["vcs"]: url, "ref": vcs["commit_id"]}
    elif local:
        entry = {"path": unquote(urlsplit(url).path)}
    else:
        entry = {"file": url}
    if "subdirectory" in direct_url:
        entry["subdirectory"] = direct_url["subdirectory"]
    return Origin(entry, local)


def installed_origin() -> Origin:
    record = metadata.distribution("gkestack").read_text("direct_url.json")
    if record is None:
        raise UserError(
            "this gkestack does not record where it was installed from, so a new project's Pipfile cannot point there. "
            "Install it again by the path or URL of its wheel, folder or git repository, not by name."
        )
    return origin_of(json.loads(record))
