resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}

variable "owner" {
  default = "payments"
}

resource "kubernetes_secret_v1" "db" {
  metadata {
    name      = "db"
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
    labels    = { owner = var.owner }
  }
  data_wo          = { password = "s3cr3t-db-7f1c" }
  data_wo_revision = 1
}

resource "kubernetes_secret" "api" {
  metadata {
    name      = "api"
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
  }
  data = {
    password = "s3cr3t-api-52be"
  }
}
