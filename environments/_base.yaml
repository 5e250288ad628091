# yaml-language-server: $schema=schema.json
# Shared by every environment. A file whose name starts with _ is no stack.
location: us-central1
labels: {team: research}
cluster:
  release_channel: regular
  maintenance: {days: [sat, sun], start: "02:00", hours: 8}
node_pools:
  system: {machine_type: e2-standard-4, nodes: {min: 1, max: 3}}
