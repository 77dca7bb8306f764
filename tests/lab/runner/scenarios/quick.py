"""Repairs in a stack that is large enough for a quick plan."""

from .. import verdicts
from ..failure import require
from ..folder import Result
from ..incidents import Incident
from ..tfmend import Tfmend
from . import old_group
from .project import DOOMED, KEPT, Project

MANY = 'resource "terraform_data" "many" {\n  count = 220\n}\n'
CALL = """module "user" {{
  source   = "./user"
  for_each = toset(["a", "b"])
  id       = {id}
}}
"""
USER = 'variable "id" {}\nresource "terraform_data" "it" {\n  triggers_replace = var.id\n}\n'
QUICK = "A quick plan covers"
WHOLE = "With the repair: "


def recreated_vault(project: Project, incident: Incident) -> None:
    folder, tfmend = project.folder, Tfmend(project.folder, incident)
    folder.write("many.tf", MANY)
    project.apply("-target=terraform_data.many")
    before, original = project.stored(), (folder.path / "main.tf").read_text()
    fix = ("fix", "--binary", project.program, "--write", "--yes")

    old_group.take_old_group_from_another_state(folder)
    _require_quick_refusal(tfmend.live(*fix), "azurerm_key_vault.main")
    require(project.stored() == before, "a refused repair changed the state")

    folder.write("main.tf", original)
    _require_quick_write(tfmend.live(*fix))


def unrecorded_dependent(project: Project) -> None:
    """The dependents are in a repeated module, and only the configuration says what they depend on."""
    folder = project.folder
    project.populate()
    folder.write("many.tf", MANY)
    folder.write("user/main.tf", USER)
    folder.write("call.tf", CALL.format(id=f'"{project.id_of(DOOMED)}"'))
    project.init()
    project.apply()
    folder.write("call.tf", CALL.format(id=f"{DOOMED}.id"))
    before = project.stored()

    _require_quick_refusal(folder.attempt(*project.forget("--write", "--yes")), "module.user[")
    require(project.stored() == before, "a refused repair changed the state")
    unused = project.tfmend("fix", "--forget", KEPT, "--write", "--yes")
    _require_quick_write(folder.attempt(*unused))


def _require_quick_refusal(result: Result, address: str) -> None:
    result.exits(1)
    require(QUICK in result.text and WHOLE not in result.text, "the quick plan did not refuse")
    require(address in result.text, f"the refusal does not name {address}")
    verdicts.require_not_cleared(result)


def _require_quick_write(result: Result) -> None:
    quick, _, whole = result.exits(0).out.partition(WHOLE)
    require(QUICK in quick and "Written: " in result.err, "the quick plan did not allow the write")
    require(not verdicts.SAFE.search(quick), "the quick plan cleared the apply")
    require(verdicts.SAFE.search(whole), "the whole plan did not clear the apply")
