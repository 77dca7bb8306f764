resource "google_secret_manager_secret" "db" {
  secret_id = "db-password"

  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "db" {
  secret                 = google_secret_manager_secret.db.id
  secret_data_wo         = "s3cr3t-db-7f1c"
  secret_data_wo_version = 1
  deletion_policy        = "DELETE"
}
