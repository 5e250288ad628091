# yaml-language-server: $schema=schema.json
# Cheap and disposable: one zone, small machines, and a GPU only while a Pod asks for it.
extends: _base.yaml
project: acme-research-dev
location: us-central1-a
protect: false
labels: {env: dev}
node_pools:
  system: {machine_type: e2-standard-2, boot_disk: {size_gb: 50}}
  gpu: {machine_type: g2-standard-4, capacity: spot, nodes: {min: 0, max: 2}}
