resource "azurerm_key_vault" "live" {
  name                          = "kv-shop"
  location                      = "westeurope"
  resource_group_name           = "rg-app"
  tenant_id                     = data.azurerm_client_config.current.tenant_id
  sku_name                      = "standard"
  rbac_authorization_enabled    = true
  public_network_access_enabled = false
}

resource "azurerm_key_vault_key" "live" {
  name         = "live"
  key_vault_id = azurerm_key_vault.live.id
  key_type     = "RSA"
  key_size     = 2048
  key_opts     = ["wrapKey"]
}

locals {
  missing_vault = "${dirname(azurerm_key_vault.live.id)}/kv-missing"
}
