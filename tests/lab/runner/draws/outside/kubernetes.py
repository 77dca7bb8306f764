"""A namespace and its Secrets. The second provider configuration points to a second cluster."""

from contextlib import suppress
from typing import Any

from ...folder import Folder
from ...kubectl import SecretByHand
from ...stores.kubernetes import Cluster
from ...stores.loopback import Refused
from ..configuration import SECRET_PREFIX
from ..recipe import Recipe
from .outsider import ADDED_MARK, Outsider


class Kubernetes(Outsider):
    def __init__(self, cloud: Folder, recipe: Recipe, tag: str) -> None:
        super().__init__(cloud, recipe, tag)
        self.place = tag
        is_second = recipe.provider == "second"
        self.cluster = Cluster(cloud.private / "second" if is_second else cloud.private)

    def make_containers(self) -> None:
        self.cluster.send("POST", "namespaces", {"metadata": {"name": self.place}})

    def container_id(self, name: str) -> str:
        with suppress(Refused):
            return str(self.cluster.send("GET", f"namespaces/{self.place}")["metadata"]["name"])
        return ""

    def pinned_reference(self) -> str:
        return self.struck

    def managed_by(self, attributes: dict[str, Any]) -> list[str]:
        return [attributes["id"]]

    def cause(self, event: str) -> None:
        secret = self._secret(self.struck)
        match event:
            case "rotate":
                secret.patch(stringData=self.new_fields())
            case "rotate_by_manifest":
                secret.apply(self.new_fields())
            case "rotate_server_side":
                secret.apply_on_server(self.new_fields())
            case "rotate_traceless":
                secret.patch_without_trace(self.new_fields())
            case "add_key":
                secret.patch(stringData={"api_key": f"{SECRET_PREFIX}{self.tag}{ADDED_MARK}"})
            case "annotate":
                secret.patch("kubectl-annotate", metadata={"annotations": {"audit": "done"}})
            case "purge":
                secret.delete()
            case "recreate":
                # It may be gone already.
                with suppress(Refused):
                    secret.delete()
                self._create(self.struck)
            case "vault_purge":
                self._delete_namespace()
            case "vault_recreate":
                if self.container_id(self.struck):
                    self._delete_namespace()
                self.make_containers()
                for name in self.recipe.names:
                    self._create(name)

    def _secret(self, name: str) -> SecretByHand:
        return SecretByHand(self.cloud, self.cluster, self.place, name)

    def _create(self, name: str) -> None:
        is_immutable = self.recipe.kind == "immutable"
        self._secret(name).create(self.new_fields(), immutable=is_immutable or None)

    def _delete_namespace(self) -> None:
        """Does the controller's work too, since that first waits five seconds for each."""
        path = f"namespaces/{self.place}"
        ending = self.cluster.send("DELETE", path)
        self.cluster.send("DELETE", f"{path}/secrets")
        self.cluster.send("DELETE", f"/apis/apps/v1/{path}/deployments")
        self.cluster.send("PUT", f"{path}/finalize", ending | {"spec": {"finalizers": []}})
