# One file from years ago: a zonal, routes-based cluster on the default network, with inline pools.
provider "google" {
  project        = "old-lab-project"
  zone           = "us-central1-a"
  default_labels = { owner = "lab" }
}

resource "google_container_cluster" "lab" {
  name               = "lab"
  description        = "Costs $${LOTS}: 100%%{sure} # really"
  networking_mode    = "ROUTES"
  cluster_ipv4_cidr  = "10.48.0.0/14"
  min_master_version = "1.30"
  enable_legacy_abac = true
  resource_labels    = { gdpr = "no", agent = "007" }

  release_channel {
    channel = "UNSPECIFIED"
  }
  maintenance_policy {
    recurring_window {
      start_time = "2019-01-01T02:00:00Z"
      end_time   = "2019-01-01T08:00:00Z"
      recurrence = "FREQ=MONTHLY;BYSETPOS=1;BYDAY=SA,SU"
    }
  }

  node_pool {
    name       = "default-pool"
    node_count = 2
    node_config {
      machine_type = "n1-standard-2"
      disk_type    = "pd-standard"
      labels       = { release = "1.30", enabled = "true" }
      metadata     = { disable-legacy-endpoints = "true", motd = "home is $${HOME}" }
    }
    management {
      auto_upgrade = false
    }
  }
  node_pool {
    name = "gpu"
    autoscaling {
      max_node_count = 4
    }
    node_config {
      machine_type    = "n1-standard-8"
      preemptible     = true
      local_ssd_count = 1
      oauth_scopes    = ["https://www.googleapis.com/auth/devstorage.read_only"]
      guest_accelerator {
        type  = "nvidia-tesla-t4"
        count = 2
      }
      taint {
        key    = "team"
        value  = "vision"
        effect = "NO_EXECUTE"
      }
      advanced_machine_features {
        threads_per_core = 0
      }
    }
    queued_provisioning {
      enabled = false
    }
  }
}
