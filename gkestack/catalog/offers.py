"""Where hardware is offered, and at what price."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gkestack.catalog.catalog import Catalog, region_of
from gkestack.catalog.hardware import GpuModel, Machine
from gkestack.catalog.prices import load_prices
from gkestack.errors import UserError
from gkestack.findings import suggest

_DEFAULT_HOST = "n1-standard-4"


class Offer(NamedTuple):
    """One machine type in one region."""

    machine_type: str
    vcpus: float
    memory_gb: float | None
    accelerator: str | None
    accelerator_count: float
    region: str
    zones: list[str]
    sold_as: list[str]
    on_demand: float | None
    """By the hour. It is also the price of a reserved machine."""
    spot: float | None


def find_offers(catalog: Catalog, hardware: str = "", *, gpu: str = "", location: str = "") -> list[Offer]:
    hardware, gpu, location = hardware.lower(), gpu.lower(), location.lower()
    machines = _machines_named(catalog, hardware)
    accelerators = _accelerators_named(catalog, gpu or ("" if machines else hardware))
    if gpu and not accelerators:
        raise UserError(f'"{gpu}" is no GPU of the catalogue. {suggest(gpu, map(_short, catalog.gpus))}')
    if not machines and (gpu or not accelerators):
        known = [*catalog.machines, *catalog.families, *map(_short, catalog.gpus)]
        hint = suggest(hardware, known)
        hint = hint if hint.startswith("Did") else "Try a name such as g2-standard-24, n2, l4 or v6e."
        raise UserError(f'the catalogue of {catalog.date} has no machine type, GPU or TPU "{hardware}". {hint}')
    zones = _zones_named(catalog, location)
    if not accelerators:
        return [offer for machine in machines for offer in _offers(machine, None, zones)]
    chosen = machines if hardware else []
    bundled = [machine for machine in chosen or catalog.machines.values() if machine.accelerator in accelerators]
    found = [offer for machine in bundled for offer in _offers(machine, None, zones)]
    for model in catalog.gpus.values():
        if model.attached and model.name in accelerators and not model.retired:
            for host in chosen or _machines_named(catalog, _DEFAULT_HOST):
                found += _offers(host, model, zones) if _gpus_needed(host, model) else []
    return found


def _short(gpu: str) -> str:
    return gpu.removeprefix("nvidia-").removeprefix("tesla-")


def _machines_named(catalog: Catalog, word: str) -> list[Machine]:
    if exact := catalog.machine(word):
        return [exact]
    start = f"{word}-" if word else ""
    return [one for one in catalog.machines.values() if one.name.startswith(start) or one.family.name == word]


def _accelerators_named(catalog: Catalog, word: str) -> set[str]:
    if not word:
        return set()
    names = {name for name in catalog.gpus if f"-{word}-" in f"-{name}-" or word == "gpu"}
    tpus = catalog.tpus.values()
    return names | {tpu.accelerator for tpu in tpus if word in ("tpu", tpu.generation, tpu.accelerator)}


def _zones_named(catalog: Catalog, location: str) -> set[str]:
    if location in catalog.zones:
        return {location}
    start = f"{location}-" if location in catalog.regions else location
    if zones := {zone for zone in catalog.zones if zone.startswith(start)}:
        return zones
    raise UserError(f'"{location}" is no zone or region of the catalogue. {suggest(location, catalog.regions)}')


def _gpus_needed(machine: Machine, model: GpuModel) -> float | None:
    """The fewest GPUs with which the machine can run, if it takes them at all."""
    if machine.family.name not in model.families or machine.shared_core:
        return None
    for count in model.counts:
        vcpus, memory_gb = model.max_vcpus.get(str(count)), model.max_memory_gb.get(str(count))
        if machine.vcpus <= (vcpus or machine.vcpus) and machine.memory_gb <= (memory_gb or machine.memory_gb):
            return count
    return None


def _offers(machine: Machine, attached: GpuModel | None, zones: set[str]) -> Iterator[Offer]:
    if machine.status == "obsolete":
        return
    prices = load_prices()
    name, count = machine.accelerator, machine.accelerator_count
    if attached:
        name, count, zones = attached.name, _gpus_needed(machine, attached) or 1, zones & attached.zones
    sold_as = list(machine.only_provisioning) or ["on-demand", *([] if machine.family.no_spot else ["spot"])]

    def price(region: str, *, spot: bool) -> float | None:
        own = prices.machine(machine, region, spot=spot)
        each = prices.of("gpu", name, region, spot=spot) if attached else 0
        return None if own is None or each is None else round(own + each * count, 6)

    for region, own_zones in _by_region(machine.zones & zones).items():
        shape = machine.name, machine.vcpus, machine.memory_gb or None, name or None, count
        on_demand = price(region, spot=False) if {"on-demand", "reservation"}.intersection(sold_as) else None
        yield Offer(*shape, region, own_zones, sold_as, on_demand, price(region, spot=True))


def _by_region(zones: Iterable[str]) -> dict[str, list[str]]:
    regions: dict[str, list[str]] = {}
    for zone in sorted(zones):
        regions.setdefault(region_of(zone), []).append(zone)
    return regions
