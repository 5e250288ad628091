"""Everything of gkestack that needs neither CDKTF nor Node."""
