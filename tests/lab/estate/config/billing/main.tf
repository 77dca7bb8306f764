variable "vault_name" { type = string }
variable "pinned_secret" { type = string }

data "azurerm_key_vault" "platform" {
  name                = var.vault_name
  resource_group_name = "rg-platform"
}

data "azurerm_key_vault_secret" "jwt" {
  name         = "shared-jwt-key"
  key_vault_id = data.azurerm_key_vault.platform.id
}

module "service" {
  source          = "../modules/service"
  name            = "invoices"
  subscription_id = data.azurerm_client_config.current.subscription_id
  secrets         = { jwt = data.azurerm_key_vault_secret.jwt.id, api = var.pinned_secret }
}
