locals {
  tags = { environment = "production", team = "network" }
}

resource "azurerm_resource_group" "network" {
  name     = "rg-network"
  location = "westeurope"
  tags     = local.tags
}

resource "azurerm_virtual_network" "main" {
  name                = "vnet-main"
  location            = azurerm_resource_group.network.location
  resource_group_name = azurerm_resource_group.network.name
  address_space       = ["10.20.0.0/16"]
  tags                = local.tags
}

resource "azurerm_network_security_group" "apps" {
  name                = "nsg-apps"
  location            = azurerm_resource_group.network.location
  resource_group_name = azurerm_resource_group.network.name
  tags                = local.tags
}

resource "azurerm_private_dns_zone" "postgres" {
  name                = "shop.postgres.database.azure.com"
  resource_group_name = azurerm_resource_group.network.name
  tags                = local.tags
}
