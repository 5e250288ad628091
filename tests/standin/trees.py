"""Reading and changing nested JSON objects. A path is dotted: "networkConfig.dnsConfig"."""

from copy import deepcopy


def dig(tree, path, default=None):
    for key in path.split("."):
        if not isinstance(tree, dict) or tree.get(key) is None:
            return default
        tree = tree[key]
    return tree


def put(tree, path, value):
    """Set the value at a path; None removes it."""
    *parents, last = path.split(".")
    for key in parents:
        tree = tree.setdefault(key, {})
    if value is None:
        tree.pop(last, None)
    else:
        tree[last] = value


def fill(tree, defaults):
    """Add the defaults that the tree lacks, at any depth."""
    for key, default in defaults.items():
        if tree.get(key) in (None, "", []):
            tree[key] = deepcopy(default)
        elif isinstance(default, dict):
            fill(tree[key], default)


def merge(tree, patch):
    """Apply a JSON merge patch (RFC 7396): objects merge, lists replace, null removes."""
    for key, value in patch.items():
        if value is None:
            tree.pop(key, None)
        elif isinstance(value, dict):
            tree[key] = merge(tree.get(key) or {}, value)
        else:
            tree[key] = deepcopy(value)
    return tree
