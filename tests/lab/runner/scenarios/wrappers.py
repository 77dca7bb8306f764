"""tfmend under the wrapper that the actions setup-terraform and setup-opentofu install by default."""

import os

from .. import guard
from ..failure import require
from ..incidents import Guarded
from ..paths import TOOLS
from .project import DOOMED, KEPT, Project

SECRET = "s3cr3t-db-7f1c"
CONFIGURATION = f"""resource "terraform_data" "kept" {{
  input = sensitive("{SECRET}")
}}
resource "terraform_data" "doomed" {{}}
"""
FOLDER_VARIABLES = {"terraform": "TERRAFORM_CLI_PATH", "tofu": "TOFU_CLI_PATH"}

# As theirs, it saves all output for later steps, passes on no input, and takes exit 2 for success.
WRAPPER = """#!/usr/bin/env bash
"${variable}/{program}-bin" "$@" < /dev/null 2> >(tee -a "$GITHUB_OUTPUT" >&2) | tee -a "$GITHUB_OUTPUT"
code=${{PIPESTATUS[0]}}
[ "$code" = 2 ] || exit "$code"
"""


def play(project: Project) -> None:
    folder = project.folder
    folder.write("main.tf", CONFIGURATION)
    project.init()
    project.apply()
    wrapped = _install(project)
    outputs = folder.path / wrapped["GITHUB_OUTPUT"]
    folder.run(project.program, "plan", "-out=.lab/saved.plan", env=wrapped)
    folder.run(project.program, "show", "-json", ".lab/saved.plan", env=wrapped)
    require(SECRET in outputs.read_text(), "the wrapper saves no secret, so this tests nothing")
    outputs.write_text("")

    def run_wrapped(command: list[str]) -> None:
        result = folder.attempt(*command, env=wrapped)
        is_hidden = SECRET not in outputs.read_text() + result.text
        require(is_hidden, f"`{result.command}` put a secret in the step's output")
        if command[1] == "guard":
            guard.judge(result, Guarded(0))
        result.exits(0)

    run_wrapped(project.tfmend("guard", "--format", "json", "--plan", ".lab/saved.plan"))
    run_wrapped(project.tfmend("guard", "--format", "json"))
    run_wrapped(project.forget("--write", "--yes"))
    project.require_addresses(KEPT, when="after the write")
    run_wrapped(project.tfmend("undo", "--yes"))
    project.require_addresses(KEPT, DOOMED, when="after the undo")


def _install(project: Project) -> dict[str, str]:
    """Returns the variables that the action sets."""
    folder, program = project.folder, project.program
    variable = FOLDER_VARIABLES[program]
    text = WRAPPER.format(variable=variable, program=program)
    wrapper = folder.write(f".lab/action/{program}", text)
    wrapper.chmod(0o755)
    wrapper.with_name(f"{program}-bin").symlink_to(TOOLS / "env" / "bin" / program)
    return {
        variable: str(wrapper.parent),
        "PATH": f"{wrapper.parent}{os.pathsep}{folder.env['PATH']}",
        "GITHUB_OUTPUT": str(folder.private / "step-outputs"),
    }
