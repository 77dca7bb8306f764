resource "random_password" "this" {
  length = 24
}

resource "aws_secretsmanager_secret" "this" {
  name = "prod/db-password"
}

resource "aws_secretsmanager_secret_version" "this" {
  secret_id     = aws_secretsmanager_secret.this.id
  secret_string = random_password.this.result
}

# No secret needs this one.
resource "terraform_data" "schema" {
  input = "orders"
}

output "secret_arn" { value = aws_secretsmanager_secret.this.arn }
