# yaml-language-server: $schema=../environments/schema.json
# Batch on GPUs: Kueue fills the reservation first, then on-demand and Spot nodes, for four teams.
project: demo-project-1234
location: us-central1
cluster:
  name: batch-dev                     # add `existing: true` for a cluster that is managed elsewhere
reservations:
  l4: {name: machine-reservation, zone: us-central1-c, machine_type: g2-standard-24, count: 4}
node_pools:
  system: {machine_type: e2-standard-4, nodes: {min: 1, max: 3}}
  reserved-np:
    reservation: l4
    labels: {resource-type: reservation}
    taints: ["reserved=true:NoSchedule"]
  ondemand-np:
    machine_type: g2-standard-24
    nodes: {min: 0, max: 24}
    labels: {resource-type: ondemand}
    taints: ["ondemand=true:NoSchedule"]
  spot-np:
    machine_type: g2-standard-24
    capacity: spot
    nodes: {min: 0, max: 36}
    labels: {resource-type: spot}
    taints: ["spot=true:NoSchedule"]
buckets:
  team-a: {}
  team-b: {}
  team-c: {}
  team-d: {}
workloads:
  team-a: {roles: &telemetry [roles/logging.logWriter, roles/monitoring.metricWriter], buckets: {team-a: write}}
  team-b: {roles: *telemetry, buckets: {team-b: write}}
  team-c: {roles: *telemetry, buckets: {team-c: write}}
  team-d: {roles: *telemetry, buckets: {team-d: write}}
kueue: true
