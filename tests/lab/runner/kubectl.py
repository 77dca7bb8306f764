"""The ways in which someone writes a Secret by hand. Each leaves other traces in its metadata."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .folder import Folder
from .stores.kubernetes import Cluster, decoded, encoded


@dataclass(frozen=True)
class SecretByHand:
    """A call that the cluster refuses raises `Refused`."""

    folder: Folder
    cluster: Cluster
    namespace: str
    name: str

    def read(self) -> dict[str, str]:
        return decoded(self.cluster.send("GET", self._path))

    def create(self, values: dict[str, str], **settings: object) -> None:
        path = f"namespaces/{self.namespace}/secrets?fieldManager=kubectl-create"
        self.cluster.send("POST", path, self._manifest(stringData=values, **settings))

    def delete(self) -> None:
        self.cluster.send("DELETE", self._path)

    def patch(self, manager: str = "kubectl-patch", **changes: object) -> None:
        """A None among the changes removes that key."""
        path = f"{self._path}?fieldManager={manager}"
        self.cluster.send("PATCH", path, changes, "application/merge-patch+json")

    def apply(self, values: dict[str, str]) -> None:
        """kubectl itself, which also copies the values into an annotation."""
        # The read is what a cluster refuses when the Secret is gone.
        self.read()
        with tempfile.TemporaryDirectory(prefix="lab-") as temporary:
            file = Path(temporary, "secret.json")
            file.write_text(json.dumps(self._manifest(stringData=values)))
            self.folder.run("kubectl", "--kubeconfig", self.cluster.kubeconfig, "apply", "-f", file)

    def apply_on_server(self, values: dict[str, str]) -> None:
        """With `stringData`, so `managedFields` leaves `data` with its earlier manager."""
        path, manifest = f"{self._path}?fieldManager=kubectl", self._manifest(stringData=values)
        self.cluster.send("PATCH", path, manifest, "application/apply-patch+yaml")

    def patch_without_trace(self, values: dict[str, str]) -> None:
        """A list with one empty entry clears `managedFields`."""
        self.patch(data=encoded(values))
        self.patch(metadata={"managedFields": [{}]})

    @property
    def _path(self) -> str:
        return f"namespaces/{self.namespace}/secrets/{self.name}"

    def _manifest(self, **content: object) -> dict[str, object]:
        metadata = {"namespace": self.namespace, "name": self.name}
        return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, **content}
