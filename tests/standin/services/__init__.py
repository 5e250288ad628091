"""Each service's collections, by their names in its discovery document. "*" stands for all the others."""

from . import compute, gke_clusters, gke_pools, iam, kms, managed, networking, projects, storage

SERVICES = {
    "artifactregistry": {"repositories": managed.Repositories},
    "billingbudgets": {"budgets": managed.Budgets},
    "cloudbilling": {"projects": projects.Projects},
    "cloudkms": {"keyRings": kms.NeverFreed, "cryptoKeys": kms.CryptoKeys, "cryptoKeyVersions": kms.Versions},
    "cloudresourcemanager": {"projects": projects.Projects},
    "compute": {
        "*": compute.ComputeCollection,
        "disks": compute.Disks,
        "firewalls": networking.Firewalls,
        "globalAddresses": networking.GlobalAddresses,
        "networks": networking.Networks,
        "projects": compute.Projects,
        "reservations": compute.Reservations,
        "resourcePolicies": compute.ResourcePolicies,
        "routers": networking.Routers,
        "subnetworks": networking.Subnetworks,
    },
    "container": {
        "clusters": gke_clusters.Clusters,
        "locations": gke_clusters.Locations,
        "nodePools": gke_pools.NodePools,
    },
    "file": {"instances": managed.Filestores},
    "gkebackup": {"backupPlans": managed.BackupPlans},
    "gkehub": {"memberships": managed.Memberships},
    "iam": {
        "providers": iam.SoftDeleted,
        "roles": iam.Roles,
        "serviceAccounts": iam.ServiceAccounts,
        "workloadIdentityPools": iam.IdentityPools,
    },
    "monitoring": {"notificationChannels": managed.NotificationChannels},
    "servicenetworking": {"connections": networking.Connections},
    "serviceusage": {"services": projects.Services},
    "storage": {"buckets": storage.Buckets, "objects": storage.Objects, "serviceAccount": storage.ServiceAccount},
}
