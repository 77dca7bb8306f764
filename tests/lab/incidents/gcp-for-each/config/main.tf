resource "google_secret_manager_secret" "app" {
  for_each  = toset(["token", "db", "api"])
  secret_id = each.key

  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "token" {
  secret                 = google_secret_manager_secret.app["token"].id
  secret_data_wo         = "s3cr3t-token-7f1c"
  secret_data_wo_version = 1
}

resource "google_secret_manager_secret_version" "app" {
  for_each    = toset(["db", "api"])
  secret      = google_secret_manager_secret.app[each.key].id
  secret_data = "s3cr3t-${each.key}-7f1c"

  lifecycle {
    ignore_changes = [secret_data]
  }
}

resource "local_file" "app_env" {
  filename = "app.env"
  content  = <<-ENV
    TOKEN=${google_secret_manager_secret_version.token.name}
    DB=${google_secret_manager_secret_version.app["db"].name}
    API=${google_secret_manager_secret_version.app["api"].name}
  ENV
}

output "api" {
  value = google_secret_manager_secret_version.app["api"].name
}
