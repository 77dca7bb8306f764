resource "vault_mount" "team" {
  path    = "team"
  type    = "kv"
  options = { version = "2" }
}

resource "vault_mount" "old" {
  path    = "old"
  type    = "kv"
  options = { version = "1" }
}

resource "vault_generic_secret" "db" {
  path      = "${vault_mount.team.path}/db"
  data_json = jsonencode({ password = "s3cr3t-db-7f1c" })

  lifecycle {
    ignore_changes = [data_json]
  }
}

resource "vault_kv_secret" "api" {
  path      = "${vault_mount.old.path}/api"
  data_json = jsonencode({ password = "s3cr3t-api-52be" })
}
