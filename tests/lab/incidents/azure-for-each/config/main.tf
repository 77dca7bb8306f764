resource "azurerm_key_vault" "main" {
  name                          = "kv-shop"
  location                      = "westeurope"
  resource_group_name           = "rg-app"
  tenant_id                     = data.azurerm_client_config.current.tenant_id
  sku_name                      = "standard"
  rbac_authorization_enabled    = true
  public_network_access_enabled = false
}

resource "azurerm_key_vault_secret" "app" {
  for_each     = toset(["db", "api", "mail"])
  name         = each.key
  value        = "s3cr3t-${each.key}-7f1c"
  key_vault_id = azurerm_key_vault.main.id

  lifecycle {
    ignore_changes = [value]
  }
}

resource "local_file" "reference" {
  for_each = azurerm_key_vault_secret.app
  filename = "${each.key}.settings"
  content  = "@Microsoft.KeyVault(SecretUri=${each.value.id})"
}

resource "azurerm_key_vault_secret" "token" {
  name             = "token"
  value_wo         = "s3cr3t-token-7f1c"
  value_wo_version = 1
  key_vault_id     = azurerm_key_vault.main.id
}

module "team" {
  source   = "./team"
  for_each = { "eu west/it's \"a\"" = "queue", "us.east" = "cache" }
  name     = each.value
  vault_id = azurerm_key_vault.main.id
}

data "azurerm_key_vault_secret" "db" {
  name         = azurerm_key_vault_secret.app["db"].name
  key_vault_id = azurerm_key_vault.main.id
}

resource "local_file" "worker" {
  filename = "worker.settings"
  content  = join("\n", concat([data.azurerm_key_vault_secret.db.id, azurerm_key_vault_secret.token.id, azurerm_key_vault_secret.app["api"].id], values(module.team)[*].id))
}

output "secret_ids" {
  value = { for name, secret in azurerm_key_vault_secret.app : name => secret.id }
}
