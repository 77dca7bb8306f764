ephemeral "random_password" "written" { length = 20 }
variable "not_saved" {
  ephemeral = true
  default   = "overruled"
}
provider "vault" {
  alias            = "ephemeral"
  address          = "http://127.0.0.1:4"
  namespace        = var.not_saved
  token            = "not a real token"
  skip_child_token = true
}
resource "vault_kv_secret_v2" "write_only" {
  provider             = vault.ephemeral
  mount                = "secret"
  name                 = "write-only"
  data_json_wo         = jsonencode({ password = ephemeral.random_password.written.result })
  data_json_wo_version = 1
}
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}
