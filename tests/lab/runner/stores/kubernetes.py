"""The Secrets of every cluster that the staging started."""

import base64
import json
import ssl
from dataclasses import dataclass
from http.client import HTTPSConnection
from pathlib import Path
from typing import Any

from ..folder import Folder
from . import loopback
from .holdings import Holdings, Standing, Version, Wanted


def read(folder: Folder, _: Wanted) -> Holdings:
    """A second cluster has a folder of its own, whose name goes before its Secrets' names."""
    holdings = {}
    for file in folder.private.rglob("kubernetes.port"):
        prefix = "" if file.parent == folder.private else f"{file.parent.name}:"
        for secret in Cluster(file.parent).send("GET", "secrets")["items"]:
            metadata, value = secret["metadata"], json.dumps(decoded(secret), sort_keys=True)
            # A cluster keeps no earlier values, so the object is its own only version.
            version = Version(metadata["uid"], Standing.ENABLED, value)
            holdings[f"{prefix}{metadata['namespace']}/{metadata['name']}"] = [version]
    return holdings


def decoded(secret: dict[str, Any]) -> dict[str, str]:
    return {key: base64.b64decode(text).decode() for key, text in secret.get("data", {}).items()}


def encoded(values: dict[str, str]) -> dict[str, str]:
    return {key: base64.b64encode(text.encode()).decode() for key, text in values.items()}


@dataclass(frozen=True)
class Cluster:
    # The LAB_DIR that it was started with.
    private: Path

    @property
    def kubeconfig(self) -> Path:
        return self.private / "kubernetes" / "admin.yaml"

    @property
    def certificate(self) -> Path:
        return self.private / "kubernetes" / "apiserver.crt"

    @property
    def port(self) -> int:
        return int((self.private / "kubernetes.port").read_text())

    def connect(self) -> HTTPSConnection:
        trust = ssl.create_default_context(cafile=self.certificate)
        return HTTPSConnection("127.0.0.1", self.port, timeout=120, context=trust)

    def send(
        self, method: str, path: str, body: object = None, type: str = "application/json"
    ) -> Any:
        """A `path` with no leading slash is in the core group."""
        headers = {"Authorization": "Bearer lab-admin-token", "Content-Type": type}
        whole_path = path if path.startswith("/") else f"/api/v1/{path}"
        return loopback.exchange(self.connect(), method, whole_path, headers, body)
