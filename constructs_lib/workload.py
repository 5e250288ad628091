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
        super().__init__(site, ("workloads", key), settings)
        workload = self._env.workloads[key]
        kubernetes = f"{workload.namespace}/{workload.kubernetes_account}"
        account = self._add_account(workload, f"Workload {kubernetes if workload.kubernetes else key}")
        if workload.kubernetes:
            self._admit(account.name, kubernetes, "kubernetes")
        for further in dict.fromkeys(workload.further_kubernetes_accounts):
            if further != kubernetes:
                self._admit(account.name, further, f"kubernetes:{further}")
        for role in dict.fromkeys([*workload.roles, *([REQUESTER_PAYS_ROLE] if workload.requester_pays else [])]):
            self.grant_role(role)
        for name, access in workload.buckets.items():
            bucket = site.part(Bucket, "buckets", name)
            assert bucket, "a check refuses a bucket that has not been declared"
            bucket.grant(access, self)
        for name, roles in workload.bucket_roles.items():
            for role in dict.fromkeys(roles):
                self._grant_on_bucket(name, role)
        site.output(f"workload_account_{key}", self.email, "A workload's service account.")

    def _admit(self, account: str, kubernetes: str, who: str) -> None:
        attributes = {
            "service_account_id": account,
            "role": "roles/iam.workloadIdentityUser",
            "member": f"serviceAccount:{self._env.identity_pool}[{kubernetes}]",
        }
        # The project's identity pool comes into being with its first cluster.
        cluster = self._site.part(Cluster, "cluster")
        self._grant("google_service_account", self.who, who, attributes, after=[cluster.resource if cluster else None])

    def _grant_on_bucket(self, name: str, role: str) -> None:
        if bucket := self._site.part(Bucket, "buckets", name):
            bucket.grant_role(role, self)
        else:
            attributes = {"bucket": name, "role": role, "member": self.member}
            self._grant("google_storage_bucket", name, self.who, attributes)
