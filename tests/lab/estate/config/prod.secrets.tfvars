secret_values = {
  shop-db-password = "s3cr3t-shop-db-password-v1"
  shop-api-token   = "s3cr3t-shop-api-token-v1"
  shared-jwt-key   = "s3cr3t-shared-jwt-key-v1"
}
