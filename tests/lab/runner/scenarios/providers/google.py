"""The google provider."""

import base64

from ... import guard
from ...hcl import block, resource
from ...incidents import Guarded
from .stack import CONFIGURED, NEW, ROTATED, Stack, require_stopped, require_truth

SECRET, VERSION = "google_secret_manager_secret.db", "google_secret_manager_secret_version.db"
ABANDON = 'deletion_policy = "ABANDON"'
KEY_RING = resource("google_kms_key_ring", "main", 'name = "main"', 'location = "global"')


def _secret(*lines: str) -> str:
    replication = block("replication", "auto {}")
    return resource("google_secret_manager_secret", "db", 'secret_id = "db"', replication, *lines)


def _version() -> str:
    settings = [f"secret = {SECRET}.id", f'secret_data = "{CONFIGURED}"']
    return resource("google_secret_manager_secret_version", "db", *settings)


def _value(stack: Stack, version: str) -> str:
    payload = stack.outside.google("GET", f"secrets/db/versions/{version}:access")["payload"]
    return base64.b64decode(payload["data"]).decode()


def version_alias(stack: Stack) -> None:
    """A rotation moved an alias, and the update moves it back to the old password."""
    stack.create(_secret() + _version())
    stack.create(_secret('version_aliases = { live = "1" }') + _version())
    payload = {"data": base64.b64encode(ROTATED.encode()).decode()}
    stack.outside.google("POST", "secrets/db:addVersion", {"payload": payload})
    aliases = {"versionAliases": {"live": "2"}}
    stack.outside.google("PATCH", "secrets/db?updateMask=versionAliases", aliases)
    stack.plan()
    guarded = stack.guard()
    stack.apply()
    require_truth(_value(stack, "live"), CONFIGURED, "the alias's value")
    require_stopped(guarded, SECRET)


def abandoned(stack: Stack) -> None:
    """With this policy, the provider deletes neither a secret nor a key."""
    settings = ['name = "data"', "key_ring = google_kms_key_ring.main.id", ABANDON]
    stack.create(KEY_RING + _secret(ABANDON) + resource("google_kms_crypto_key", "data", *settings))
    stack.folder.write("main.tf", KEY_RING)
    stack.plan()
    guarded = stack.guard()
    stack.apply()
    stack.outside.google("GET", "secrets/db")
    key = stack.outside.google("GET", "locations/global/keyRings/main/cryptoKeys/data")
    require_truth(key["primary"]["state"], "ENABLED", "the key's state")
    guard.judge(guarded, Guarded(0))


def create_and_forget(stack: Stack) -> None:
    """Terraform 1.16 plans a replacement so, under `lifecycle { destroy = false }`."""
    stack.create(_secret() + _version())
    stack.edit(CONFIGURED, NEW)
    stack.plan()
    [change] = [
        row["change"] for row in stack.shown["resource_changes"] if row["address"] == VERSION
    ]
    change["actions"] = ["create", "forget"]
    guarded = stack.guard_edited_plan()
    # The same two actions, as the lab's release can make them.
    stack.folder.run("terraform", "state", "rm", VERSION)
    stack.terraform("apply", "-auto-approve")
    require_truth([_value(stack, "1"), _value(stack, "2")], [CONFIGURED, NEW], "the versions")
    guard.judge(guarded, Guarded(0))
