"""Kubernetes Secrets, by the resource's name and by how an outsider writes them."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from ..hcl import block, resource
from ..kubectl import SecretByHand
from ..outside import Outside
from .kinds import Kind

NAMESPACE = "team"


def by_hand(cloud: Outside, id: str, namespace: str = NAMESPACE) -> SecretByHand:
    return SecretByHand(cloud.folder, cloud.cluster, namespace, id)


def metadata(*lines: str, name: str = "@") -> str:
    return block("metadata", f'name = "{name}"', f'namespace = "{NAMESPACE}"', *lines)


def _patch(secret: SecretByHand, values: dict[str, str]) -> None:
    secret.patch(stringData=values)


def _patch_as_terraform(secret: SecretByHand, values: dict[str, str]) -> None:
    """As the provider does for another team's state."""
    secret.patch("HashiCorp", stringData=values)


@dataclass
class Secret(Kind):
    """Its keys are read and written as one JSON object."""

    name: str
    types: tuple[str, ...] = ("kubernetes_secret_v1",)
    change: Callable[[SecretByHand, dict[str, str]], None] = _patch
    is_immutable: bool = False

    cloud = "kubernetes"
    argument, write_only_argument, write_only_counter = "data", "data_wo", "revision"
    import_ids = (f"{NAMESPACE}/@",)
    is_always_json = True

    def write(self, cloud: Outside, id: str, value: str) -> None:
        if self.is_immutable and self.value(cloud, id):
            self.purge(cloud, id)
        if self.value(cloud, id):
            self.change(by_hand(cloud, id), json.loads(value))
        else:
            by_hand(cloud, id).create(json.loads(value), immutable=self.is_immutable or None)

    def purge(self, cloud: Outside, id: str) -> None:
        by_hand(cloud, id).delete()

    def _encoded(self, fields: str) -> str:
        return fields

    def _blocks(self, label: str, tag: str, lines: list[str]) -> str:
        settings = [metadata(f'labels = {{ owner = "{tag}" }}')]
        settings += ["immutable = true"] * self.is_immutable
        return resource(self.types[0], label, *settings, *lines)

    def _read(self, cloud: Outside, id: str) -> str:
        return json.dumps(by_hand(cloud, id).read(), sort_keys=True)


SECRET = Secret("k8s")
UNVERSIONED = Secret("k8s-unversioned", ("kubernetes_secret",))
IMMUTABLE = Secret("k8s-immutable", is_immutable=True)
BY_MANIFEST = Secret("k8s-manifest", change=SecretByHand.apply)
SERVER_SIDE = Secret("k8s-server-side", change=SecretByHand.apply_on_server)
TRACELESS = Secret("k8s-traceless", change=SecretByHand.patch_without_trace)
OTHER_TERRAFORM = Secret("k8s-other-terraform", change=_patch_as_terraform)
