resource "vault_mount" "live" {
  path = "live"
  type = "kv-v2"
}

resource "vault_auth_backend" "live" {
  type = "approle"
}
