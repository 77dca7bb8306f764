# Only what tfmend reads: the demo never runs Terraform.

variable "tenant_id" {}
variable "placeholder" {}

resource "azurerm_key_vault" "shop" {
  name                = "kv-shop"
  location            = "westeurope"
  resource_group_name = "rg-app"
  tenant_id           = var.tenant_id
  sku_name            = "standard"
}

resource "azurerm_key_vault" "pay" {
  name                = "kv-pay"
  location            = "westeurope"
  resource_group_name = "rg-app"
  tenant_id           = var.tenant_id
  sku_name            = "standard"
}

resource "azurerm_key_vault" "legacy" {
  name                = "kv-legacy"
  location            = "westeurope"
  resource_group_name = "rg-app"
  tenant_id           = var.tenant_id
  sku_name            = "standard"
}

resource "azurerm_key_vault_secret" "db" {
  name         = "db-password"
  value        = var.placeholder
  key_vault_id = azurerm_key_vault.shop.id
}

resource "azurerm_key_vault_secret" "api" {
  name         = "api-key"
  value        = var.placeholder
  key_vault_id = azurerm_key_vault.shop.id

  lifecycle {
    ignore_changes = [value]
  }
}

resource "azurerm_key_vault_secret" "card_gateway" {
  name         = "card-gateway"
  value        = var.placeholder
  key_vault_id = azurerm_key_vault.pay.id

  lifecycle {
    ignore_changes = [value]
  }
}

resource "azurerm_key_vault_secret" "ftp" {
  name         = "ftp-password"
  value        = var.placeholder
  key_vault_id = azurerm_key_vault.legacy.id

  lifecycle {
    ignore_changes = [value]
  }
}

resource "azurerm_linux_web_app" "shop" {
  name = "shop"

  app_settings = {
    API_KEY     = "@Microsoft.KeyVault(SecretUri=${azurerm_key_vault_secret.api.id})"
    DB_PASSWORD = "@Microsoft.KeyVault(SecretUri=${azurerm_key_vault_secret.db.id})"
  }
}

resource "azurerm_linux_web_app" "checkout" {
  name = "checkout"

  app_settings = {
    CARD_GATEWAY = "@Microsoft.KeyVault(SecretUri=${azurerm_key_vault_secret.card_gateway.id})"
  }
}

resource "azurerm_linux_function_app" "export" {
  name = "export"

  app_settings = {
    FTP_PASSWORD = "@Microsoft.KeyVault(SecretUri=${azurerm_key_vault_secret.ftp.id})"
  }
}

resource "azurerm_linux_function_app" "mail" {
  name = "mail"

  app_settings = {
    SMTP_PASSWORD = "@Microsoft.KeyVault(SecretUri=https://kv-hub.vault.azure.net/secrets/smtp-password/)"
  }
}
