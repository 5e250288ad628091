"""CDKTF tokens: stand-ins for values that only Terraform knows. They are recognised here without CDKTF."""

import re

MARKER = "TfToken["
_NUMBER_TOKENS_BELOW = -1e280
_PRINTED_NUMBER_TOKEN = re.compile(r"-\d{280}|\.\d{10,17}e\+28\d")


def is_token(value: object) -> bool:
    if isinstance(value, str):
        return MARKER in value
    if isinstance(value, list | tuple):
        return any(is_token(item) for item in value)
    return isinstance(value, int | float) and value < _NUMBER_TOKENS_BELOW


def mentions_token(text: str) -> bool:
    return MARKER in text or _PRINTED_NUMBER_TOKEN.search(text) is not None
