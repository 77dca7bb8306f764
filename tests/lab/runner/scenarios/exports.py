"""Exported scripts that need no cloud."""

import shutil

from .. import scripts
from ..failure import require
from ..paths import STATES
from ..scripts import Script
from .project import DOOMED, KEPT, LATER, Project


def guards(project: Project, shell: str) -> None:
    def export() -> Script:
        return scripts.save(project.folder, shell, project.folder.run(*project.forget(*emit)))

    emit = ("--emit", shell)
    project.populate()
    script = export()
    _refuses_another_workspace(project, script)
    project.folder.run(*project.declare_later())
    _refuses(project, script, "a moved state")

    script = export()
    script.attempt().exits(0)
    project.require_addresses(KEPT, LATER, when="after the script")
    # With the instance back, a second run has something to remove.
    project.apply(f"-target={DOOMED}")
    _refuses(project, script, "a second run")


def _refuses(
    project: Project, script: Script, what: str, env: dict[str, str] | None = None
) -> None:
    before = project.stored()
    refusal = script.attempt(env)
    require(project.stored() == before, f"the script changed the state on {what}")
    require(refusal.code != 0, f"the script exited 0 on {what}")
    require(refusal.text.strip(), f"the script refused {what} without a word")


def _refuses_another_workspace(project: Project, script: Script) -> None:
    if project.remote:
        _refuses(project, script, "a wrong workspace", {"TF_WORKSPACE": "twin"})
        return
    # The same lineage and serial, so that only the name tells them apart.
    project.terraform("workspace", "new", "twin")
    twin = project.folder.path / "terraform.tfstate.d" / "twin" / "terraform.tfstate"
    shutil.copy(project.state_file, twin)
    _refuses(project, script, "a wrong workspace")
    require(twin.read_bytes() == project.stored(), "the script changed the wrong workspace")
    project.terraform("workspace", "select", "default")


def odd_keys(project: Project, shell: str) -> None:
    addresses = (STATES / "odd-keys.tfstate.addresses").read_text().splitlines()
    project.folder.write("main.tf", "")
    project.init()
    project.terraform("state", "push", STATES / "odd-keys.tfstate")
    # In two halves, so that removing too much shows as well.
    for doomed, left in ((addresses[::2], addresses[1::2]), (addresses[1::2], [])):
        flags = [word for address in doomed for word in ("--forget", address)]
        export = project.folder.run(
            *project.tfmend("fix", *flags, "--emit", shell, "--no-rehearse")
        )
        scripts.save(project.folder, shell, export).attempt().exits(0)
        project.require_addresses(*left, when="after the script")
