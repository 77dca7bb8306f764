resource "aws_secretsmanager_secret" "live" {
  name = "shop/live"
}

resource "aws_ssm_parameter" "live" {
  name  = "/shop/live"
  type  = "SecureString"
  value = "s3cr3t-value"
}

resource "aws_kms_key" "live" {}

resource "aws_kms_alias" "live" {
  name          = "alias/live"
  target_key_id = aws_kms_key.live.id
}
