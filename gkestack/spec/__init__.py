"""The one model of an environment. A YAML file and a Python caller build these same objects."""

from gkestack.spec.cluster import Addons, AutoProvisioning, Cluster, Exclusion, Fleet, Limit, Maintenance
from gkestack.spec.environment import Budget, Environment, Providers, State, Waiver
from gkestack.spec.kueue import Kueue
from gkestack.spec.network import Nat, Network, PrivateServiceAccess, Router, Subnet
from gkestack.spec.node_pool import BootDisk, Gpu, Kubelet, NodePool, Nodes, Reservation, Taint, Upgrade
from gkestack.spec.security import Encryption, Key, KeyRing, NodeAccount, Workload
from gkestack.spec.storage import Backup, Bucket, Disk, Filestore, Repository, Snapshots

__all__ = [
    "Addons",
    "AutoProvisioning",
    "Backup",
    "BootDisk",
    "Bucket",
    "Budget",
    "Cluster",
    "Disk",
    "Encryption",
    "Environment",
    "Exclusion",
    "Filestore",
    "Fleet",
    "Gpu",
    "Key",
    "KeyRing",
    "Kubelet",
    "Kueue",
    "Limit",
    "Maintenance",
    "Nat",
    "Network",
    "NodeAccount",
    "NodePool",
    "Nodes",
    "PrivateServiceAccess",
    "Providers",
    "Repository",
    "Reservation",
    "Router",
    "Snapshots",
    "State",
    "Subnet",
    "Taint",
    "Upgrade",
    "Waiver",
    "Workload",
]
