resource "terraform_data" "kept" {
  input = { type = "an attribute", value = "of the user's own", numbers = [1, -2, 0.1, 1.5] }
}
resource "terraform_data" "updated" { input = "old" }
resource "terraform_data" "tainted" {}
resource "terraform_data" "requested" {}
resource "terraform_data" "deposed" {}
resource "terraform_data" "undeclared" {}
resource "terraform_data" "forgotten" {}
resource "terraform_data" "old_name" {}
resource "terraform_data" "counted" { count = 11 }
resource "terraform_data" "keyed" { for_each = toset(["a", "b \"c\".d", "ü"]) }

resource "random_password" "replaced" {
  length  = 12
  keepers = { "a key of the user's" = "old" }
}
resource "random_id" "created_first" { byte_length = 4 }

resource "local_file" "dropped" {
  filename = "dropped.txt"
  content  = "deleted before the plan"
}
data "local_file" "no_longer_read" { filename = "main.tf" }
