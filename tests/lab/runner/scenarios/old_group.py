"""A vault was made again in another group, and the configuration still gives the old one.

A repoint would then make the apply replace the live vault.
"""

import json

from .. import findings, guard, staging, verdicts
from ..failure import require
from ..folder import Folder
from ..incidents import Incident
from ..tfmend import Tfmend
from .project import Project

NEW, OLD = '"rg-platform"', '"rg-app"'

REPEATED_KEY = """locals {
  tags = {
    team = "shop"
    env  = "prod"
    team = "shop"
  }
}
"""

ELSEWHERE = """data "terraform_remote_state" "groups" {{
  backend = "local"
  config  = {{ path = "{path}" }}
}}
"""


def repeated_key(incident: Incident, folder: Folder) -> None:
    tfmend = Tfmend(folder, incident)
    wanted = _advice_with_old_default(tfmend)
    folder.replace("main.tf", NEW, OLD)
    folder.write("tags.tf", REPEATED_KEY)
    _require_held_back(incident, tfmend, wanted)


def variable_from_environment(incident: Incident, folder: Folder) -> None:
    tfmend = Tfmend(folder, incident)
    wanted = _advice_with_old_default(tfmend)
    require(_advice(tfmend, "--var", "vault_group=rg-app") == wanted, "--var is not heeded")
    folder.env["TF_VAR_vault_group"] = "rg-app"
    _require_held_back(incident, tfmend, wanted)


def _advice(tfmend: Tfmend, *arguments: str) -> set[tuple[str, str]]:
    scan = tfmend.live("scan", "--format", "json", *arguments)
    return {(row["address"], row["repair"]) for row in findings.parse(scan)}


def _advice_with_old_default(tfmend: Tfmend) -> set[tuple[str, str]]:
    staging.spend(tfmend.folder)
    tfmend.folder.replace("main.tf", NEW, OLD)
    advice = _advice(tfmend)
    tfmend.folder.replace("main.tf", OLD, NEW)
    require(advice != _advice(tfmend), "the group in the configuration does not change the advice")
    return advice


def _require_held_back(incident: Incident, tfmend: Tfmend, wanted: set[tuple[str, str]]) -> None:
    advice, before = _advice(tfmend), staging.contents(tfmend.folder)
    require(advice == wanted, f"the advice is {sorted(advice)}, not {sorted(wanted)}")
    for flags in ((), ("--no-rehearse",)):
        write = tfmend.live("fix", "--write", "--yes", *flags)
        require(write.code in (0, 1), f"`{write.command}` exited {write.code}")
        require(staging.contents(tfmend.folder) == before, f"`{write.command}` wrote the repoint")
        verdicts.require_not_cleared(write)
    guard.check(tfmend, incident.guard)


def rehearsal(project: Project, incident: Incident) -> None:
    folder, tfmend, before = project.folder, Tfmend(project.folder, incident), project.stored()
    fix = ("fix", "--binary", project.program)
    by_argument = tfmend.live(*fix, "--write", "--yes", "--", "-var", "vault_group=rg-app")
    require(project.stored() == before, "the plan's arguments did not stop the write")
    verdicts.require_not_cleared(by_argument)

    original = (folder.path / "main.tf").read_text()
    take_old_group_from_another_state(folder)
    refusal = tfmend.live(*fix, "--write", "--yes").exits(1)
    require(project.stored() == before, "a refused rehearsal changed the state")
    require("azurerm_key_vault.main" in refusal.text, "the refusal does not name the vault")
    require("#!" not in tfmend.live(*fix, "--emit", "sh").exits(1).out, "it exported the repair")
    dry = tfmend.live(*fix, "--rehearse").exits(0)
    verdicts.require_not_cleared(dry)
    offers = [line for line in verdicts.next_lines(dry) if "--write" in line]
    require(not offers, "a dry run offers what its rehearsal objects to")

    folder.write("main.tf", original)
    verdicts.require_cleared(tfmend.live(*fix, "--write", "--yes").exits(0))
    staging.judge(folder)


def take_old_group_from_another_state(folder: Folder) -> None:
    """No reading of the `.tf` files can show the group now. Only a plan can."""
    outputs = {"vault": {"type": "string", "value": "rg-app"}}
    state = {"version": 4, "serial": 1, "lineage": "groups", "outputs": outputs, "resources": []}
    path = folder.write(".lab/groups.tfstate", json.dumps(state))
    folder.replace("main.tf", "var.vault_group", "data.terraform_remote_state.groups.outputs.vault")
    folder.write("main.tf", (folder.path / "main.tf").read_text() + ELSEWHERE.format(path=path))
