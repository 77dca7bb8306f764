# How the old releases take the same configuration. The runner reads these lines too, so keep to plain text.
s/resource_provider_registrations = "none"/skip_provider_registration = true/
s/rbac_authorization_enabled/enable_rbac_authorization/
s/use_path_style/force_path_style/
# Terraform 1.5 locks a state in S3 only with DynamoDB.
s/use_lockfile            = true//
# A container app cannot refer to a Key Vault secret yet, so it gets the reference as its own secret's value.
s/key_vault_secret_id = azurerm_key_vault_secret/value = azurerm_key_vault_secret/
s/identity            = "System"//
