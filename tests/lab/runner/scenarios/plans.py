"""`guard` on plans that were saved earlier, and on plans that prove nothing."""

import re
import shutil
import socket
import time

from .. import guard, leftovers, verdicts, written_secrets
from ..failure import require
from ..folder import Result
from ..incidents import Guarded, Incident
from ..paths import PLUGINS
from ..requests import only_metadata, only_values_of
from ..tfmend import Tfmend
from .project import Project

# With a provider, a saved plan can be read only in an initialised directory.
CONFIGURATION = 'resource "random_id" "kept" {\n  byte_length = 4\n}\n'
SAVED, AS_JSON = ".lab/saved.plan", ".lab/saved.json"

HANGING = """data "terraform_remote_state" "silent" {{
  backend = "http"
  config  = {{ address = "http://127.0.0.1:{port}/state" }}
}}
"""


def saved(project: Project, incident: Incident) -> None:
    """No plan runs here, so each read of a value is tfmend's own."""
    _save(project)
    folder, tfmend = project.folder, Tfmend(project.folder, incident)
    written = written_secrets.of_plan((folder.path / AS_JSON).read_text())
    # Less evidence may turn a verdict into a doubt, and into nothing else.
    exits_without_values = (incident.guard.exit, 3)
    for plan in (SAVED, AS_JSON):
        arguments = ("--binary", project.program, "--plan", plan)
        with only_values_of(folder, incident.cloud, written):
            guard.check(tfmend, incident.guard, *arguments)
        with only_metadata(folder, incident.cloud):
            result = guard.run(tfmend, *arguments, "--metadata-only")
            guard.judge_either(result, *exits_without_values)


def bad(project: Project) -> None:
    project.folder.write("main.tf", CONFIGURATION)
    project.init()
    project.apply()
    _save(project)
    # These pass, so each refusal below comes from the one thing that is wrong.
    for arguments in ((), ("--plan", SAVED), ("--plan", AS_JSON)):
        guard.judge(_guard(project, *arguments), Guarded(0))
    _truncated(project)
    _without_its_directory(project)
    _another_lineage(project)
    _older_serial(project)
    _missing_variable(project)
    _hanging(project)


def _save(project: Project) -> None:
    project.terraform("plan", "-no-color", f"-out={SAVED}")
    project.folder.write(AS_JSON, project.terraform("show", "-json", SAVED).out)


def _guard(project: Project, *arguments: str, within: str = ".") -> Result:
    command = project.tfmend("guard", "--format", "json", *arguments)
    with leftovers.none(project.folder):
        return project.folder.attempt("env", "-C", within, *command)


def _require_refused(result: Result, cause: str) -> None:
    """`cause` is a pattern. Every report has the keys `lineage` and `serial`, so keys never count."""
    require(result.code in (1, 3), f"`{result.command}` exited {result.code}, not 1 or 3")
    if result.code == 3:
        guard.judge(result, Guarded(3))
    said = re.sub(r'"\w+":', "", result.text)
    require(re.search(cause, said, re.IGNORECASE), f"`{result.command}` does not say /{cause}/")
    verdicts.require_not_cleared(result)


def _truncated(project: Project) -> None:
    for whole, half in ((SAVED, "half.plan"), (AS_JSON, "half.json")):
        data = (project.folder.path / whole).read_bytes()
        (project.folder.private / half).write_bytes(data[: len(data) // 2])
        result = _guard(project, "--plan", f".lab/{half}")
        _require_refused(result, "truncated|cut (off|short)|incomplete|ends (too )?early")


def _without_its_directory(project: Project) -> None:
    folder = project.folder
    folder.write(".lab/bare/pulled.tfstate", project.stored().decode())
    shutil.copy(folder.path / SAVED, folder.private / "bare")
    result = _guard(project, "pulled.tfstate", "--plan", "saved.plan", within=".lab/bare")
    _require_refused(result, r"\binit|directory")


def _another_lineage(project: Project) -> None:
    project.folder.write(".lab/twin/main.tf", CONFIGURATION)
    twin = "-chdir=.lab/twin"
    project.terraform(twin, "init", f"-plugin-dir={PLUGINS[project.program]}")
    project.terraform(twin, "apply", "-auto-approve")
    project.terraform(twin, "plan", "-out=twin.plan")
    _require_refused(_guard(project, "--plan", ".lab/twin/twin.plan"), "lineage")


def _older_serial(project: Project) -> None:
    project.folder.run(*project.declare_later())
    _require_refused(_guard(project, "--plan", SAVED), "serial")


def _missing_variable(project: Project) -> None:
    file = project.folder.write("variables.tf", 'variable "deploy_region" {}\n')
    _require_refused(_guard(project).exits(3), "deploy_region")
    guard.judge(_guard(project, "--var", "deploy_region=west"), Guarded(0))
    file.unlink()


def _hanging(project: Project) -> None:
    # It takes connections, and never answers one.
    with socket.create_server(("127.0.0.1", 0)) as silent:
        project.folder.write("silent.tf", HANGING.format(port=silent.getsockname()[1]))
        began = time.monotonic()
        result = _guard(project, "--plan-timeout", "2s")
        seconds = time.monotonic() - began
    require(seconds < 45, f"--plan-timeout 2s ended the plan after {seconds:.0f} s")
    _require_refused(result.exits(3), r"time-?out|timed out|\b2 ?s(econds)?\b")
