"""gkestack's constructs. Import this before `cdktf`, and the providers load several times faster."""

from gkestack.collector import collector_paused

with collector_paused(for_good=True):
    from constructs_lib.budget import Budget
    from constructs_lib.cluster import Cluster
    from constructs_lib.iam import NodeAccount
    from constructs_lib.kms import Key, KeyRing
    from constructs_lib.network import Network
    from constructs_lib.node_pool import NodePool
    from constructs_lib.platform import Platform
    from constructs_lib.providers import pin_providers, store_state
    from constructs_lib.reservation import Reservation
    from constructs_lib.site import Site
    from constructs_lib.storage import Backup, Bucket, Disk, Filestore, Repository
    from constructs_lib.synthesis import synthesis
    from constructs_lib.workload import Workload

__all__ = [
    "Backup",
    "Bucket",
    "Budget",
    "Cluster",
    "Disk",
    "Filestore",
    "Key",
    "KeyRing",
    "Network",
    "NodeAccount",
    "NodePool",
    "Platform",
    "Repository",
    "Reservation",
    "Site",
    "Workload",
    "pin_providers",
    "store_state",
    "synthesis",
]
