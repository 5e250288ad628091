"""`gkestack check` of a plan or state."""

import pytest

from tests.adopt.inputs import cluster, plan, pool, resource, state

POOL = "google_container_node_pool.gpu"


def errors(findings):
    return [(one["rule"], one["at"]) for one in findings if one["severity"] == "error"]


def with_gpus(machine, zone):
    config = {"machine_type": machine, "guest_accelerator": [{"type": "nvidia-l4", "count": 1}]}
    east = {"location": "us-east4"}
    return (
        cluster(**east, node_locations=[], subnetwork=None),
        pool(**east),
        pool("gpu", config, **east, node_locations=zone),
    )


@pytest.mark.parametrize("shape", [plan, state])
def test_a_finding_stands_at_its_resource(commands, shape):
    findings = commands.check(shape(*with_gpus("g2-standard-8", ["us-east4-b"])))
    assert errors(findings) == [("gpu-not-in-zone", POOL)]
    assert errors(commands.check(shape(*with_gpus("g2-standard-8", ["us-east4-a"])))) == []
    done = commands.run("check", shape(*with_gpus("e2-standard-8", ["us-east4-a"])))
    assert done.exit_code == 1
    assert f": {POOL}: node pool" in done.stdout


def test_a_planned_pool_without_zones_gets_all_of_the_clusters(commands):
    assert errors(commands.check(plan(*with_gpus("g2-standard-8", None)))) == [("gpu-not-in-zone", POOL)]


def test_a_range_is_reported_at_its_subnet(commands):
    ranges = [{"range_name": "pods", "ip_cidr_range": "10.0.0.0/14"}]
    subnet = resource("compute_subnetwork", "s", name="default", ip_cidr_range="10.0.0.0/20", secondary_ip_range=ranges)
    document = plan(cluster(ip_allocation_policy=[{"cluster_secondary_range_name": "pods"}]), pool(), subnet)
    assert [at for _, at in errors(commands.check(document))] == ["google_compute_subnetwork.s"]


@pytest.mark.parametrize(
    ("written", "warned"), [({"service_account": {"references": ["x.y.email"]}}, False), ({}, True)]
)
def test_what_a_plan_does_not_know_yet_passes(commands, written, warned):
    document = plan(
        cluster("a"),
        cluster("b", enable_autopilot=True, cluster_autoscaling=[{"auto_provisioning_defaults": [{}]}]),
        pool("gpu", {"service_account": None}, of=None),
        unknown={POOL: {"cluster": True, "node_config": [{"service_account": True}]}},
        expressions={POOL: {"cluster": {"references": ["google_container_cluster.a"]}, "node_config": [written]}},
    )
    findings = commands.check(document)
    assert errors(findings) == []
    assert (("default-node-account", POOL) in [(one["rule"], one["at"]) for one in findings]) == warned


@pytest.mark.parametrize("content", [b'{"format_version": "1', {"serial": 1}, state()])
def test_an_input_that_cannot_be_checked_is_a_finding(commands, content):
    (finding,) = commands.check(content)
    assert (finding["rule"], finding["severity"], finding["file"]) == ("unreadable-file", "error", "input.json")
    assert "terraform show -json" in finding["message"]
