"""The azurerm provider."""

import json
import re
from typing import Any

from ... import guard, stores, verdicts
from ...failure import require
from ...hcl import block, resource
from ...incidents import Guarded
from ...stores.holdings import Holdings
from .stack import CONFIGURED, NEW, Stack, require_failure, require_stopped, require_truth

VAULT = "kv-shop"
GROUP = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/rg-app"
IN_VAULT = f'key_vault_id = "{GROUP}/providers/Microsoft.KeyVault/vaults/{VAULT}"'
# Those of the incident azure-stale-consumer.
BUS, APP = "azurerm_key_vault_secret.bus", "azurerm_container_app.api"


def _holdings(stack: Stack) -> Holdings:
    return stores.read(stack.folder, "azure")


def _newest(stack: Stack, kind: str) -> Any:
    items = stack.outside.azure("dump")["vaults"][VAULT]["items"]
    return next(item for item in items if item["kind"] == kind)["versions"][-1]


def certificate_policy(stack: Stack) -> None:
    """It was renewed outside under another policy, and the update issues one under the old."""
    policy = _newest(stack, "certificates")["content"]["policy"]
    configured = policy["x509_props"]["subject"]
    policy["x509_props"]["subject"] = "CN=www.example.com"
    policy["key_props"]["key_size"] = 3072
    stack.outside.azure("add-certificate", VAULT, "web-tls", json.dumps(policy))
    # The incident's consumers have no part in this.
    stack.plan("-target=azurerm_key_vault_certificate.web")
    guarded = stack.guard()
    stack.apply()
    subject = _newest(stack, "certificates")["content"]["policy"]["x509_props"]["subject"]
    require_truth(subject, configured, "the newest subject")
    require_stopped(guarded, "azurerm_key_vault_certificate.web")


def unrecovered_key(stack: Stack) -> None:
    _unrecovered(stack, "key", 'key_type = "RSA"', "key_size = 2048", 'key_opts = ["wrapKey"]')


def unrecovered_secret(stack: Stack) -> None:
    _unrecovered(stack, "secret", f'value = "{CONFIGURED}"')


def _unrecovered(stack: Stack, noun: str, *settings: str) -> None:
    """With the provider's switch off, a create over a deleted object fails, and changes nothing."""
    switches = block("features", block("key_vault", f"recover_soft_deleted_{noun}s = false"))
    stack.folder.replace("providers.tf", "features {}", switches)
    stack.outside.azure("create-vault", VAULT, "rg-app")
    type = f"azurerm_key_vault_{noun}"
    stack.create(resource(type, "data", 'name = "data"', IN_VAULT, *settings))
    stack.outside.azure(f"delete-{noun}", VAULT, "data")
    stack.plan()
    guarded, before = stack.guard(), _holdings(stack)
    stack.apply_and_fail("deleted but recoverable")
    require_truth(_holdings(stack), before, "the vault")
    require_failure(guarded, f"{type}.data")


def _plan_new_value(stack: Stack) -> None:
    stack.folder.env["TF_VAR_connection_string"] = NEW
    stack.plan()


def _app_is_current(stack: Stack) -> bool:
    resources = stack.outside.azure("dump")["resources"].values()
    [app] = [each for each in resources if each["name"] == "ca-api"]
    return _newest(stack, "secrets")["id"] in json.dumps(app)


def lagging_consumer(stack: Stack) -> None:
    """The plan gives the consumer the secret's present version, which the apply then changes."""
    _plan_new_value(stack)
    guarded = stack.guard()
    stack.apply_and_fail("inconsistent final plan")
    require_failure(guarded, APP, BUS)


def second_apply(stack: Stack) -> None:
    """The plan does not foresee the secret's new version, so the consumer stays one behind."""
    stack.terraform("apply", "-auto-approve")
    _plan_new_value(stack)
    guarded = stack.guard()
    stack.apply()
    after_first = _app_is_current(stack)
    stack.terraform("apply", "-auto-approve")
    is_current = [after_first, _app_is_current(stack)]
    require_truth(is_current, [False, True], "the app's being current after each apply")
    notices = guard.judge(guarded, Guarded(0))["apply"].get("notices", [])
    said = [row["says"] for row in notices if row["address"] in (APP, BUS)]
    require(re.search("second|again|twice", " ".join(said)), "no notice asks for a second apply")


def destroy_while_unlisted(stack: Stack) -> None:
    """The provider finds a vault by the subscription's list, which lacks it."""
    stack.plan("-destroy")
    plain = stack.guard()
    harms = verdicts.report(plain)["apply"]["harms"]
    allowed = stack.guard(*(f"--allow={row['allow']}" for row in harms if row.get("allow")))
    before = _holdings(stack)
    stack.apply_and_fail("to determine the Resource ID for the Key Vault")
    require_truth(_holdings(stack), before, "the vault")
    contents = ("azurerm_key_vault_secret.db", "azurerm_key_vault_key.data")
    report = guard.judge(plain, guard.harmful("destroy", "azurerm_key_vault.main", *contents))
    require(report["apply"]["failures"], "beside the deletions, `guard` predicts no failure")
    require_failure(allowed, "azurerm_key_vault.main", *contents)
