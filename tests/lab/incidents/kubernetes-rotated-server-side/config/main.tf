resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}

resource "kubernetes_secret_v1" "db" {
  metadata {
    name      = "db"
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
  }
  data = {
    username = "shop"
    password = "s3cr3t-db-7f1c"
  }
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
