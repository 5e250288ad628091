"""Workload Identity for a namespace."""

from constructs_lib.cluster import Cluster
from constructs_lib.iam import Account
from constructs_lib.site import Site
from constructs_lib.storage import Bucket
from gkestack import spec

REQUESTER_PAYS_ROLE = "roles/serviceusage.serviceUsageConsumer"


class Workload(Account):
    """A Google service account with its roles, and the Kubernetes service account that may act as it."""

    def __init__(self, site: Site, key: str, settings: spec.Workload | None = None) -> None:
        super().__init__(site, ("workloads", key), settings or (None if key in site.env.workloads else spec.Workload()))
        workload = self._env.workloads[key]
        kubernetes = f"{workload.namespace}/{workload.kubernetes_account}"
        account = self._add_account(workload, f"Workload {kubernetes}")
        attributes = {
            "service_account_id": account.name,
            "role": "roles/iam.workloadIdentityUser",
            "member": f"serviceAccount:{self._env.identity_pool}[{kubernetes}]",
        }
        # The project's identity pool comes into being with its first cluster.
        cluster = site.part(Cluster, "cluster")
        self._grant(
            "google_service_account", self.who, "kubernetes", attributes, after=[cluster.resource if cluster else None]
        )
        for role in dict.fromkeys([*workload.roles, *([REQUESTER_PAYS_ROLE] if workload.requester_pays else [])]):
            self.grant_role(role)
        for name, access in workload.buckets.items():
            bucket = site.part(Bucket, "buckets", name)
            assert bucket, "a check refuses a bucket that has not been declared"
            bucket.grant(access, self)
        site.output(f"workload_account_{key}", self.email, "A workload's service account.")
