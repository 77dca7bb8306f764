module "database" {
  source = "./database"
}

resource "terraform_data" "app" {
  input = module.database.secret_arn
}
