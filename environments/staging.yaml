# yaml-language-server: $schema=schema.json
# Production's shape at a smaller size, without its reservation.
extends: _base.yaml
project: acme-research-staging
labels: {env: staging}
cluster:
  zones: [us-central1-a, us-central1-c]
  addons: {gcs_fuse: true}
encryption: {boot_disks: true}
node_pools:
  burst:
    machine_type: g2-standard-24
    capacity: spot
    nodes: {min: 0, max: 4}
    labels: {tier: low}
    taints: ["tier=low:NoSchedule"]
buckets:
  scratch: {delete_after_days: 7}
workloads:
  team-a: {roles: [roles/logging.logWriter], buckets: {scratch: write}}
