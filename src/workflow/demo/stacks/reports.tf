data "terraform_remote_state" "platform" {
  backend = "local"
  config  = { path = "../platform/terraform.tfstate" }
}

locals {
  tags = { environment = "production", team = "finance" }
}

resource "azurerm_resource_group" "reports" {
  name     = "rg-reports"
  location = "westeurope"
  tags     = local.tags
}

resource "azurerm_key_vault" "reports" {
  name                       = "kv-reports"
  location                   = azurerm_resource_group.reports.location
  resource_group_name        = azurerm_resource_group.reports.name
  tenant_id                  = "7e4a0000-0000-4000-8000-000000000001"
  sku_name                   = "standard"
  purge_protection_enabled   = false
  rbac_authorization_enabled = true
  soft_delete_retention_days = 7
  tags                       = local.tags
}

resource "azurerm_key_vault_secret" "sftp" {
  name         = "sftp-password"
  value        = "placeholder"
  key_vault_id = azurerm_key_vault.reports.id

  lifecycle {
    ignore_changes = [value]
  }
}

resource "azurerm_key_vault_secret" "warehouse" {
  name         = "warehouse-token"
  value        = "placeholder"
  key_vault_id = azurerm_key_vault.reports.id

  lifecycle {
    ignore_changes = [value]
  }
}

resource "azurerm_service_plan" "reports" {
  name                = "asp-reports"
  location            = azurerm_resource_group.reports.location
  resource_group_name = azurerm_resource_group.reports.name
  os_type             = "Linux"
  sku_name            = "B2"
  worker_count        = 1
  tags                = local.tags
}

resource "azurerm_linux_function_app" "export" {
  name                = "func-export"
  location            = azurerm_resource_group.reports.location
  resource_group_name = azurerm_resource_group.reports.name
  service_plan_id     = azurerm_service_plan.reports.id
  https_only          = true
  tags                = local.tags

  app_settings = {
    SFTP_PASSWORD   = "@Microsoft.KeyVault(SecretUri=${azurerm_key_vault_secret.sftp.id})"
    WAREHOUSE_TOKEN = "@Microsoft.KeyVault(SecretUri=${azurerm_key_vault_secret.warehouse.id})"
  }
}

resource "azurerm_linux_web_app" "dashboard" {
  name                = "app-dashboard"
  location            = azurerm_resource_group.reports.location
  resource_group_name = azurerm_resource_group.reports.name
  service_plan_id     = azurerm_service_plan.reports.id
  https_only          = true
  tags                = local.tags

  app_settings = {
    DB_HOST     = data.terraform_remote_state.platform.outputs.db_host
    DB_PASSWORD = "@Microsoft.KeyVault(SecretUri=${data.terraform_remote_state.platform.outputs.db_password_uri})"
  }
}
