"""Puts $REPORT into the pull request's one review comment.

Its job holds a write token and therefore installs nothing, so this uses the standard library alone.
"""

import json
import os
import sys
from itertools import count
from typing import Any
from urllib.error import URLError
from urllib.request import Request, urlopen

MARKER = "<!-- gkestack review -->"
AUTHOR = "github-actions[bot]"
LIMIT = 65_536
PAGE = 100


def call(method: str, path: str, body: dict[str, str] | None = None) -> Any:
    url = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/{path}"
    headers = {"Authorization": f"Bearer {os.environ['GITHUB_TOKEN']}", "Content-Type": "application/json"}
    with urlopen(
        Request(url, json.dumps(body).encode() if body else None, headers, method=method), timeout=60
    ) as reply:
        return json.load(reply)


def earlier_comment(number: int) -> int | None:
    """Anybody can write the marker, so the author counts too."""
    for page in count(1):
        comments = call("GET", f"issues/{number}/comments?per_page={PAGE}&page={page}")
        for comment in comments:
            if comment["body"].startswith(MARKER) and comment["user"]["login"] == AUTHOR:
                return int(comment["id"])
        if len(comments) < PAGE:
            break
    return None


def text_of(report: str) -> str:
    run = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}".format_map(os.environ)
    footer = f"\n\n[The run that made this]({run})"
    if not report.startswith(MARKER) or len(report + footer) > LIMIT:
        # An older report must not stay up as if it were this commit's.
        report = f"{MARKER}\n## gkestack review: failed\n\nThere is no report of the latest commit."
    return report + footer


def main() -> None:
    number, body = int(os.environ["NUMBER"]), {"body": text_of(os.environ["REPORT"])}
    try:
        if comment := earlier_comment(number):
            call("PATCH", f"issues/comments/{comment}", body)
        else:
            call("POST", f"issues/{number}/comments", body)
    except URLError as error:
        sys.exit(f"Cannot comment: {error}. The report is in the run's summary.")


if __name__ == "__main__":
    main()
