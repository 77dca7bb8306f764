"""When a repair needs a decision that is not tfmend's to make.

The reason must be a fact of the store or the recipe. Nothing that tfmend says can make one.
"""

from ..stores.holdings import Holdings, Standing, Version
from ..verdicts import Report
from .outside.outsider import OUTSIDE_MARK
from .root import Root

RENEWING = ("rotate", "rotate_twice", "recreate", "vault_recreate", "purge", "vault_purge")


def reason(root: Root, holdings: Holdings, open_addresses: set[str]) -> str | None:
    recipe, objects = root.recipe, list(holdings.values())
    if found := _container_is_elsewhere(root):
        return found
    if any(versions[-1].standing == Standing.DISABLED for versions in objects):
        return "someone disabled the newest version: enable it, or add another"
    if _newest_is_spent(root, objects):
        return "the newest version is expired or destroyed: add another"
    if recipe.team_writes_value and any(OUTSIDE_MARK in (each[-1].value or "") for each in objects):
        return "the team and an outsider each gave a new value: choose one"
    sends_value = recipe.store == "vault" and recipe.meant == "tag"
    sends_value &= not recipe.has_no_own_tags_in_vault
    if sends_value and any(OUTSIDE_MARK in (each[-1].value or "") for each in objects):
        return "the team's new label sends the old value too: drop it, or take the live value"
    replaces_version = recipe.kind == "secret" and not recipe.shares_container
    replaces_version |= recipe.kind == "immutable"
    is_replaced = replaces_version and recipe.team_writes_value and recipe.ignore == "none"
    if is_replaced and recipe.lifecycle == "prevent_destroy":
        return "prevent_destroy forbids the team's own new value: give up one of them"
    is_write_only = recipe.value in ("write_only", "ephemeral")
    if recipe.kind == "immutable" and is_write_only and recipe.team_writes_value:
        return "an immutable Secret takes a write-only value only when it is replaced: decide that"
    is_rotated = bool({"rotate", "rotate_twice"} & set(root.happened))
    if (recipe.store, recipe.kind, recipe.consumer) == ("azure", "key", "pin") and is_rotated:
        return "a consumer has the key's old version: decide whether to re-key it"
    only_pasted = recipe.consumer == "typed" and all("_app" in each for each in open_addresses)
    # A Secret that is made again has the name that was pasted.
    if (
        only_pasted
        and recipe.store != "kubernetes"
        and {"purge", "vault_purge"} & set(root.happened)
    ):
        return "a pasted reference is to an object that was purged: choose another"
    return None


def open_addresses(*reports: Report) -> set[str]:
    """What tfmend still has something to say about."""
    parts = ("harms", "failures", "doubts")
    rows = [row for each in reports for part in parts for row in each["apply"][part]]
    rows += [row for each in reports for row in each["findings"]]
    return {row["address"] or "" for row in rows}


def _container_is_elsewhere(root: Root) -> str | None:
    recipe, outsider = root.recipe, root.outsider
    present = outsider.container_id(outsider.struck)
    if not present:
        is_external = recipe.container != "managed"
        return (
            "the container is gone, and is not managed here: name another" if is_external else None
        )
    is_given_by_id = recipe.container not in ("managed", "data")
    files = [*root.folder.path.glob("*.tf"), *root.folder.path.glob("*.tfvars")]
    # A reference that is pasted into the consumer does not give the container's id.
    lines = [line for file in files for line in file.read_text().splitlines()]
    known = [line for line in lines if "DB_PASSWORD" not in line]
    known += root.configuration.variable_arguments
    known += root.configuration.environment.values()
    if not any((present if is_given_by_id else outsider.place) in text for text in known):
        return "the container has another id than the configuration gives: accept or undo that"
    return None


def has_lasting_expiry(root: Root) -> bool:
    """azurerm then plans the same update for ever, whatever the state says."""
    return root.recipe.kind == "secret" and _fate_of_newest(root) == "expire"


def _fate_of_newest(root: Root) -> str | None:
    events = [each for each in root.happened if each in (*RENEWING, "expire", "destroy_newest")]
    return events[-1] if events and events[-1] not in RENEWING else None


def _newest_is_spent(root: Root, objects: list[list[Version]]) -> bool:
    if not _fate_of_newest(root):
        return False
    if root.recipe.store == "vault":
        # Where each secret has an older version left, `vault kv rollback` is a cure.
        return len(objects) < len(root.recipe.names)
    # A key version that is scheduled for destruction can be restored.
    return (root.recipe.store, root.recipe.kind) != ("gcp", "key")
