variable "password" {}
resource "random_id" "suffix" { byte_length = 2 }
resource "vault_kv_secret" "service" {
  path      = "kv/service-${random_id.suffix.hex}"
  data_json = jsonencode({ password = var.password })
}
