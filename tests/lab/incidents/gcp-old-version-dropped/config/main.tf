resource "google_secret_manager_secret" "db" {
  secret_id = "db-password"

  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "old" {
  secret      = google_secret_manager_secret.db.id
  secret_data = "s3cr3t-db-7f1c"

  lifecycle {
    ignore_changes = [secret_data]
  }
}

resource "google_secret_manager_secret_version" "db" {
  secret      = google_secret_manager_secret.db.id
  secret_data = "s3cr3t-db-rotated-a94e"
  depends_on  = [google_secret_manager_secret_version.old]
}
