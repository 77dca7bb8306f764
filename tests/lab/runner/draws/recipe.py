"""What a drawn incident is made of, and its label. Nothing here touches a cloud."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

from .. import releases
from ..failure import require
from .events import EVENTS, INTERLUDES

# A variable gives the container's id in all but the first two.
CONTAINERS = ("managed", "data", "default", "tfvars", "cli_var", "env_var")
# The first of each is the simplest.
CHOICES = {
    "value": ("literal", "random", "variable", "write_only", "ephemeral"),
    "ignore": ("none", "value", "all"),
    "shape": ("single", "count", "for_each", "module", "nested", "module_each"),
    "container": CONTAINERS,
    "consumer": ("none", "pin", "versionless", "data", "output", "typed"),
    "lifecycle": ("none", "prevent_destroy", "create_before_destroy"),
    "spelling": ("lower", "mixed"),
    "provider": ("default", "second"),
    "after_move": ("unchanged", "updated"),
    "backup": ("none", "beside"),
    "meant": ("none", "value", "tag", "secret", "field"),
    "format": ("plain", "json"),
    "backend": ("local", "gitlab", "http"),
    "clone": ("kept", "fresh"),
    "refused": ("none", "values", "all"),
}


@dataclass(frozen=True)
class Recipe:
    store: str
    history: tuple[str, ...]
    kind: str = "secret"
    value: str = "literal"
    ignore: str = "none"
    shape: str = "single"
    # The vault, mount, key ring or namespace; for a secret on AWS or Google, the secret around its version.
    container: str = "managed"
    consumer: str = "none"
    lifecycle: str = "none"
    spelling: str = "lower"
    provider: str = "default"
    # Whether the team has given the configuration the container's new id.
    after_move: str = "unchanged"
    # Whether terraform.tfstate.backup lies beside the state, as with the local backend.
    backup: str = "none"
    # What the team changes in the configuration, after the history.
    meant: str = "none"
    # A JSON value has a host beside the password. Outsiders change only the password.
    format: str = "plain"
    # Both remote ones are Terraform's `http`, and only GitLab's serves earlier states.
    backend: str = "local"
    # Whether each `guard` runs in a fresh clone, with an empty TFMEND_HOME.
    clone: str = "kept"
    # Which of tfmend's own requests the store refuses.
    refused: str = "none"

    @property
    def names(self) -> list[str]:
        """Events strike the first. The second is a bystander, unless the whole vault is struck."""
        names = ["Db", "API"] if self.spelling == "mixed" else ["db", "api"]
        return names if self.shape in ("count", "for_each", "module_each") else names[:1]

    @property
    def has_value(self) -> bool:
        return self.kind not in ("key", "certificate")

    @property
    def team_writes_value(self) -> bool:
        return self.meant in ("value", "field")

    @property
    def shares_container(self) -> bool:
        return self.store in ("azure", "vault", "kubernetes")

    @property
    def has_no_own_tags_in_vault(self) -> bool:
        return self.store == "vault" and (self.kind != "secret" or releases.ARE_OLD)

    @property
    def label(self) -> str:
        chosen = [f"{name}={getattr(self, name)}" for name in self._changed_options()]
        return " ".join([self.store, ",".join(self.history) or "nothing", *chosen])

    def contradiction(self) -> str | None:
        """Why no configuration can be written for this recipe."""
        is_write_only = self.value in ("write_only", "ephemeral")
        if releases.ARE_OLD and (is_write_only or self.kind == "kv1"):
            return "the old releases have no write-only argument, and no vault_kv_secret"
        if not self.has_value and (self.value, self.ignore, self.meant == "value") not in (
            ("literal", "none", False),
            ("literal", "all", False),
        ):
            return f"a {self.kind} has no value in the configuration"
        if is_write_only and (self.ignore == "value" or self.kind in ("kv1", "generic")):
            return "a write-only value cannot be ignored, and KV version 1 has none"
        if self.store == "aws" and self.kind != "secret" and self.container != "managed":
            return f"an AWS {self.kind} has no container"
        if is_write_only and (self.store, self.meant) == ("vault", "tag"):
            return "Vault's provider fails on any update that does not send the write-only value"
        tags_are_on_container = self.has_no_own_tags_in_vault or (
            self.kind == "secret" and not self.shares_container
        )
        if self.meant == "tag" and tags_are_on_container and self.container != "managed":
            return "only the container takes a tag, and it is not managed"
        if self.format == "json" and not self.has_value:
            return f"a {self.kind} has no value to be JSON"
        if self.meant == "field" and (self.format != "json" or self.value == "ephemeral"):
            return "only a JSON value has another field, and an ephemeral password does not last"
        if self.backup == "beside" and (self.backend, self.clone) != ("local", "kept"):
            return "a remote backend and a fresh clone have no backup"
        if self.refused != "none" and (self.store, self.provider) == ("vault", "second"):
            return "only the first Vault server can refuse tfmend"
        return self._contradiction_in_kubernetes() if self.store == "kubernetes" else None

    def _contradiction_in_kubernetes(self) -> str | None:
        if self.spelling == "mixed":
            return "a Kubernetes name has no capitals"
        if self.refused == "values":
            return "the right that allows a Secret's metadata also allows its value"
        if self.refused != "none" and self.provider == "second":
            return "only the first cluster can refuse tfmend"
        if (self.kind, self.lifecycle) == ("immutable", "create_before_destroy"):
            return "an immutable Secret's successor needs its name"
        return None

    def simpler(self) -> Iterator["Recipe"]:
        """Every recipe that is one step simpler."""
        shorter = [self.history[:at] + self.history[at + 1 :] for at in range(len(self.history))]
        found = [replace(self, history=history) for history in shorter]
        for name in self._changed_options():
            if name != "kind":
                simplest: dict[str, Any] = {name: CHOICES[name][0]}
                found.append(replace(self, **simplest))
        return (recipe for recipe in dict.fromkeys(found) if not recipe.contradiction())

    def with_changes_of(self, others: list["Recipe"]) -> "Recipe":
        """With every option that one of the others changes, and the shortest history."""
        changes = {
            name: getattr(other, name)
            for other in others
            for name in CHOICES
            if getattr(other, name) != getattr(self, name)
        }
        return replace(self, history=min((each.history for each in others), key=len), **changes)

    def _changed_options(self) -> list[str]:
        options = fields(self)[2:]
        return [each.name for each in options if getattr(self, each.name) != each.default]


def parse(label: str) -> Recipe:
    words = label.split()
    require(len(words) >= 2, f"a label is STORE EVENT,EVENT… [OPTION=CHOICE]…, not `{label}`")
    store, history, *rest = words
    options = dict(word.partition("=")[::2] for word in rest)
    for name, choice in options.items():
        require(name == "kind" or choice in CHOICES.get(name, ()), f"no such {name}={choice}")
    recipe = Recipe(store, () if history == "nothing" else tuple(history.split(",")), **options)
    require(recipe.kind in EVENTS.get(store, {}), f"the lab has no {store} {recipe.kind}")
    for event in recipe.history:
        known = [*EVENTS[store][recipe.kind], *INTERLUDES]
        require(event in known, f"{event} is none of {', '.join(known)}")
    require(not recipe.contradiction(), f"`{label}`: {recipe.contradiction()}")
    return recipe
