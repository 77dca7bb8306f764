resource "vault_kv_secret" "through_a_local" {
  path = "kv/${terraform_data.new_name.id}"
}
