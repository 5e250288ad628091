"""The files that hold the objects."""

import re

import yaml

from gkestack.manifests.compute_classes import compute_classes
from gkestack.manifests.identities import identities
from gkestack.manifests.kueue import kueue
from gkestack.manifests.networks import networks
from gkestack.manifests.objects import Object
from gkestack.resolve import Resolved
from gkestack.tokens import MARKER

# kubectl applies a folder in the order of its names: namespaces must come before the queues in them.
_FILES = {
    "10-workloads.yaml": identities,
    "20-networks.yaml": networks,
    "30-compute-classes.yaml": compute_classes,
    "40-kueue.yaml": kueue,
}
_HEADER = "# Written by gkestack at each synth. Edit the environment, not this file.\n"


class _Dumper(yaml.CSafeDumper):
    """Also quotes what PyYAML reads as text and kubectl does not, such as the labels y and 1e3."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"[yYnN]$"), list("yYnN"))
_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"(0[xob][\da-f_]+|[\d_]+(\.[\d_]*)?(e[-+]?[\d_]+)?)$", re.IGNORECASE),
    list("0123456789"),
)


def manifests(env: Resolved) -> dict[str, str]:
    """YAML text by file name. A file that would hold nothing is left out."""
    return {name: _text(objects) for name, make in _FILES.items() if (objects := make(env))}


def _text(objects: list[Object]) -> str:
    whole, header = [], _HEADER
    for one in objects:
        if MARKER in repr(one):
            header += f"# Left out: a {one['kind']} that holds a value which only Terraform knows.\n"
        else:
            whole.append(one)
    return header + yaml.dump_all(whole, Dumper=_Dumper, sort_keys=False)
