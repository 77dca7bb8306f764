"""One of the two states, with its Vault server."""

import json
from typing import Any

from ..folder import Folder, wait_until
from ..stores import loopback
from .recipe import Pair


class Side:
    def __init__(self, name: str, pair: Pair, folder: Folder, port: int) -> None:
        self.name, self.pair, self.folder, self.port = name, pair, folder, port
        self.mount = folder.path.name
        self.is_workspace = pair.layout == "workspaces"
        self.directory = "app" if self.is_workspace else name

    @property
    def source(self) -> list[str]:
        """How tfmend is told to read this state alone."""
        return [self.directory, *["--workspace", self.name] * self.is_workspace]

    def terraform(self, *words: str) -> str:
        files = [f"-var-file={self.name}.tfvars"] * self.is_workspace
        env = {"TF_WORKSPACE": self.name} if self.is_workspace else {}
        command = ("terraform", f"-chdir={self.directory}", *words, "-json", *files)
        return self.folder.attempt(*command, env=env).out

    def plan(self) -> set[str]:
        """Each action with its address, and each error."""
        lines = [json.loads(line) for line in self.terraform("plan").splitlines()]
        changes = [line["change"] for line in lines if line["type"] == "planned_change"]
        errors = {line["@message"] for line in lines if line["@level"] == "error"}
        return {f"{each['action']} {each['resource']['addr']}" for each in changes} | errors

    def suffer(self, event: str) -> None:
        if event == "rotate":
            value = {"password": f"s3cr3t-{self.name}"}
            self._ask("POST", self._secret, {"data": value} if self.pair.kind == "kv2" else value)
        elif event == "move":
            old, self.mount = self.mount, f"{self.mount}-moved"
            self._ask("POST", "sys/remount", {"from": old, "to": self.mount})
            wait_until(self.password, "the mount to move")

    def password(self) -> str | None:
        data = (self._ask("GET", self._secret) or {}).get("data") or {}
        found: str | None = (data.get("data") or data).get("password")
        return found

    @property
    def _secret(self) -> str:
        return f"{self.mount}/{'data/' * (self.pair.kind == 'kv2')}db"

    def _ask(self, method: str, path: str, body: object = None) -> Any:
        token = {"X-Vault-Token": self.folder.env["VAULT_TOKEN"]}
        return loopback.ask(self.port, method, f"/v1/{path}", token, body)
