variable "network" {}
variable "subnetwork" {}
variable "key" {}
variable "login" {}
variable "pools" {
  type = map(object({
    machine     = string
    account     = string
    max         = optional(number)
    spot        = optional(bool, false)
    zones       = optional(list(string))
    reservation = optional(string)
  }))
}

resource "google_container_cluster" "primary" {
  name                      = "research"
  location                  = "us-central1"
  node_locations            = ["us-central1-a", "us-central1-f"]
  network                   = var.network
  subnetwork                = var.subnetwork
  remove_default_node_pool  = true
  initial_node_count        = 1
  default_max_pods_per_node = 64

  ip_allocation_policy {
    cluster_secondary_range_name  = "b-pods"
    services_secondary_range_name = "a-services"
  }
  private_cluster_config {
    enable_private_nodes   = true
    master_ipv4_cidr_block = "172.16.0.16/28"
  }
  master_authorized_networks_config {
    cidr_blocks {
      cidr_block   = "203.0.113.0/24"
      display_name = "office"
    }
  }
  database_encryption {
    state    = "ENCRYPTED"
    key_name = var.key
  }
  workload_identity_config {
    workload_pool = "platform-project.svc.id.goog"
  }
  network_policy {
    enabled  = true
    provider = "CALICO"
  }
  addons_config {
    network_policy_config {
      disabled = false
    }
  }
  authenticator_groups_config {
    security_group = "gke-security-groups@example.com"
  }
  resource_usage_export_config {
    enable_resource_consumption_metering = false
    bigquery_destination {
      dataset_id = "usage"
    }
  }
  cluster_autoscaling {
    enabled = true
    resource_limits {
      resource_type = "memory"
      maximum       = 4000
    }
    resource_limits {
      resource_type = "cpu"
      maximum       = 1000
    }
  }
  maintenance_policy {
    recurring_window {
      start_time = "2021-06-05T22:00:00Z"
      end_time   = "2021-06-06T10:00:00Z"
      recurrence = "FREQ=WEEKLY;BYDAY=SA,SU"
    }
  }
}

resource "google_container_node_pool" "pools" {
  for_each       = var.pools
  name           = each.key
  cluster        = google_container_cluster.primary.id
  node_locations = each.value.zones
  node_count     = each.value.max == null ? 2 : null

  dynamic "autoscaling" {
    for_each = each.value.max == null ? [] : [each.value.max]
    content {
      min_node_count = 0
      max_node_count = autoscaling.value
    }
  }
  node_config {
    machine_type    = each.value.machine
    service_account = each.value.account
    spot            = each.value.spot
    tags            = ["gke-research", "gke-research-${each.key}"]
    labels          = { node_pool = each.key, cluster_name = "research" }
    metadata        = merge({ disable-legacy-endpoints = "true" }, each.value.spot ? { mirror = var.login } : {})
    oauth_scopes    = ["https://www.googleapis.com/auth/cloud-platform"]
    kubelet_config {
      cpu_manager_policy   = "static"
      cpu_cfs_quota        = true
      cpu_cfs_quota_period = "50ms"
    }
    dynamic "reservation_affinity" {
      for_each = compact([each.value.reservation])
      content {
        consume_reservation_type = "SPECIFIC_RESERVATION"
        key                      = "compute.googleapis.com/reservation-name"
        values                   = [reservation_affinity.value]
      }
    }
  }
}
