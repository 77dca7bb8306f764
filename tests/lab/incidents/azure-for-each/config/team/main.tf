variable "name" { type = string }
variable "vault_id" { type = string }

resource "azurerm_key_vault_secret" "this" {
  name         = var.name
  value        = "s3cr3t-${var.name}-7f1c"
  key_vault_id = var.vault_id

  lifecycle {
    ignore_changes = [value]
  }
}

output "id" { value = azurerm_key_vault_secret.this.id }
