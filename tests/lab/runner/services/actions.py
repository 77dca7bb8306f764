"""A job of GitHub Actions, as far as `action.yml` and the example workflows need one."""

import json
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ..failure import require
from ..folder import Folder, Result
from ..paths import PROJECT
from . import github

Step = dict[str, Any]
ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())


@dataclass(frozen=True)
class Used:
    """What one use of the action came to."""

    failed: bool
    outputs: dict[str, str]
    log: str


@dataclass
class Job:
    folder: Folder
    # Of the API's stand-in, and of the server that has the release.
    api: str
    server: str
    commit: str
    event: str = "pull_request"
    token: str = github.TOKEN
    index: int = 0
    attempt: int = 1
    matrix: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.temporary = Path(tempfile.mkdtemp(prefix="job-", dir=self.folder.private))
        pull_request = {"number": github.NUMBER, "head": {"sha": self.commit}}
        (self.temporary / "event").write_text(json.dumps({"pull_request": pull_request}))
        for name in ("path", "summary"):
            (self.temporary / name).touch()

    def run(self, steps: list[Step]) -> bool:
        """Whether the job passes. Other actions than ours are left out."""
        failed, values = False, {f"matrix.{name}": value for name, value in self.matrix.items()}
        for step in steps:
            if not _runs(step, failed):
                continue
            if "run" in step:
                failed |= self.script(step, values)[0].code != 0
            elif "/tfmend@" in step["uses"]:
                inputs = {name: _filled(text, values) for name, text in step["with"].items()}
                failed |= self.use(**inputs).failed
        return not failed

    def use(self, **inputs: str) -> Used:
        require(set(inputs) <= set(ACTION["inputs"]), f"the action lacks an input of {inputs}")
        values, failed, log = self.values(inputs), False, ""
        for step in ACTION["runs"]["steps"]:
            if not _runs(step, failed):
                continue
            result, outputs = self.script(step, values)
            values |= {f"steps.{step.get('id')}.outputs.{name}": outputs[name] for name in outputs}
            failed |= result.code != 0 and not step.get("continue-on-error")
            log += result.text
        require(self.token not in log, "the action's log shows its token")
        outputs = {name: _filled(it["value"], values) for name, it in ACTION["outputs"].items()}
        return Used(failed, outputs, log)

    def values(self, inputs: dict[str, str]) -> dict[str, str]:
        values = {
            "github.token": self.token,
            "github.server_url": self.server,
            "github.action_repository": "acme/tfmend",
            "strategy.job-index": str(self.index),
        }
        for name, described in ACTION["inputs"].items():
            values[f"inputs.{name}"] = inputs.get(name, _filled(described["default"], values))
        return values

    def script(self, step: Step, values: dict[str, str]) -> tuple[Result, dict[str, str]]:
        output = self.temporary / "output"
        output.write_text("")
        added = (self.temporary / "path").read_text().split()
        env = {
            "GITHUB_ACTION_PATH": str(PROJECT),
            "GITHUB_API_URL": self.api,
            "GITHUB_EVENT_NAME": self.event,
            "GITHUB_EVENT_PATH": str(self.temporary / "event"),
            "GITHUB_GRAPHQL_URL": f"{self.api}/graphql",
            "GITHUB_JOB": "plan",
            "GITHUB_OUTPUT": str(output),
            "GITHUB_PATH": str(self.temporary / "path"),
            "GITHUB_REPOSITORY": github.REPOSITORY,
            "GITHUB_RUN_ATTEMPT": str(self.attempt),
            "GITHUB_RUN_ID": "1",
            "GITHUB_SERVER_URL": self.server,
            "GITHUB_STEP_SUMMARY": str(self.temporary / "summary"),
            "GITHUB_WORKFLOW": "plan",
            "PATH": ":".join([*added, self.folder.env["PATH"]]),
            "RUNNER_TEMP": str(self.temporary),
        }
        env |= {name: _filled(text, values) for name, text in step.get("env", {}).items()}
        directory = _filled(step.get("working-directory", "."), values)
        shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"])
        result = self.folder.attempt("env", f"--chdir={directory}", *shell, env=env)
        return result, dict(line.split("=", 1) for line in output.read_text().splitlines())


def _runs(step: Step, after_failure: bool) -> bool:
    require(step.get("if") in (None, "${{ !cancelled() }}"), f"the lab cannot read {step}")
    return "if" in step or not after_failure


def _filled(text: str, values: dict[str, str]) -> str:
    """Reads `${{ a }}` and `${{ a || b }}`. Only a step's outputs can be missing."""

    def first(expression: re.Match[str]) -> str:
        names = [name.strip() for name in expression[1].split("||")]
        found = [values.get(name, "") if name[:6] == "steps." else values[name] for name in names]
        return next(filter(None, found), "")

    return re.sub(r"\$\{\{(.*?)\}\}", first, text)
