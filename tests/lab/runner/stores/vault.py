"""The KV secrets of every Vault server that the staging started."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..failure import require
from ..folder import Folder
from . import loopback
from .holdings import Holdings, Standing, Version, Wanted


def read(folder: Folder, wanted: Wanted) -> Holdings:
    """A second server has a folder of its own, whose name goes before its secrets' names."""
    holdings = {}
    for log in folder.private.rglob("vault.log"):
        prefix = "" if log.parent == folder.private else f"{log.parent.name}:"
        for name, versions in Server(port_in(log), folder.env["VAULT_TOKEN"]).secrets(wanted):
            holdings[prefix + name] = versions
    return holdings


def port_in(log: Path) -> int:
    ports = re.findall(r"Api Address: http://127\.0\.0\.1:(\d+)", log.read_text())
    require(ports, f"{log} gives no address")
    return int(ports[0])


@dataclass(frozen=True)
class Server:
    port: int
    token: str

    def secrets(self, wanted: Wanted) -> Iterator[tuple[str, list[Version]]]:
        for mount, settings in self._get("sys/mounts").items():
            if settings["type"] != "kv" or not wanted(mount):
                continue
            if (settings["options"] or {}).get("version") == "2":
                for name in self._names(f"{mount}metadata/"):
                    yield mount + name, list(self._versions(mount, name))
            else:
                for name in self._names(mount):
                    value = json.dumps(self._get(mount + name), sort_keys=True)
                    yield mount + name, [Version(settings["uuid"], Standing.ENABLED, value)]

    def _names(self, path: str) -> Iterator[str]:
        for key in self._get(f"{path}?list=true").get("keys", []):
            if key.endswith("/"):
                yield from (key + name for name in self._names(path + key))
            else:
                yield key

    def _versions(self, mount: str, name: str) -> Iterator[Version]:
        rows = self._get(f"{mount}metadata/{name}")["versions"]
        for number in sorted(rows, key=int):
            row = rows[number]
            if row["destroyed"]:
                continue
            if row["deletion_time"]:
                yield Version(row["created_time"], Standing.RECOVERABLE)
                continue
            data = self._get(f"{mount}data/{name}?version={number}")["data"]
            yield Version(row["created_time"], Standing.ENABLED, json.dumps(data, sort_keys=True))

    def _get(self, path: str) -> Any:
        reply = loopback.ask(self.port, "GET", f"/v1/{path}", {"X-Vault-Token": self.token})
        return reply["data"] if reply else {}
