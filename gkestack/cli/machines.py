"""`gkestack machines`."""

from typing import Annotated

import typer

from gkestack.catalog import load_catalog
from gkestack.catalog.offers import Offer, find_offers
from gkestack.catalog.prices import load_prices
from gkestack.cli.options import Format, FormatOption, print_json
from gkestack.cost.table import table
from gkestack.findings import listed
from gkestack.loading import FOLDER

_HARDWARE = "A machine type, the start of one, a GPU or a TPU: g2-standard-24, n2, l4, v6e. Default: all."
_HEADINGS = ("machine type", "vCPUs", "GB", "accelerators", "on-demand", "Spot", "zones")


def command(
    hardware: Annotated[str, typer.Argument(help=_HARDWARE, show_default=False)] = "",
    gpu: Annotated[str, typer.Option(help="Only this GPU, such as l4 or nvidia-tesla-t4.")] = "",
    location: Annotated[
        str, typer.Option("--location", "--region", "--zone", help="A zone, a region, or the start of one: europe.")
    ] = "",
    cheapest_spot: Annotated[
        bool, typer.Option("--spot", help="Sort by the Spot price, not the on-demand one.")
    ] = False,
    output: FormatOption = Format.TEXT,
) -> None:
    """Where hardware is offered, and its hourly list price, cheapest first."""
    catalog, prices = load_catalog(FOLDER), load_prices()
    offers = find_offers(catalog, hardware, gpu=gpu, location=location)
    offers.sort(key=lambda offer: (offer.spot if cheapest_spot else offer.on_demand) or float("inf"))
    if output is Format.JSON:
        dates = {"prices_date": prices.date, "accelerator_prices_date": prices.accelerator_date}
        rows = [offer._asdict() for offer in offers]
        print_json({"catalog_date": catalog.date, **dates, "unit": "USD an hour", "machines": rows})
    elif offers:
        print("\n".join(table([_HEADINGS, *map(_row, offers)], right=(1, 2, 4, 5))))
        print(
            f"USD an hour without a boot disk, as of {prices.date} (attached GPUs and TPUs: "
            f"{prices.accelerator_date}). Zones as of {catalog.date}; they say nothing of quota or stock."
        )
    else:
        where = "there. Leave the location out to see where it does" if location else "in any zone"
        print(f"The catalogue of {catalog.date} offers none {where}.")


def _row(offer: Offer) -> tuple[str, ...]:
    def price(usd: float | None, *, sold: bool) -> str:
        if not sold:
            return "not sold"
        return "unknown" if usd is None else f"${usd:.4f}"

    return (
        offer.machine_type + ("" if "on-demand" in offer.sold_as else f" ({listed(offer.sold_as, 'or')} only)"),
        f"{offer.vcpus:g}",
        f"{offer.memory_gb:g}" if offer.memory_gb else "unknown",
        f"{offer.accelerator_count:g} x {offer.accelerator}" if offer.accelerator else "",
        price(offer.on_demand, sold="on-demand" in offer.sold_as or "reservation" in offer.sold_as),
        price(offer.spot, sold="spot" in offer.sold_as),
        " ".join(offer.zones),
    )
