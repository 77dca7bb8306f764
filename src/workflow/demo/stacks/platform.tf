locals {
  tags = { environment = "production", team = "platform" }
}

resource "azurerm_resource_group" "platform" {
  name     = "rg-platform"
  location = "westeurope"
  tags     = local.tags
}

resource "azurerm_key_vault" "platform" {
  name                       = "kv-platform"
  location                   = azurerm_resource_group.platform.location
  resource_group_name        = azurerm_resource_group.platform.name
  tenant_id                  = "7e4a0000-0000-4000-8000-000000000001"
  sku_name                   = "standard"
  purge_protection_enabled   = true
  rbac_authorization_enabled = true
  soft_delete_retention_days = 90
  tags                       = local.tags
}

resource "random_password" "db" {
  length  = 30
  special = true
}

resource "azurerm_key_vault_secret" "db" {
  name         = "db-password"
  value        = random_password.db.result
  content_type = "password"
  key_vault_id = azurerm_key_vault.platform.id
}

resource "azurerm_key_vault_secret" "mail" {
  name         = "mail-api-key"
  value        = "placeholder"
  key_vault_id = azurerm_key_vault.platform.id

  lifecycle {
    ignore_changes = [value]
  }
}

resource "azurerm_postgresql_flexible_server" "db" {
  name                          = "psql-shop"
  location                      = azurerm_resource_group.platform.location
  resource_group_name           = azurerm_resource_group.platform.name
  version                       = "16"
  sku_name                      = "GP_Standard_D4s_v3"
  storage_mb                    = 131072
  auto_grow_enabled             = true
  backup_retention_days         = 14
  geo_redundant_backup_enabled  = false
  public_network_access_enabled = false
  administrator_login           = "shop"
  administrator_password        = random_password.db.result
  zone                          = "1"
  tags                          = local.tags

  high_availability {
    mode                      = "ZoneRedundant"
    standby_availability_zone = "2"
  }
}

resource "azurerm_log_analytics_workspace" "logs" {
  name                = "log-platform"
  location            = azurerm_resource_group.platform.location
  resource_group_name = azurerm_resource_group.platform.name
  sku                 = "PerGB2018"
  retention_in_days   = 90
  daily_quota_gb      = 5
  tags                = local.tags
}

output "db_host" {
  value = azurerm_postgresql_flexible_server.db.fqdn
}

output "db_password" {
  value     = random_password.db.result
  sensitive = true
}

output "db_password_uri" {
  value = azurerm_key_vault_secret.db.id
}

output "mail_api_key_uri" {
  value = azurerm_key_vault_secret.mail.versionless_id
}
