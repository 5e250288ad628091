# yaml-language-server: $schema=../environments/schema.json
# JupyterHub with Dask Gateway: core, notebook and worker pools, upgraded when the operator chooses.
project: demo-project-1234
location: us-central1
cluster:
  name: hub-cluster
  zones: [us-central1-b]              # a regional control plane, with nodes beside the home directories
  autoscaling_profile: optimize-utilization
  managed_prometheus: false
  addons: {http_load_balancing: false, horizontal_pod_autoscaling: false}
  maintenance: {hold_upgrades: true}
  latest_versions: ["1.34", "1.35"]   # an output that lists what you can upgrade to
node_pools:
  core-pool:
    purpose: core
    machine_type: n2-highmem-4
    boot_disk: {size_gb: 30}
    nodes: {min: 1, max: 5}
  nb-user:
    purpose: notebook
    machine_type: n2-highmem-4
    nodes: {min: 0, max: 100}
  nb-gpu-t4:
    purpose: notebook
    machine_type: n1-standard-8
    gpu: nvidia-tesla-t4
    nodes: {min: 0, max: 20}
  dask-worker:
    purpose: worker
    machine_type: n2-highmem-16
    capacity: spot
    nodes: {min: 0, max: 100}
filestores:
  homes: {zone: us-central1-b, share: homes}
buckets:
  scratch: {delete_after_days: 7, usage_logs: usage}
  usage: {delete_after_days: 30}
repositories:
  images: {}
workloads:
  hub: {kubernetes_account: user-sa, buckets: {scratch: write}, requester_pays: true}
budget:
  billing_account: 012345-6789AB-CDEF01
  alert_percents: [120]               # of last month's spend
  emails: [platform@example.com]
