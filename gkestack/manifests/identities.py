"""Namespaces, and the service accounts that act as Google service accounts."""

from gkestack.manifests.objects import Object, kubernetes_object
from gkestack.resolve import Resolved


def identities(env: Resolved) -> list[Object]:
    namespaces = sorted({workload.namespace for workload in env.workloads.values()})
    objects = [kubernetes_object("v1", "Namespace", name) for name in namespaces]
    for _, workload in sorted(env.workloads.items()):
        account = kubernetes_object("v1", "ServiceAccount", workload.kubernetes_account, namespace=workload.namespace)
        email = f"{workload.name}@{env.project}.iam.gserviceaccount.com"
        account["metadata"]["annotations"] = {"iam.gke.io/gcp-service-account": email}
        objects.append(account)
    return objects
