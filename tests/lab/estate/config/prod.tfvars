vault_name = "kv-plat-prod"
teams = {
  shop   = ["db-password", "api-token"]
  shared = ["jwt-key"]
}
