"""google_compute_reservation."""

from gkestack.catalog import LOCAL_SSD_GB
from gkestack.provider.attributes import Attributes
from gkestack.resolve import Reservation, Resolved


def reservation_attributes(env: Resolved, reservation: Reservation) -> Attributes:
    hardware = reservation.hardware
    gpus = [{"accelerator_type": hardware.gpu.type, "accelerator_count": hardware.gpu.count}] if hardware.gpu else None
    ssd = {"disk_size_gb": hardware.machine.local_ssd_gb if hardware.machine else LOCAL_SSD_GB, "interface": "NVME"}
    return {
        "name": reservation.name,
        "project": env.project,
        "zone": reservation.spec.zone,
        # The provider takes the platform's removal for no edit. That of the description replaces the reservation.
        "description": "With a minimum CPU platform" if hardware.min_cpu_platform else None,
        "specific_reservation_required": True,
        "specific_reservation": {
            "count": reservation.spec.count,
            "instance_properties": {
                "machine_type": hardware.machine_type,
                "min_cpu_platform": hardware.min_cpu_platform,
                "guest_accelerators": gpus,
                "local_ssds": [ssd] * hardware.local_ssds or None,
            },
        },
    }


def affinity_value(env: Resolved, reservation: Reservation) -> str:
    """How a pool names a reservation. GKE finds a shared one, or a block, only by its whole path."""
    given = reservation.spec
    if not (given.project or given.block):
        return reservation.name
    path = f"projects/{given.project or env.project}/reservations/{reservation.name}"
    return f"{path}/reservationBlocks/{given.block}" if given.block else path
