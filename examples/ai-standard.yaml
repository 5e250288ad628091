# yaml-language-server: $schema=../environments/schema.json
# Training and serving on a private Standard cluster, with Ray and a fleet membership.
project: demo-project-1234
location: us-central1
labels: {created-by: ai-on-gke}
network:
  nodes: 10.100.0.0/16
  private_service_access: {keep: true}
cluster:
  name: ml-cluster
  private_endpoint: true              # CI still gets in, through the DNS endpoint
  authorized_networks: [10.100.0.0/16]
  maintenance: {start: "05:00"}
  addons: {gcs_fuse: true, ray: true}
  fleet: true
node_pool_defaults:
  labels: {created-by: ai-on-gke}
node_pools:
  cpu-pool:
    machine_type: n1-standard-16
    boot_disk: {type: pd-standard}
    nodes: {min: 3, max: 9}
  gpu-pool-l4:
    machine_type: g2-standard-24      # two L4s, in the zones that have them
    nodes: {min: 3, max: 9}           # min: 0 costs nothing while idle
  tpu-pool:
    machine_type: ct5lp-hightpu-4t
    tpu_topology: 2x4                 # a slice of two nodes, which comes and goes as a whole
    nodes: {min: 0, max: 2}
