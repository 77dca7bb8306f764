"""Real Terraform on the backends of the clouds and of HCP Terraform."""

import json
import re
from collections.abc import Callable
from contextlib import AbstractContextManager

from ..backends import hcp
from ..failure import require
from ..folder import Folder, Result
from .project import DOOMED, KEPT, Project

WRITE = ("--write", "--yes")
MUST_BE_PROD = """variable "stage" {
  default = "dev"
  validation {
    condition     = var.stage == "prod"
    error_message = "Wrong stage."
  }
}
"""


def populated(folder: Folder, block: str) -> Project:
    folder.write("backend.tf", f"terraform {{\n{block}\n}}\n")
    project = Project(folder, "terraform", None)
    project.populate()
    return project


def write_and_undo(project: Project) -> None:
    written = project.folder.run(*project.forget(*WRITE))
    require("No plan" not in written.text, "the write was not planned first")
    project.require_addresses(KEPT, when="after the write")
    project.folder.run(*project.tfmend("undo", "--yes"))
    project.require_addresses(KEPT, DOOMED, when="after the undo")


def unlock_as_told(project: Project, refusal: Result) -> None:
    told = re.findall(r"force-unlock ([^`\s]+)", refusal.exits(1).err)
    require(told, "the refusal has no force-unlock command")
    project.terraform("force-unlock", "-force", told[0])


def blobs(backend: Callable[[Folder], AbstractContextManager[str]], folder: Folder) -> None:
    with backend(folder) as block:
        project = populated(folder, block)
        write_and_undo(project)
        folder.attempt(*project.tfmend("scan", "--workspace", "stagign")).exits(1)
        require("stagign" not in project.terraform("workspace", "list").out, "a workspace was made")
        # The provisioner's parent is Terraform, which dies with the lock in its hands.
        killer = 'provisioner "local-exec" {\ncommand = "kill -9 $PPID"\n}\n'
        folder.attempt(*project.declare_later(killer))
        (folder.path / "later.tf").unlink()
        unlock_as_told(project, folder.attempt(*project.forget(*WRITE)))
        folder.run(*project.forget(*WRITE))


def hcp_terraform(kind: str, folder: Folder) -> None:
    with hcp.workspace(folder) as workspace:
        project = populated(folder, hcp.block(kind))
        workspace.mode = "remote"
        other_versions(project, workspace)
        locks(project, workspace)
        variables(project, workspace)
        workspace.exists = False
        folder.attempt(*project.tfmend("scan")).exits(1)
        require(not workspace.exists, "a scan created the workspace")


def variables_from_environment(folder: Folder) -> None:
    """Terraform sends TF_VAR_* with a run, where it overrules the workspace's own value."""
    with hcp.workspace(folder) as workspace:
        project = populated(folder, hcp.block("cloud"))
        workspace.mode = "remote"
        workspace.variables = [{"key": "stage", "value": "dev", "category": "terraform"}]
        folder.write("variables.tf", MUST_BE_PROD)
        folder.attempt(*project.tfmend("guard")).exits(3)
        folder.run(*project.tfmend("guard"), env={"TF_VAR_stage": "prod"})


def other_versions(project: Project, workspace: hcp.Workspace) -> None:
    own = json.loads(workspace.state)["terraform_version"]
    minor, before = int(own.split(".")[1]), workspace.state
    workspace.version = f"1.{minor + 1}.0"
    refusal = project.folder.attempt(*project.forget(*WRITE)).exits(1)
    require(f"1.{minor + 1}" in refusal.err, "the refusal does not name the workspace's version")
    require(workspace.state == before, "an older Terraform wrote the state")
    workspace.version = f"1.{minor - 1}.0"
    write_and_undo(project)
    workspace.version = own


def locks(project: Project, workspace: hcp.Workspace) -> None:
    workspace.locked_by = ("runs", "run-a1B2")
    refusal = project.folder.attempt(*project.forget(*WRITE))
    require("run-a1B2" in refusal.err, "the refusal does not name the run that holds the lock")
    unlock_as_told(project, refusal)
    workspace.accepts_state = False
    refusal = project.folder.attempt(*project.forget(*WRITE))
    require(workspace.locked_by, "the failed upload left no lock, so this tests nothing")
    unlock_as_told(project, refusal)
    workspace.accepts_state = True


def variables(project: Project, workspace: hcp.Workspace) -> None:
    project.folder.write("variables.tf", MUST_BE_PROD)
    workspace.variables = [{"key": "stage", "value": "prod", "category": "terraform"}]
    project.folder.run(*project.tfmend("guard"))
    workspace.variables = [{"key": "stage", "sensitive": True, "category": "terraform"}]
    refusal = project.folder.attempt(*project.tfmend("guard"))
    require(
        refusal.code and "sensitive" in refusal.text, "a default stood in for a sensitive value"
    )
    can_save_plan = "cloud {" in (project.folder.path / "backend.tf").read_text()
    require(("-out=" in refusal.text) == can_save_plan, "the way to a run's plan does not fit")
    require("admin rights" in " ".join(refusal.text.split()), "the advice hides what it needs")
    project.folder.run(*project.tfmend("guard", "--var", "stage=prod"))
