"""A case's cloud, as someone calls it outside Terraform."""

from dataclasses import dataclass, field
from typing import Any

from .folder import Folder
from .stores import loopback
from .stores.aws import Region
from .stores.kubernetes import Cluster
from .stores.vault import port_in


@dataclass(frozen=True)
class Outside:
    """A call that the cloud refuses raises `Refused`."""

    folder: Folder
    # What a later call needs of an earlier one, such as a ciphertext.
    notes: dict[str, str] = field(default_factory=dict)

    def vault(self, method: str, path: str, body: object = None) -> Any:
        port = port_in(self.folder.private / "vault.log")
        headers = {"X-Vault-Token": self.folder.env["VAULT_TOKEN"]}
        return loopback.send(port, method, f"/v1/{path}", headers, body)

    def google(self, method: str, path: str, body: object = None) -> Any:
        env, port = self.folder.env, loopback.port_of(self.folder, "gcp")
        headers = {"Authorization": f"Bearer {env['GOOGLE_OAUTH_ACCESS_TOKEN']}"}
        whole_path = f"/v1/projects/{env['GOOGLE_PROJECT']}/{path}"
        return loopback.send(port, method, whole_path, headers, body)

    def aws(self, service: str, operation: str, **body: object) -> Any:
        return self.aws_region(self.folder.env["AWS_REGION"]).send(service, operation, **body)

    def aws_region(self, name: str) -> Region:
        return Region(loopback.port_of(self.folder, "aws"), name)

    def aws_cli(self, *words: str) -> str:
        """For other services than the stores. For some, the CLI ignores AWS_ENDPOINT_URL."""
        endpoint = f"--endpoint-url={self.folder.env['AWS_ENDPOINT_URL']}"
        return self.folder.run("aws", endpoint, "--output=text", *words).out.strip()

    @property
    def cluster(self) -> Cluster:
        return Cluster(self.folder.private)

    def azure(self, *words: str) -> Any:
        return loopback.send(loopback.port_of(self.folder, "azure"), "POST", "/control", {}, words)
