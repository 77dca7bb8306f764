"""States that can be reached only through their directory, whose signs choose the program."""

import json

from .. import guard, leftovers, verdicts
from ..failure import require
from ..incidents import Guarded
from ..paths import PLUGINS
from .project import BEFORE, DOOMED, KEPT, Project

FORGET = ("tfmend", "fix", "--forget", DOOMED, "--write", "--yes")
GUARD = ("tfmend", "guard", "--format", "json")
FAILING = 'output "broken" {\n  value = file("absent.txt")\n}\n'

UNIT = """terraform_binary = "{program}"
terraform {{
  source = "./module"
  extra_arguments "offline" {{
    commands  = ["init"]
    arguments = ["-plugin-dir={plugins}"]
  }}
  before_hook "noise" {{
    commands = ["state", "plan"]
    execute  = ["echo", "hook says {{hello}}"]
  }}
}}
"""

ENCRYPTION = """terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = "a-throwaway-lab-passphrase"
      iterations = 200000
    }
    method "aes_gcm" "main" {
      keys = key_provider.pbkdf2.main
    }
    state {
      method   = method.aes_gcm.main
      enforced = true
    }
  }
}
"""


def terragrunt(project: Project) -> None:
    folder = project.folder
    folder.write("module/main.tf", BEFORE + (project.remote.block if project.remote else ""))
    unit = UNIT.format(program=project.program, plugins=PLUGINS[project.program])
    folder.write("terragrunt.hcl", unit)
    folder.run("terragrunt", "apply", "-auto-approve", "-no-color")
    verdicts.require_cleared(folder.run(*FORGET))
    listed = folder.run("terragrunt", "state", "list").out
    require(KEPT in listed, f"the unit lost {KEPT}")
    require(DOOMED not in listed, f"the unit still has {DOOMED}")
    require(not project.state_file.exists(), "a state appeared beside terragrunt.hcl")
    with leftovers.none(folder):
        guard.judge(folder.attempt(*GUARD), Guarded(0))
    # The plan must be of the source as it is now, not of Terragrunt's cached copy.
    folder.write("module/broken.tf", FAILING)
    guard.judge(folder.attempt(*GUARD), Guarded(3))


def encrypted(project: Project) -> None:
    project.folder.write("encryption.tf", ENCRYPTION)
    project.populate()
    project.folder.run(*FORGET)
    require("encrypted_data" in json.loads(project.stored()), "the state is no longer encrypted")
    project.require_addresses(KEPT, when="after the write")
    backups = list((project.folder.private / "tfmend" / "history").glob("*.tfstate"))
    is_encrypted = ["encrypted_data" in json.loads(backup.read_text()) for backup in backups]
    require(is_encrypted == [True], "the backup of an encrypted state is not encrypted")
    project.folder.run("tfmend", "undo", "--yes")
    project.require_addresses(KEPT, DOOMED, when="after the undo")
