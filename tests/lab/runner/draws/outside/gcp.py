"""Secret Manager and Cloud KMS."""

import base64
from contextlib import suppress
from typing import Any

from ...stores import loopback
from ...stores.loopback import Refused
from ..providers import PROJECTS
from .outsider import Impossible, Outsider


class Google(Outsider):
    def make_containers(self) -> None:
        for name in self.recipe.names:
            self._make_container(name)

    def container_id(self, name: str) -> str:
        with suppress(Refused):
            self._send("GET", self._container(name))
            return self._container(name)
        return ""

    def pinned_reference(self) -> str:
        return f"{self._versions_path()}/1"

    def managed_by(self, attributes: dict[str, Any]) -> list[str]:
        """Without the project, which has two spellings."""
        return [attributes["id"].split("/", 2)[2].partition("/versions/")[0]]

    def cause(self, event: str) -> None:
        container = self._container(self.struck)
        match event:
            case "purge":
                self._send("DELETE", container)
            case "recreate":
                with suppress(Refused):
                    self.cause("purge")
                self._make_container(self.struck)
                self.cause("rotate")
            case "rotate" if self.recipe.kind == "key":
                number = self._send("POST", self._versions_path(), {})["name"].rpartition("/")[2]
                key = self._versions_path().rpartition("/")[0]
                self._send("POST", f"{key}:updatePrimaryVersion", {"cryptoKeyVersionId": number})
            case "rotate":
                data = base64.b64encode(self.new_value().encode()).decode()
                self._send("POST", f"{container}:addVersion", {"payload": {"data": data}})
            case "recover":
                self._change("enable", "newest")
            case _:
                self._change(*event.split("_"))

    def _change(self, verb: str, which: str) -> None:
        cloud, path = loopback.dump(self.cloud, "gcp"), self._versions_path().split("/", 2)[2]
        rows = (cloud["versions"] | cloud["key_versions"]).items()
        names = [name for name, row in rows if path in name and row["state"] != "DESTROYED"]
        if len(names) < (2 if which == "old" else 1):
            raise Impossible(f"there is no {which} version")
        name = names[0 if which == "old" else -1]
        if self.recipe.kind == "key" and verb != "destroy":
            self._send("PATCH", f"{name}?updateMask=state", {"state": f"{verb.upper()}D"})
        else:
            self._send("POST", f"{name}:{verb}", {})

    def _container(self, name: str) -> str:
        collection = "locations/global/keyRings" if self.recipe.kind == "key" else "secrets"
        return f"projects/{PROJECTS[self.recipe.provider]}/{collection}/{self.tag}-{name}"

    def _versions_path(self) -> str:
        container = self._container(self.struck)
        if self.recipe.kind == "key":
            return f"{container}/cryptoKeys/{self.struck}/cryptoKeyVersions"
        return f"{container}/versions"

    def _make_container(self, name: str) -> None:
        collection, _, member = self._container(name).rpartition("/")
        if self.recipe.kind == "key":
            self._send("POST", f"{collection}?keyRingId={member}", {})
        else:
            replicated: object = {"replication": {"automatic": {}}}
            self._send("POST", f"{collection}?secretId={member}", replicated)

    def _send(self, method: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self.cloud.env['GOOGLE_OAUTH_ACCESS_TOKEN']}"}
        port = loopback.port_of(self.cloud, "gcp")
        return loopback.send(port, method, f"/v1/{path}", headers, body)
