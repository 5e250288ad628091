"""Facts about Google Cloud's zones and hardware. CREDITS.md gives their sources."""

from gkestack.catalog.catalog import Catalog, load_catalog, region_of
from gkestack.catalog.hardware import LOCAL_SSD_GB, Family, GpuModel, Machine, TpuModel, Zone

__all__ = ["LOCAL_SSD_GB", "Catalog", "Family", "GpuModel", "Machine", "TpuModel", "Zone", "load_catalog", "region_of"]
