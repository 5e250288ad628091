"""Small inputs in the shape of `terraform show -json`."""

PROJECT = "demo-project"
NETWORK = f"projects/{PROJECT}/global/networks/default"


def resource(kind, label, mode="managed", sensitive=None, **values):
    address = f"{'data.' if mode == 'data' else ''}google_{kind}.{label}"
    values = {"project": PROJECT, "id": label} | values
    return {"address": address, "mode": mode, "type": f"google_{kind}", "values": values, "sensitive_values": sensitive}


def cluster(name="main", **values):
    usual = {
        "location": "us-central1",
        "network": NETWORK,
        "subnetwork": f"projects/{PROJECT}/regions/us-central1/subnetworks/default",
        "networking_mode": "VPC_NATIVE",
        "node_locations": ["us-central1-a", "us-central1-b"],
        "ip_allocation_policy": [{"stack_type": "IPV4"}],
        "remove_default_node_pool": True,
        "initial_node_count": 1,
    }
    return resource("container_cluster", name, **{"name": name} | usual | values)


def pool(name="main", config=None, of="main", **values):
    config = {"machine_type": "e2-standard-4", "service_account": "default"} | (config or {})
    usual = {"name": name, "cluster": of, "location": "us-central1", "node_count": 1, "node_config": [config]}
    return resource("container_node_pool", name, **usual | values)


def account(name):
    return resource("service_account", name, account_id=name, email=email(name))


def email(name):
    return f"{name}@{PROJECT}.iam.gserviceaccount.com"


def state(*resources):
    return {"format_version": "1.0", "values": {"root_module": {"child_modules": [{"resources": list(resources)}]}}}


def plan(*resources, unknown=None, expressions=None):
    """`unknown` and `expressions` are by address."""
    return {
        "format_version": "1.2",
        "planned_values": {
            "root_module": {"resources": [one | {"values": one["values"] | {"id": None}} for one in resources]}
        },
        "resource_changes": [
            {"address": at, "change": {"after_unknown": marks}} for at, marks in (unknown or {}).items()
        ],
        "configuration": {
            "root_module": {
                "resources": [{"address": at, "expressions": one} for at, one in (expressions or {}).items()]
            }
        },
    }
