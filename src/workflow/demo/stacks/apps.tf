data "terraform_remote_state" "platform" {
  backend = "local"
  config  = { path = "../platform/terraform.tfstate" }
}

locals {
  platform = data.terraform_remote_state.platform.outputs
  tags     = { environment = "production", team = "shop" }
}

resource "azurerm_resource_group" "apps" {
  name     = "rg-apps"
  location = "westeurope"
  tags     = local.tags
}

resource "azurerm_service_plan" "apps" {
  name                   = "asp-apps"
  location               = azurerm_resource_group.apps.location
  resource_group_name    = azurerm_resource_group.apps.name
  os_type                = "Linux"
  sku_name               = "P1v3"
  worker_count           = 3
  zone_balancing_enabled = true
  tags                   = local.tags
}

resource "azurerm_linux_web_app" "shop" {
  name                = "app-shop"
  location            = azurerm_resource_group.apps.location
  resource_group_name = azurerm_resource_group.apps.name
  service_plan_id     = azurerm_service_plan.apps.id
  https_only          = true
  tags                = local.tags

  app_settings = {
    LOG_LEVEL    = "info"
    MAIL_API_KEY = "@Microsoft.KeyVault(SecretUri=${local.platform.mail_api_key_uri})"
  }

  connection_string {
    name  = "orders"
    type  = "PostgreSQL"
    value = "Host=${local.platform.db_host};Username=shop;Password=${local.platform.db_password}"
  }

  site_config {
    always_on           = true
    minimum_tls_version = "1.2"
  }
}

resource "azurerm_linux_web_app" "admin" {
  name                = "app-admin"
  location            = azurerm_resource_group.apps.location
  resource_group_name = azurerm_resource_group.apps.name
  service_plan_id     = azurerm_service_plan.apps.id
  https_only          = true
  tags                = local.tags

  app_settings = {
    DB_HOST     = local.platform.db_host
    DB_PASSWORD = "@Microsoft.KeyVault(SecretUri=https://kv-platform.vault.azure.net/secrets/db-password/8092c1d4e5f64a7b9c0d1e2f3a4b5c6d)"
  }

  site_config {
    always_on           = false
    minimum_tls_version = "1.2"
  }
}

resource "azurerm_linux_function_app" "worker" {
  name                = "func-worker"
  location            = azurerm_resource_group.apps.location
  resource_group_name = azurerm_resource_group.apps.name
  service_plan_id     = azurerm_service_plan.apps.id
  https_only          = true
  tags                = local.tags

  app_settings = {
    DATABASE_URL = "postgres://shop:${local.platform.db_password}@${local.platform.db_host}/orders"
    QUEUE        = "orders"
  }
}

resource "azurerm_public_ip" "gateway" {
  name                    = "pip-gateway"
  location                = azurerm_resource_group.apps.location
  resource_group_name     = azurerm_resource_group.apps.name
  allocation_method       = "Static"
  sku                     = "Standard"
  idle_timeout_in_minutes = 4
  tags                    = local.tags
}
