"""Exports that import: these need a provider and its cloud."""

import json
import re
from pathlib import Path

from .. import scripts, staging
from ..failure import require
from ..incidents import Incident
from ..paths import AZURE_CONTROL
from ..tfmend import Tfmend
from .project import Project

SECRET = "azurerm_key_vault_secret.db"


def failing_import(project: Project, incident: Incident) -> None:
    folder, tfmend = project.folder, Tfmend(project.folder, incident)
    staged = folder.write(".lab/staged.tfstate", project.stored().decode())
    for shell in scripts.SHELLS:
        export = tfmend.live("fix", "--binary", project.program, "--emit", shell, "--no-rehearse")
        script = scripts.save(folder, shell, export)
        # A 403 gets past the script's trial import and its `state rm`.
        folder.run(AZURE_CONTROL, "deny", "kv-shop", "data")
        failed = script.attempt()
        folder.run(AZURE_CONTROL, "allow", "kv-shop")
        require(failed.code != 0, f"the {shell} script exited 0 though its import failed")
        _require_way_forward(failed.text, shell)
        project.terraform("state", "push", "-force", staged)
    # The incidents run the sh script to its end; this does so for PowerShell.
    export = tfmend.live("fix", "--binary", project.program, "--emit", "pwsh")
    scripts.save(folder, "pwsh", export).attempt().exits(0)
    staging.judge(folder)


def _require_way_forward(text: str, shell: str) -> None:
    require("do not apply" in text.lower(), f"the failed {shell} script does not warn of applying")
    remaining = rf"\bimport .*{re.escape(SECRET)}.*/secrets/db-password/"
    require(re.search(remaining, text), f"the failed {shell} script omits the import that is left")
    named = [Path(word.rstrip(".")) for word in re.findall(r"/[\w./-]+", text)]
    backups = [file for file in named if file.is_file() and b'"db-password"' in file.read_bytes()]
    require(backups, f"the failed {shell} script names no backup that holds the secret")


def import_blocks(project: Project, incident: Incident) -> None:
    folder = project.folder
    export = Tfmend(folder, incident).live("fix", "--binary", project.program, "--emit", "hcl")
    blocks = export.exits(0).out
    removal = rf"state rm\b[\s\S]*{re.escape(SECRET)}"
    require(re.search(removal, blocks), "the blocks do not mention the `state rm` they need")
    folder.write("imports.tf", blocks)
    project.terraform("state", "rm", SECRET)
    project.terraform("plan", "-no-color", "-out=.lab/plan")
    plan = json.loads(project.terraform("show", "-json", ".lab/plan").out)
    change = next(row["change"] for row in plan["resource_changes"] if row["address"] == SECRET)
    require("importing" in change, f"the plan does not import {SECRET}")
    require("delete" not in change["actions"], f"the plan replaces {SECRET}")
    staging.judge(folder)
