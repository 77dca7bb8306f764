"""Which releases of Terraform and its providers the lab runs, and what the old ones lack."""

import os
import re
from pathlib import Path

from .failure import Skipped

HELP = "LAB_RELEASES=old runs old releases of Terraform and the providers."
# `setup` has refused any other word than these two.
NAME = os.environ.get("LAB_RELEASES") or "current"
ARE_OLD = NAME == "old"
_OLD_SPELLINGS = Path(__file__).resolve().parent.parent / "old-spellings.sed"

# What shows in a configuration, and why the old releases cannot take it.
_LACKED_BY_OLD = {
    r"\w_wo +=": "Terraform 1.5 has no write-only arguments",
    r"\bephemeral +[\"=]": "Terraform 1.5 has no ephemeral values",
    r"\bremoved +\{": "Terraform 1.5 has no `removed` blocks",
    r'"vault_kv_secret(_v2)?"': "vault 3.0 has no vault_kv_secret or vault_kv_secret_v2",
    r"\bauto_rotate_period\b": "vault 3.0 has no auto_rotate_period",
    r"\bkubernetes_secret_v1_data\b": "kubernetes 2.23 has no kubernetes_secret_v1_data",
}


def lacking(configuration: str) -> str | None:
    """Why these releases cannot take the text."""
    if not ARE_OLD:
        return None
    for pattern, reason in _LACKED_BY_OLD.items():
        if re.search(pattern, configuration):
            return reason
    return None


def respelled(configuration: str) -> str:
    """With these releases' names for the arguments."""
    if not ARE_OLD:
        return configuration
    for current, old in re.findall(r"^s/(.+)/(.*)/$", _OLD_SPELLINGS.read_text(), re.MULTILINE):
        configuration = configuration.replace(current, old)
    return configuration


def skip_if_lacking(configuration: str) -> None:
    if reason := lacking(configuration):
        raise Skipped(reason)
