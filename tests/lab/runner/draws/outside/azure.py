"""Key Vault's secrets, keys and certificates."""

import json
from typing import Any

from ...folder import Folder
from ...stores import loopback
from ..configuration import vault_name
from ..providers import SUBSCRIPTIONS
from ..recipe import Recipe
from .outsider import Impossible, Outsider

LONG_AGO = 1_700_000_000


class Azure(Outsider):
    def __init__(self, cloud: Folder, recipe: Recipe, tag: str) -> None:
        super().__init__(cloud, recipe, tag)
        self.place = "rg-app"
        self.vault = vault_name(recipe, tag)
        self.collection = f"{recipe.kind}s"
        self.subscription = SUBSCRIPTIONS[recipe.provider]
        # What Terraform made, to make a key or certificate like it.
        self.original: dict[str, Any] = {}

    def make_containers(self) -> None:
        self._control("create-vault", self.place, self.subscription)

    def container_id(self, name: str) -> str:
        group = f"/subscriptions/{self.subscription}/resourceGroups/{self.place}"
        return f"{group}/providers/Microsoft.KeyVault/vaults/{self.vault}" * bool(self._vault())

    def pinned_reference(self) -> str:
        version = self._item(self._vault())["versions"][0]["id"]
        collection = "keys" if self.recipe.kind == "key" else "secrets"
        return f"https://{self.vault.lower()}.vault.azure.net/{collection}/{self.struck}/{version}"

    def managed_by(self, attributes: dict[str, Any]) -> list[str]:
        host, collection, name = attributes["id"].split("/")[2:5]
        family = [collection, "secrets", "keys"] if collection == "certificates" else [collection]
        return [f"{host.partition('.')[0]}/{each}/{name}" for each in family]

    def cause(self, event: str) -> None:
        vault = self._vault()
        item = self._item(vault)
        self.original = self.original or item["versions"][0]["content"]
        if event == "vault_recreate":
            self.make_containers()
            for name in self.recipe.names:
                self._add_version(name.lower())
        elif event == "vault_purge":
            self._control("purge-vault")
        elif event == "recover" and vault.get("deleted"):
            self._control("recover-vault")
        elif not vault or vault["deleted"]:
            raise Impossible("the vault is deleted")
        elif event == "vault_delete":
            self._control("delete-vault")
        elif event == "move":
            self.place = "rg-platform"
            self._control("move-vault", self.place)
        else:
            self._strike(event, item)

    def _strike(self, event: str, item: dict[str, Any]) -> None:
        noun = self.recipe.kind
        match event:
            case "purge":
                self._control(f"purge-{noun}", self.struck)
            case "recreate":
                if item:
                    self._strike("purge", item)
                # Azure takes it for the same name, and whoever types it may not know the capitals.
                self._add_version(self.struck.lower())
            case "recover" if item.get("deleted"):
                self._control(f"recover-{noun}", self.struck)
            case _ if not item or item["deleted"]:
                raise Impossible(f"the {noun} is deleted")
            case "rotate":
                self._add_version(self.struck)
            case "soft_delete":
                self._control(f"delete-{noun}", self.struck)
            case "disable_old" if len(item["versions"]) > 1:
                self._set(0, enabled=False)
            case "disable_newest" | "recover":
                self._set(-1, enabled=event == "recover")
            case "expire":
                self._set(-1, exp=LONG_AGO)
            case _:
                raise Impossible("there is one version")

    def _add_version(self, name: str) -> None:
        if self.recipe.kind == "key":
            self._control("add-key", name, json.dumps(self.original))
        elif self.recipe.kind == "certificate":
            self._control("add-certificate", name, json.dumps(self.original["policy"]))
        else:
            self._control("rotate", name, self.new_value())

    def _set(self, index: int, **attributes: object) -> None:
        words = (self.collection, self.struck, str(index), json.dumps(attributes))
        self._control("set-attributes", *words)

    def _vault(self) -> Any:
        return loopback.dump(self.cloud, "azure")["vaults"].get(self.vault.lower(), {})

    def _item(self, vault: dict[str, Any]) -> Any:
        wanted = (self.collection, self.struck.lower())
        items = vault.get("items", [])
        return next((row for row in items if (row["kind"], row["name"].lower()) == wanted), {})

    def _control(self, command: str, *words: str) -> None:
        port = loopback.port_of(self.cloud, "azure")
        loopback.send(port, "POST", "/control", {}, [command, self.vault, *words])
