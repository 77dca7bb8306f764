"""Which secrets a plan writes, by names that a cloud's log of requests also gives."""

import json
import re
from typing import Any


def of_plan(shown: str) -> set[str]:
    """`shown` is the output of `show -json`."""
    names = set()
    for row in json.loads(shown).get("resource_changes", []):
        change = row["change"]
        # An update of the secret around a version writes no value.
        writes = {"create"} if row["type"] in CONTAINERS else {"create", "update"}
        if row["mode"] == "managed" and writes & set(change["actions"]):
            sides = [side for side in (change["before"], change["after"]) if side]
            names |= {_name(row["type"], side) for side in sides}
    return names - {""}


# While one of these is created, the plan does not yet know the secret of its version.
CONTAINERS = ("aws_secretsmanager_secret", "google_secret_manager_secret")


def _name(type: str, attributes: dict[str, Any]) -> str:
    def known(key: str) -> str:
        return attributes.get(key) or ""

    match type:
        case "azurerm_key_vault_secret":
            return known("name").lower()
        case "aws_ssm_parameter" | "aws_secretsmanager_secret":
            return known("name")
        case "aws_secretsmanager_secret_version":
            return aws_name(known("secret_id"))
        case "google_secret_manager_secret":
            return known("secret_id").lower()
        case "google_secret_manager_secret_version":
            return known("secret").rpartition("/")[2].lower()
        case "vault_kv_secret_v2":
            return f"{known('mount')}/{known('name')}"
        case "vault_kv_secret" | "vault_generic_secret" | "vault_generic_endpoint":
            return vault_name(known("path"))
        case "kubernetes_secret" | "kubernetes_secret_v1" | "kubernetes_secret_v1_data":
            [metadata] = attributes["metadata"]
            return f"{metadata.get('namespace') or 'default'}/{metadata.get('name')}"
    return ""


def aws_name(identifier: str) -> str:
    """Of a secret or a parameter, given its name or its ARN, with or without a version."""
    if secret := re.fullmatch(r"arn:.*:secret:(.+)-\w{6}", identifier):
        return secret[1]
    return re.sub(r"^arn:.*?:parameter|:\d+$", "", identifier)


def vault_name(path: str) -> str:
    return path.replace("/data/", "/", 1)
