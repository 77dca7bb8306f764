"""Each store as someone outside Terraform changes it."""

from .aws import Aws
from .azure import Azure
from .gcp import Google
from .kubernetes import Kubernetes
from .outsider import Outsider
from .vault import Vault

OUTSIDERS: dict[str, type[Outsider]] = {
    "azure": Azure,
    "aws": Aws,
    "gcp": Google,
    "vault": Vault,
    "kubernetes": Kubernetes,
}
