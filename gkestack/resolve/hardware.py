"""What a node or a reserved machine is made of."""

import math
from dataclasses import dataclass

from gkestack import spec
from gkestack.catalog import Catalog, Family, GpuModel, Machine, TpuModel

DEFAULT_GPU_CLIENTS = 2


@dataclass(frozen=True)
class Hardware:
    machine_type: str
    machine: Machine | None
    """None when the catalogue lacks the type, or it is a token."""
    family: Family | None
    gpu: spec.Gpu | None
    """With type, count and clients filled in. The type is empty only when it cannot be known, which a check reports."""
    gpu_model: GpuModel | None
    tpu: TpuModel | None
    local_ssds: int
    min_cpu_platform: str | None

    @property
    def gpu_count(self) -> int:
        return (self.gpu.count or 0) if self.gpu else 0

    @property
    def zones(self) -> frozenset[str] | None:
        """The zones that offer it, or None when that is unknown."""
        if self.machine is None or not self.machine.zones:
            return None
        if self.gpu_model and self.gpu_model.attached:
            return self.machine.zones & self.gpu_model.zones
        return self.machine.zones


def resolve_hardware(
    catalog: Catalog, machine_type: str, gpu: spec.Gpu | None, local_ssds: int | None, min_cpu_platform: str | None
) -> Hardware:
    machine = catalog.machine(machine_type)
    tpu = catalog.tpus.get(machine_type)
    if machine and machine.accelerator and not tpu:
        # GKE counts a fraction of a GPU as one.
        gpu = _filled(gpu or spec.Gpu(), machine.accelerator, math.ceil(machine.accelerator_count))
    elif gpu:
        gpu = None if gpu.count == 0 else _filled(gpu, "", 1)
    if local_ssds is None:
        local_ssds = machine.local_ssds if machine else 0
    model = catalog.gpu(gpu.type) if gpu else None
    return Hardware(machine_type, machine, catalog.family(machine_type), gpu, model, tpu, local_ssds, min_cpu_platform)


def _filled(gpu: spec.Gpu, kind: str, count: int) -> spec.Gpu:
    clients = DEFAULT_GPU_CLIENTS if gpu.sharing and gpu.clients is None else gpu.clients
    count = count if gpu.count is None else gpu.count
    return gpu.model_copy(update={"type": gpu.type or kind, "count": count, "clients": clients})
