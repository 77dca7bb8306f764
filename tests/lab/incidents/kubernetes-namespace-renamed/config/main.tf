variable "namespace" {
  default = "store"
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = var.namespace
  }
}
