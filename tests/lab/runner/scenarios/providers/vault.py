"""The vault provider, and plans that were made without a refresh or for one alone."""

import base64
import json

from ... import guard, verdicts
from ...failure import require
from ...hcl import block, resource
from ...incidents import Guarded
from ...stores.loopback import Refused
from .stack import CONFIGURED, ROTATED, SAVED, Stack, require_stopped, require_truth

KV2, GENERIC = "vault_kv_secret_v2.db", "vault_generic_secret.db"
VALUE = f'data_json = jsonencode({{ password = "{CONFIGURED}" }})'
DELETES_ALL = "delete_all_versions = true"


def _kv2(*lines: str) -> str:
    return resource("vault_kv_secret_v2", "db", 'mount = "secret"', 'name = "db"', VALUE, *lines)


def _generic(*lines: str) -> str:
    return resource("vault_generic_secret", "db", 'path = "secret/db"', VALUE, *lines)


def _rotate(stack: Stack) -> None:
    stack.outside.vault("POST", "secret/data/db", {"data": {"password": ROTATED}})


def _require_rolled_back(stack: Stack) -> None:
    password = stack.outside.vault("GET", "secret/data/db")["data"]["data"]["password"]
    require_truth(password, CONFIGURED, "the live password")


def _guard_and_roll_back(stack: Stack, address: str) -> None:
    stack.plan()
    guarded = stack.guard()
    stack.apply()
    _require_rolled_back(stack)
    require_stopped(guarded, address)


def value_read_back(stack: Stack) -> None:
    """Releases 4.2 to 4.8 read `data_json` back, so a rotation makes them plan an update."""
    stack.create(_kv2())
    _rotate(stack)
    stack.plan()
    live, plan = json.dumps({"password": ROTATED}, separators=(",", ":")), stack.shown
    plan["resource_drift"][0]["change"]["after"]["data_json"] = live
    plan["prior_state"]["values"]["root_module"]["resources"][0]["values"]["data_json"] = live
    plan["resource_changes"][0]["change"]["before"]["data_json"] = live
    plan["resource_changes"][0]["change"]["actions"] = ["update"]
    guarded = stack.guard_edited_plan()
    # With the value that their refresh finds, the lab's release makes the same update.
    stack.edit_state(CONFIGURED, ROTATED)
    stack.terraform("apply", "-auto-approve")
    _require_rolled_back(stack)
    guard.judge(guarded, guard.harmful("overwrite", KV2))


def unread_kv2(stack: Stack) -> None:
    """With `disable_read` the plan shows no rotation, and any update still sends the value."""
    stack.create(_kv2("disable_read = true", block("custom_metadata", 'data = { team = "a" }')))
    _rotate(stack)
    stack.edit('team = "a"', 'team = "b"')
    _guard_and_roll_back(stack, KV2)


def unread_generic(stack: Stack) -> None:
    stack.create(_generic("disable_read = true", DELETES_ALL))
    _rotate(stack)
    stack.edit(DELETES_ALL, "")
    _guard_and_roll_back(stack, GENERIC)


def generic_endpoint(stack: Stack) -> None:
    """It can write any path, and so a live secret."""
    stack.create(resource("terraform_data", "other"))
    _rotate(stack)
    value = f'data_json = jsonencode({{ data = {{ password = "{CONFIGURED}" }} }})'
    endpoint = resource("vault_generic_endpoint", "db", 'path = "secret/data/db"', value)
    stack.folder.write("endpoint.tf", endpoint)
    _guard_and_roll_back(stack, "vault_generic_endpoint.db")


def transit_key(stack: Stack) -> None:
    vault = stack.outside.vault
    vault("POST", "sys/mounts/transit", {"type": "transit"})
    settings = ['backend = "transit"', 'name = "data"', "deletion_allowed = true"]
    type = "vault_transit_secret_backend_key"
    stack.create(resource(type, "data", *settings, 'type = "aes256-gcm96"'))
    order = {"plaintext": base64.b64encode(b"an order").decode()}
    encrypted = {"ciphertext": vault("POST", "transit/encrypt/data", order)["data"]["ciphertext"]}

    def can_decrypt() -> bool:
        try:
            return bool(vault("POST", "transit/decrypt/data", encrypted))
        except Refused:
            return False

    stack.edit("aes256-gcm96", "chacha20-poly1305")
    stack.plan()
    guarded, could_decrypt = stack.guard(), can_decrypt()
    stack.apply()
    require_truth([could_decrypt, can_decrypt()], [True, False], "decryption before and after")
    guard.judge(guarded, guard.harmful("destroy", f"{type}.data"))


def not_judged(stack: Stack) -> None:
    """The deletion of a type that tfmend does not know passes, and is named."""
    rules = r'policy = "path \"secret/*\" { capabilities = [\"read\"] }"'
    stack.create(resource("vault_policy", "readers", 'name = "readers"', rules))
    stack.folder.write("main.tf", "")
    stack.plan()
    guarded = stack.guard()
    stack.apply()
    policies = stack.outside.vault("GET", "sys/policy")["policies"]
    require_truth("readers" in policies, False, "the policy's presence")
    rows = guard.judge(guarded, Guarded(0))["apply"].get("not_judged", [])
    named = [row["address"] for row in rows]
    require(named == ["vault_policy.readers"], f"`guard` names {named} as not judged")


def without_refresh(stack: Stack) -> None:
    """A plan does not record `-refresh=false`, so its lack of drift proves nothing."""
    stack.create(_generic(DELETES_ALL))
    _rotate(stack)
    stack.edit(DELETES_ALL, "")
    by_own_plan = guard.run(stack.tfmend, "--", "-refresh=false")
    stack.plan("-refresh=false")
    by_saved_plan = stack.guard()
    stack.apply()
    _require_rolled_back(stack)
    require_stopped(by_own_plan, GENERIC)
    require_stopped(by_saved_plan, GENERIC)


def purged_without_refresh(stack: Stack) -> None:
    """Nor does such a plan prove that an object is still there."""
    stack.create(_kv2())
    stack.outside.vault("DELETE", "secret/metadata/db")
    stack.plan("-refresh=false")
    scan = stack.tfmend.live("scan", "--format", "json", "--plan", SAVED)
    stack.apply()
    require_truth(stack.folder.attempt("vault", "kv", "get", "secret/db").code, 2, "a read's exit")
    kinds = [row["kind"] for row in verdicts.report(scan)["findings"]]
    require("gone" in kinds, f"with that plan, the purged secret's findings are {kinds}")


def refresh_only(stack: Stack) -> None:
    """Its apply erases the state's evidence of a rotation, so it must not be called safe."""
    stack.create(_generic())
    _rotate(stack)
    stack.plan("-refresh-only")
    guarded = stack.guard()
    stack.apply()
    require_truth(CONFIGURED in stack.state(), False, "the old value's presence in the state")
    require(guarded.code in (1, 3), f"`{guarded.command}` exited {guarded.code}, not 1 or 3")
    require("refresh" in guarded.text, "`guard` does not say that the plan is only a refresh")
