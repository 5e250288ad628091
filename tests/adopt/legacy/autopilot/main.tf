# Autopilot in a service project, on a Shared VPC that is looked up.
data "google_compute_subnetwork" "shared" {
  project = "host-project"
  region  = "europe-west4"
  name    = "shared"
}

resource "google_container_cluster" "serving" {
  project          = "service-project"
  location         = "europe-west4"
  name             = "serving"
  enable_autopilot = true
  network          = data.google_compute_subnetwork.shared.network
  subnetwork       = data.google_compute_subnetwork.shared.self_link

  ip_allocation_policy {
    cluster_secondary_range_name = "pods"
  }
  private_cluster_config {
    enable_private_nodes = true
  }
  master_authorized_networks_config {}
  binary_authorization {
    evaluation_mode = "PROJECT_SINGLETON_POLICY_ENFORCE"
  }
  maintenance_policy {
    daily_maintenance_window {
      start_time = "03:00"
    }
  }
}
