"""Sentences in which a user's text is marked, so that each format can keep it text."""

import re

from gkestack.findings import printable

_START, _END = "\x02", "\x03"
_MARKED = re.compile(f"{_START}([^{_END}]*){_END}")
_LONGEST = 160


def quoted(value: object, longest: int = _LONGEST) -> str:
    text = printable(str(value)) or '""'
    return f"{_START}{text[:longest]}{'...' if text[longest:] else ''}{_END}"


def plain(sentence: str) -> str:
    return _MARKED.sub(r"\1", sentence)


def markdown(sentence: str) -> str:
    """Code spans, since GitHub makes mentions and links even of text that is escaped with backslashes."""
    return _MARKED.sub(lambda found: _code(found[1]), sentence)


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
