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
