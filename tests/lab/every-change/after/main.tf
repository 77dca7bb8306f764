variable "address" { default = "http://127.0.0.1:1" }
variable "team" { default = "overruled" }
variable "ratio" { type = number }
variable "shape" { type = object({ names = list(string), weights = map(number), pair = tuple([number, string]) }) }
variable "nothing" { default = null }

provider "vault" {
  address          = var.address
  token            = "not a real token"
  skip_child_token = true
}
provider "vault" {
  alias            = "second"
  address          = "http://127.0.0.1:2"
  namespace        = "teams/${var.team}"
  token            = "not a real token"
  skip_child_token = true
}

resource "terraform_data" "kept" {
  input = { type = "an attribute", value = "of the user's own", numbers = [1, -2, 0.1, 1.5] }
}
resource "terraform_data" "updated" {
  input = { known = var.shape, ratio = var.ratio, later = random_id.created_first.hex, some = ["a", random_id.created_first.hex] }
}
resource "terraform_data" "tainted" {}
resource "terraform_data" "requested" {}
resource "terraform_data" "deposed" {}
resource "terraform_data" "new_name" {}
moved {
  from = terraform_data.old_name
  to   = terraform_data.new_name
}
resource "terraform_data" "counted" { count = 3 }
resource "terraform_data" "keyed" { for_each = toset(["b \"c\".d", "ü", "new"]) }

resource "random_password" "replaced" {
  length  = 14
  keepers = { "a key of the user's" = "new" }
}
resource "random_id" "created_first" {
  byte_length = 8
  lifecycle { create_before_destroy = true }
}
resource "random_integer" "imported" {
  min = 1
  max = 9
}
import {
  to = random_integer.imported
  id = "5,1,9"
}

resource "local_file" "dropped" {
  filename = "dropped.txt"
  content  = "deleted before the plan"
}
data "local_file" "read_early" { filename = "main.tf" }
data "local_file" "read_late" { filename = random_id.created_first.hex }

locals { hidden = random_password.replaced.result }

resource "vault_kv_secret_v2" "direct" {
  mount     = "secret"
  name      = "direct-${join("-", terraform_data.counted[*].id)}"
  data_json = <<-JSON
    {"password": "${random_password.replaced.result}", "size": ${length(data.local_file.read_early.content)}}
  JSON
}
resource "vault_kv_secret" "through_a_local" {
  provider  = vault.second
  path      = "kv/overridden"
  data_json = jsonencode({ password = local.hidden })
}

module "inheriting" {
  source   = "./modules/service"
  for_each = toset(["one", "two"])
  settings = { password = random_password.replaced.result }
}
module "passed" {
  source    = "./modules/service"
  providers = { vault = vault.second }
  settings  = { password = terraform_data.keyed["ü"].id }
}
module "own_provider" { source = "./modules/own-provider" }
