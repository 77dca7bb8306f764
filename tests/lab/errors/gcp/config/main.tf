resource "google_secret_manager_secret" "live" {
  secret_id = "live"
  replication {
    auto {}
  }
}

resource "google_kms_key_ring" "live" {
  name     = "live"
  location = "global"
}

resource "google_kms_crypto_key" "live" {
  name     = "live"
  key_ring = google_kms_key_ring.live.id
}
