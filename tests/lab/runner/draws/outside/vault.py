"""Vault's KV engines. The second provider configuration points to a second server."""

from typing import Any

from ...folder import Folder, wait_until
from ...stores import loopback
from ...stores.loopback import Refused
from ...stores.vault import port_in
from ..recipe import Recipe
from .outsider import Impossible, Outsider

VERSION_EVENTS = {
    "disable_old": ("delete", 0),
    "soft_delete": ("delete", -1),
    "recover": ("undelete", -1),
    "destroy_old": ("destroy", 0),
    "destroy_newest": ("destroy", -1),
}


class Vault(Outsider):
    def __init__(self, cloud: Folder, recipe: Recipe, tag: str) -> None:
        super().__init__(cloud, recipe, tag)
        self.place = f"KV-{tag}" if recipe.spelling == "mixed" else tag
        self.has_versions = recipe.kind == "secret"
        log = "second/vault.log" if recipe.provider == "second" else "vault.log"
        self.port = port_in(cloud.private / log)

    def make_containers(self) -> None:
        engine = {"type": "kv", "options": {"version": "2" if self.has_versions else "1"}}
        self._send("POST", f"sys/mounts/{self.place}", engine)
        wait_until(self._mount_answers, f"the mount {self.place}")

    def container_id(self, name: str) -> str:
        return self.place * self._mount_answers()

    def pinned_reference(self) -> str:
        return self._path(self.struck) + "?version=1" * self.has_versions

    def managed_by(self, attributes: dict[str, Any]) -> list[str]:
        return [attributes["id"].replace("/data/", "/")]

    def cause(self, event: str) -> None:
        match event:
            case "rotate":
                self._write(self.struck)
            case "purge" | "recreate":
                self._send("DELETE", self._path(self.struck).replace("/data/", "/metadata/"))
                if event == "recreate":
                    self._write(self.struck)
            case "vault_purge":
                self._send("DELETE", f"sys/mounts/{self.place}")
            case "vault_recreate":
                self.cause("vault_purge")
                self.make_containers()
                for name in self.recipe.names:
                    self._write(name)
            case "move":
                self._send("POST", "sys/remount", {"from": self.place, "to": f"{self.place}-moved"})
                self.place += "-moved"
                wait_until(self._mount_answers, f"the mount {self.place}")
            case _:
                self._change(*VERSION_EVENTS[event])

    def _change(self, verb: str, index: int) -> None:
        rows = self._send("GET", f"{self.place}/metadata/{self.struck}")["data"]["versions"]
        numbers = sorted(int(number) for number, row in rows.items() if not row["destroyed"])
        if len(numbers) < (2 if index == 0 else 1):
            raise Impossible("there is no such version")
        self._send("POST", f"{self.place}/{verb}/{self.struck}", {"versions": [numbers[index]]})

    def _path(self, name: str) -> str:
        return f"{self.place}/{'data/' * self.has_versions}{name}"

    def _write(self, name: str) -> None:
        data = self.new_fields()
        self._send("POST", self._path(name), {"data": data} if self.has_versions else data)

    def _mount_answers(self) -> bool:
        """A new or moved mount refuses requests for a moment."""
        path = f"{self.place}/config" if self.has_versions else f"sys/mounts/{self.place}"
        try:
            self._send("GET", path)
        except Refused:
            return False
        return True

    def _send(self, method: str, path: str, body: object = None) -> Any:
        headers = {"X-Vault-Token": self.cloud.env["VAULT_TOKEN"]}
        return loopback.send(self.port, method, f"/v1/{path}", headers, body)
