"""The classes of the resources that constructs expose. Import this under TYPE_CHECKING only: it loads them all."""

from cdktf_cdktf_provider_google.artifact_registry_repository import ArtifactRegistryRepository
from cdktf_cdktf_provider_google.billing_budget import BillingBudget
from cdktf_cdktf_provider_google.compute_disk import ComputeDisk
from cdktf_cdktf_provider_google.compute_network import ComputeNetwork
from cdktf_cdktf_provider_google.compute_reservation import ComputeReservation
from cdktf_cdktf_provider_google.compute_subnetwork import ComputeSubnetwork
from cdktf_cdktf_provider_google.container_cluster import ContainerCluster
from cdktf_cdktf_provider_google.container_node_pool import ContainerNodePool
from cdktf_cdktf_provider_google.filestore_instance import FilestoreInstance
from cdktf_cdktf_provider_google.gke_backup_backup_plan import GkeBackupBackupPlan
from cdktf_cdktf_provider_google.kms_crypto_key import KmsCryptoKey
from cdktf_cdktf_provider_google.kms_key_ring import KmsKeyRing
from cdktf_cdktf_provider_google.service_account import ServiceAccount
from cdktf_cdktf_provider_google.storage_bucket import StorageBucket
from cdktf_cdktf_provider_google_beta.google_container_node_pool import GoogleContainerNodePool

__all__ = [
    "ArtifactRegistryRepository",
    "BillingBudget",
    "ComputeDisk",
    "ComputeNetwork",
    "ComputeReservation",
    "ComputeSubnetwork",
    "ContainerCluster",
    "ContainerNodePool",
    "FilestoreInstance",
    "GkeBackupBackupPlan",
    "GoogleContainerNodePool",
    "KmsCryptoKey",
    "KmsKeyRing",
    "ServiceAccount",
    "StorageBucket",
]
