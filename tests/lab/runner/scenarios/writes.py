"""Writes reach the right state, and can be taken back."""

from ..failure import require
from .project import DOOMED, KEPT, LATER, Project


def undo(project: Project) -> None:
    project.populate()
    forgotten = project.id_of(DOOMED)
    project.folder.run(*project.forget("--write", "--yes"))
    project.folder.run(*project.declare_later())
    project.require_addresses(KEPT, LATER, when="before the undo")
    project.folder.run(*project.tfmend("undo", "--yes"))
    project.require_addresses(KEPT, DOOMED, LATER, when="after the undo")
    require(project.id_of(DOOMED) == forgotten, "the undo brought back another instance")
    project.terraform("plan", "-detailed-exitcode", "-no-color")


def workspaces(project: Project) -> None:
    project.populate()
    folder, default = project.folder, project.stored()
    for mistyped in (project.tfmend("scan"), project.forget("--write", "--yes")):
        refusal = folder.attempt(*mistyped, "--workspace", "stagign").exits(1)
        require("stagign" in refusal.err, "the refusal does not name the workspace")
    require(project.stored() == default, "a mistyped workspace changed the default one")
    if project.remote:
        # The http backend has the default workspace alone.
        folder.run(*project.forget("--write", "--yes", "--workspace", "default"))
        project.require_addresses(KEPT, when="in the default workspace")
        return
    require("stagign" not in project.terraform("workspace", "list").out, "a workspace was created")
    project.terraform("workspace", "new", "staging")
    project.apply()
    project.terraform("workspace", "select", "default")
    folder.run(*project.forget("--write", "--yes", "--workspace", "staging"))
    require(project.stored() == default, "--workspace staging changed the default workspace")
    selected = project.terraform("workspace", "show").out.strip()
    require(selected == "default", f"--workspace left {selected} selected")
    project.terraform("workspace", "select", "staging")
    project.require_addresses(KEPT, when="in the named workspace")
