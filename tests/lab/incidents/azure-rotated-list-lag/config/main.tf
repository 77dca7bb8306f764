resource "azurerm_key_vault" "main" {
  name                          = "kv-shop"
  location                      = "westeurope"
  resource_group_name           = "rg-app"
  tenant_id                     = data.azurerm_client_config.current.tenant_id
  sku_name                      = "standard"
  rbac_authorization_enabled    = true
  public_network_access_enabled = false
}

resource "azurerm_key_vault_secret" "db" {
  name         = "db"
  value        = "s3cr3t-db-7f1c"
  key_vault_id = azurerm_key_vault.main.id

  lifecycle {
    ignore_changes = [value]
  }
}

resource "local_file" "app" {
  filename = "app.settings"
  content  = azurerm_key_vault_secret.db.id
}
