# yaml-language-server: $schema=schema.json
# Reserved GPUs for steady work, Spot GPUs for bursts, and two teams.
extends: _base.yaml
project: acme-research-prod
# state: {bucket: acme-tfstate}   # Set this before the first deploy: see docs/first-deploy.md.
labels: {env: prod}
cluster:
  release_channel: stable
  addons: {gcs_fuse: true}
encryption: {secrets: true, boot_disks: true}
reservations:
  l4: {zone: us-central1-c, machine_type: g2-standard-24, count: 4}
node_pools:
  system: {nodes: {min: 3, max: 6}}
  reserved: {reservation: l4}
  burst:
    machine_type: g2-standard-24
    capacity: spot
    nodes: {min: 0, max: 36}
    labels: {tier: low}
    taints: ["tier=low:NoSchedule"]
disks:
  artifacts: {zone: us-central1-c, size_gb: 200}
buckets:
  datasets: {versioning: true}
  scratch: {delete_after_days: 7}
workloads:
  team-a: {roles: [roles/logging.logWriter], buckets: {datasets: write, scratch: write}}
  team-b: {roles: [roles/logging.logWriter], buckets: {datasets: read, scratch: write}}
