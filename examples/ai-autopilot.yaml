# yaml-language-server: $schema=../environments/schema.json
# Training and serving on a private Autopilot cluster. Pods ask for GPUs and TPUs, and GKE makes the nodes.
project: demo-project-1234
location: us-central1
labels: {created-by: ai-on-gke}
network:
  nodes: 10.100.0.0/16
  private_service_access: {keep: true}
cluster:
  name: ml-autopilot
  mode: autopilot
  private_endpoint: true              # CI still gets in, through the DNS endpoint
  authorized_networks: [10.100.0.0/16]
  maintenance: {start: "05:00"}
  addons: {ray: true}
  fleet: true
