# A platform in modules, with for_each, a key, a reservation, accounts, a disk and buckets.
provider "google" {
  project = local.project
  region  = "us-central1"
}

variable "registry_login" {
  default   = "hunter2-do-not-leak"
  sensitive = true
}

locals {
  project = "platform-project"
}

data "google_project" "this" {}

resource "google_compute_network" "vpc" {
  name                    = "research-vpc"
  description             = "Research"
  auto_create_subnetworks = false
  routing_mode            = "GLOBAL"
}

resource "google_compute_subnetwork" "nodes" {
  name          = "gke-nodes"
  network       = google_compute_network.vpc.self_link
  ip_cidr_range = "10.20.0.0/22"
  dynamic "secondary_ip_range" {
    for_each = { a-services = "10.21.0.0/20", b-pods = "10.32.0.0/14", c-spare = "10.40.0.0/16" }
    content {
      range_name    = secondary_ip_range.key
      ip_cidr_range = secondary_ip_range.value
    }
  }
}

resource "google_compute_router" "egress" {
  name    = "egress"
  network = google_compute_network.vpc.id
}

resource "google_compute_router_nat" "egress" {
  name                               = "egress-nat"
  router                             = google_compute_router.egress.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}

resource "google_compute_firewall" "ssh" {
  name          = "iap-ssh"
  network       = google_compute_network.vpc.name
  source_ranges = ["35.235.240.0/20"]
  allow {
    protocol = "tcp"
    ports    = ["22"]
  }
}

resource "google_kms_key_ring" "gke" {
  name     = "gke"
  location = "us-central1"
}

resource "google_kms_crypto_key" "etcd" {
  name            = "etcd"
  key_ring        = google_kms_key_ring.gke.id
  rotation_period = "100000s"
}

resource "google_kms_crypto_key_iam_binding" "etcd" {
  crypto_key_id = google_kms_crypto_key.etcd.id
  role          = "roles/cloudkms.cryptoKeyEncrypterDecrypter"
  members       = ["serviceAccount:service-${data.google_project.this.number}@container-engine-robot.iam.gserviceaccount.com"]
}

resource "google_service_account" "all" {
  for_each    = toset(["gke-nodes", "gpu-nodes", "pipelines"])
  account_id  = each.key
  description = each.key == "pipelines" ? "Runs pipelines" : null
}

resource "google_project_iam_binding" "logs" {
  project = local.project
  role    = "roles/logging.logWriter"
  members = [for account in google_service_account.all : account.member]
}

resource "google_service_account_iam_binding" "pipelines" {
  service_account_id = google_service_account.all["pipelines"].name
  role               = "roles/iam.workloadIdentityUser"
  members            = [for name in ["argo/runner", "ml/default"] : "serviceAccount:${local.project}.svc.id.goog[${name}]"]
  depends_on         = [module.gke]
}

resource "google_compute_reservation" "l4" {
  name                          = "l4"
  zone                          = "us-central1-a"
  specific_reservation_required = true
  specific_reservation {
    count = 2
    instance_properties {
      machine_type = "g2-standard-8"
      guest_accelerators {
        accelerator_type  = "nvidia-l4"
        accelerator_count = 1
      }
    }
  }
}

module "gke" {
  source     = "./gke"
  network    = google_compute_network.vpc.id
  subnetwork = google_compute_subnetwork.nodes.id
  key        = google_kms_crypto_key_iam_binding.etcd.crypto_key_id
  login      = var.registry_login
  pools = {
    general = { machine = "e2-standard-8", account = google_service_account.all["gke-nodes"].email, max = 3 }
    highmem = { machine = "n2-highmem-16", account = google_service_account.all["gke-nodes"].email, max = 8, spot = true }
    l4 = {
      machine     = "g2-standard-8"
      account     = google_service_account.all["gpu-nodes"].email
      zones       = ["us-central1-a"]
      reservation = google_compute_reservation.l4.name
    }
  }
}

resource "google_compute_disk" "homes" {
  name = "homes"
  zone = "us-central1-a"
  size = 500
}

resource "google_compute_resource_policy" "hourly" {
  name = "hourly"
  snapshot_schedule_policy {
    schedule {
      hourly_schedule {
        hours_in_cycle = 6
        start_time     = "01:00"
      }
    }
  }
}

resource "google_compute_disk_resource_policy_attachment" "homes" {
  name = google_compute_resource_policy.hourly.name
  disk = google_compute_disk.homes.name
  zone = "us-central1-a"
}

resource "google_storage_bucket" "results" {
  name     = "platform_results"
  location = "US"
  lifecycle_rule {
    action {
      type          = "SetStorageClass"
      storage_class = "COLDLINE"
    }
    condition {
      age = 90
    }
  }
}

resource "google_storage_bucket_iam_member" "results" {
  for_each = {
    "roles/storage.objectAdmin"  = "serviceAccount:pipelines@${local.project}.iam.gserviceaccount.com"
    "roles/storage.objectViewer" = "group:lab@example.com"
  }
  bucket     = google_storage_bucket.results.name
  role       = each.key
  member     = each.value
  depends_on = [google_service_account.all]
}
