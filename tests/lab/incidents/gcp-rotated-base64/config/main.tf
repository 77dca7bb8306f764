resource "google_secret_manager_secret" "db" {
  secret_id = "db-password"

  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "db" {
  secret                = google_secret_manager_secret.db.id
  secret_data           = base64encode("s3cr3t-db-7f1c")
  is_secret_data_base64 = true

  lifecycle {
    ignore_changes = [secret_data]
  }
}
