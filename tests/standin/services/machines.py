"""What comes with a machine type, by rule. Kept apart from the catalogue, so that each checks the other."""

import re

# Prefix: the GPU, and local SSDs for each GPU. The first match counts.
GPU_MACHINES = {
    "a2-ultragpu": ("nvidia-a100-80gb", 1),
    "a2-": ("nvidia-tesla-a100", 0),
    "a3-megagpu": ("nvidia-h100-mega-80gb", 2),
    "a3-ultragpu": ("nvidia-h200-141gb", 4),
    "a3-": ("nvidia-h100-80gb", 2),
    "a4-": ("nvidia-b200", 4),
    "a4x-maxgpu": ("nvidia-gb300", 1),
    "a4x-": ("nvidia-gb200", 1),
    "g2-": ("nvidia-l4", 0),
    "g4-": ("nvidia-rtx-pro-6000", 0),
}
GPUS_BY_VCPUS = {"g2": {24: 2, 48: 4, 96: 8}, "g4": {96: 2, 192: 4, 384: 8}}
SSDS_BY_VCPUS = {
    "c3": {4: 1, 8: 2, 22: 4, 44: 8, 88: 16, 176: 32},
    "c3d": {8: 1, 16: 1, 30: 2, 60: 4, 90: 8, 180: 16, 360: 32},
    "c4": {4: 1, 8: 1, 16: 2, 24: 4, 32: 5, 48: 8, 96: 16, 144: 24, 192: 32, 288: 48},
    "c4a": {4: 1, 8: 2, 16: 4, 32: 6, 48: 10, 64: 14, 72: 16},
    "c4d": {8: 1, 16: 1, 32: 2, 48: 4, 64: 6, 96: 8, 192: 16, 384: 32},
    "h4d": {192: 10},
}
HYPERDISK_ONLY = ("a3-ultragpu", "a4", "c4", "ct6e", "g4", "h4d", "m4", "n4", "tpu7x")
ARM = ("a4x-", "c4a-", "n4a-", "t2a-")


def _family_and_size(machine):
    size = re.search(r"-(\d+)", machine)
    return machine.partition("-")[0], int(size[1]) if size else 0


def _gpu_row(machine):
    return next((row for prefix, row in GPU_MACHINES.items() if machine.startswith(prefix)), None)


def bundled_gpus(machine):
    """{type: count}, empty for most machines."""
    row = _gpu_row(machine)
    family, size = _family_and_size(machine)
    if row is None:
        return {}
    return {row[0]: GPUS_BY_VCPUS[family].get(size, 1) if family in GPUS_BY_VCPUS else size}


def bundled_ssds(machine):
    row = _gpu_row(machine)
    family, size = _family_and_size(machine)
    if machine.endswith("-lssd"):
        return SSDS_BY_VCPUS.get(family, {}).get(size, 0)
    return row[1] * size if row and not machine.endswith("-nolssd") else 0


def default_disk(machine):
    return "hyperdisk-balanced" if machine.startswith(HYPERDISK_ONLY) else "pd-balanced"
