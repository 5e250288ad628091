"""Cases for the rules that look at adopted environments."""

from tests.checks.support import Case, cluster, pool

ADOPTED = "imports: {google_container_cluster.demo: demo-project/us-central1/demo}"
_HIDDEN = "hidden-by-override"
_OPEN = "master_authorized_networks_config"
_V100 = "machine_type: n1-standard-8, zones: [us-central1-a], gpu: {type: nvidia-tesla-v100, count: <2|1>}"

CASES = [
    Case("default-node-account", "node_account.email", f"node_account: {{<email: default|>}}, {ADOPTED}"),
    pool("default-node-account", "service_account", "<service_account: default|>", beside=ADOPTED),
    cluster("public-nodes", "private_nodes", "private_nodes: <false|true>", beside=ADOPTED),
    Case("public-nodes", "cluster.private_nodes", f"cluster: {{private_nodes: false}}<, {ADOPTED}|>"),
    cluster("control-plane-unrestricted", f"overrides.{_OPEN}", f"overrides: {{<{_OPEN}: null|>}}", beside=ADOPTED),
    cluster("no-workload-identity", "workload_identity", "workload_identity: <false|true>", beside=ADOPTED),
    pool(
        "node-metadata-exposed",
        "overrides",
        "overrides: {node_config: {workload_metadata_config: {mode: <GCE|GKE>_METADATA}}}",
        beside=ADOPTED,
    ),
    Case("secrets-unencrypted", "encryption.secrets", f"encryption: {{secrets: <false|true>}}, {ADOPTED}"),
    cluster("legacy-dataplane", "dataplane", "dataplane: <legacy|v2>", beside=ADOPTED),
    cluster(
        "legacy-authorization",
        "overrides.enable_legacy_abac",
        "overrides: {enable_legacy_abac: <true|false>}",
        beside=ADOPTED,
    ),
    pool("no-secure-boot", "secure_boot", "secure_boot: <false|true>", beside=ADOPTED),
    pool("preemptible-nodes", "capacity", "capacity: <preemptible|spot>", beside=ADOPTED),
    cluster(_HIDDEN, "dataplane", "overrides: {<datapath_provider: null|>}", beside=ADOPTED),
    cluster(_HIDDEN, "dns", "<dns: cloud-dns, |>overrides: {dns_config: null}", beside=ADOPTED),
    cluster(
        _HIDDEN,
        "authorized_networks",
        f"authorized_networks: [10.<1|0>.0.0/16], overrides: {{{_OPEN}: {{cidr_blocks: [cidr_block: 10.0.0.0/16]}}}}",
        beside=ADOPTED,
    ),
    pool(_HIDDEN, "nodes", "nodes: 3, overrides: {<node_count: null|>}", beside=ADOPTED),
    pool(_HIDDEN, "gvnic", "gvnic: <true|false>, overrides: {node_config: {gvnic: null}}", beside=ADOPTED),
    pool(
        _HIDDEN,
        "gpu",
        f"{_V100}, overrides: {{node_config: {{guest_accelerator: [{{type: nvidia-tesla-v100, count: 1}}]}}}}",
        beside=ADOPTED,
    ),
]
