"""Key vaults, and their secrets, keys and certificates."""

from typing import Any

from ..folder import Folder
from . import loopback
from .holdings import Holdings, Standing, Version, Wanted


def read(folder: Folder, _: Wanted) -> Holdings:
    holdings = {}
    for name, vault in loopback.dump(folder, "azure")["vaults"].items():
        standing = Standing.RECOVERABLE if vault["deleted"] else Standing.ENABLED
        holdings[name] = [Version(str(vault["created"]), standing)]
        for item in vault["items"]:
            is_deleted = bool(vault["deleted"] or item["deleted"])
            versions = [_version(row, is_deleted) for row in item["versions"]]
            holdings[f"{name}/{item['kind']}/{item['name']}"] = versions
    return holdings


def _version(row: dict[str, Any], is_deleted: bool) -> Version:
    live = Standing.ENABLED if row["attributes"]["enabled"] else Standing.DISABLED
    standing = Standing.RECOVERABLE if is_deleted else live
    return Version(row["id"], standing, row["content"].get("value"))
