"""Projects and their enabled APIs."""

from tests.standin.cloud import CREATED, ApiError, project_of, short
from tests.standin.collection import Collection

from .networking import Networks

COMPUTE_API = "compute.googleapis.com"
NEEDS = {"container.googleapis.com": COMPUTE_API}


def enable(cloud, project, api):
    if not api.endswith(".googleapis.com"):
        raise ApiError(403, f"Not found or permission denied for service(s): {api}", "forbidden")
    if api in NEEDS:
        enable(cloud, project, NEEDS[api])
    network = f"projects/{project}/global/networks/default"
    if api == COMPUTE_API and api not in cloud.enabled[project] and network not in cloud.resources:
        Networks(cloud).add(network, {"autoCreateSubnetworks": True})
    cloud.number(project)
    cloud.enabled[project].add(api)


class Projects(Collection):
    def paying_project(self, call):
        return None

    def view(self, name):
        project = project_of(name)
        identity = {"projectId": project, "name": project, "projectNumber": self.cloud.number(project)}
        return identity | {"lifecycleState": "ACTIVE", "createTime": CREATED}

    def get_billing_info(self, call):
        return {"billingAccountName": "billingAccounts/000000-000000-000000", "billingEnabled": True}


class Services(Collection):
    def view(self, name):
        project, api = project_of(name), short(name)
        state = "ENABLED" if api in self.cloud.enabled[project] else "DISABLED"
        return {
            "name": f"projects/{self.cloud.number(project)}/services/{api}",
            "config": {"name": api},
            "state": state,
        }

    def list(self, call):
        apis = sorted(self.cloud.enabled[project_of(call.name)])
        return {"services": [self.view(f"{call.path}/{api}") for api in apis]}

    def enable(self, call):
        enable(self.cloud, project_of(call.name), short(call.name))
        return {}

    def batch_enable(self, call):
        if len(call.body["serviceIds"]) > 20:
            raise ApiError(400, "A single request can enable a maximum of 20 services at a time")
        for api in call.body["serviceIds"]:
            enable(self.cloud, project_of(call.name), api)
        return {}

    def disable(self, call):
        enabled, api = self.cloud.enabled[project_of(call.name)], short(call.name)
        dependents = {other for other in enabled if NEEDS.get(other) == api}
        if dependents and not call.body.get("disableDependentServices"):
            raise ApiError(400, f"The service {api} is depended on by {', '.join(dependents)}")
        enabled -= {api, *dependents}
        return {}
