"""Namespaces, and the service accounts that act as Google service accounts."""

from gkestack.manifests.objects import Object, kubernetes_object
from gkestack.resolve import Resolved

_BUILT_IN_NAMESPACES = {"default", "kube-system", "kube-public", "kube-node-lease"}


def identities(env: Resolved) -> list[Object]:
    namespaces = {workload.namespace for workload in env.kubernetes_workloads.values()} - _BUILT_IN_NAMESPACES
    objects = [kubernetes_object("v1", "Namespace", name) for name in sorted(namespaces)]
    # The accounts of a domain-scoped project, example.com:research, are at research.example.com.
    domain = ".".join(reversed(env.project.split(":")))
    for _, workload in sorted(env.kubernetes_workloads.items()):
        account = kubernetes_object("v1", "ServiceAccount", workload.kubernetes_account, namespace=workload.namespace)
        email = f"{workload.name}@{domain}.iam.gserviceaccount.com"
        account["metadata"]["annotations"] = {"iam.gke.io/gcp-service-account": email}
        objects.append(account)
    return objects
