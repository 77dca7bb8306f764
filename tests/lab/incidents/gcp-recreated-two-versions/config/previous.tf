resource "google_secret_manager_secret_version" "previous" {
  secret      = google_secret_manager_secret.db.id
  secret_data = "s3cr3t-db-previous-08ac"
}
