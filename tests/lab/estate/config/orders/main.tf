data "terraform_remote_state" "platform" {
  backend = "local"
  config  = { path = "../platform/terraform.tfstate" }
}

module "service" {
  source          = "../modules/service"
  name            = "checkout"
  subscription_id = data.azurerm_client_config.current.subscription_id
  secrets         = { db = data.terraform_remote_state.platform.outputs.secret_ids["shop-db-password"] }
}

# The orders team keeps a secret of its own in the platform's vault.
resource "azurerm_key_vault_secret" "webhook" {
  name         = "orders-webhook"
  value        = "s3cr3t-orders-webhook-v1"
  key_vault_id = data.terraform_remote_state.platform.outputs.vault_id
}
