provider "vault" {
  address          = "http://127.0.0.1:3"
  token            = "not a real token"
  skip_child_token = true
}
resource "vault_mount" "own" {
  path = "own"
  type = "kv"
}
