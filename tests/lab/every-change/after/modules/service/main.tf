terraform {
  required_providers {
    vault = { source = "hashicorp/vault" }
  }
}
variable "settings" {}
module "inner" {
  source   = "./inner"
  password = var.settings.password
}
