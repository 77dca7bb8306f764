"""A directory whose plan is saved, guarded and applied."""

import json
from dataclasses import replace
from typing import Any

from ... import guard, staging, written_secrets
from ...failure import require
from ...folder import Folder, Result
from ...incidents import Fixture
from ...outside import Outside
from ...requests import only_values_of
from ...tfmend import Tfmend

SAVED, EDITED = ".lab/saved.plan", ".lab/edited.json"
CONFIGURED, ROTATED, NEW = "s3cr3t-configured-7f1c", "s3cr3t-rotated-a94e", "s3cr3t-new-52be"


class Stack:
    def __init__(self, folder: Folder, fixture: Fixture) -> None:
        staging.spend(folder)
        self.folder, self.cloud = folder, fixture.cloud
        self.tfmend = Tfmend(folder, replace(fixture, secrets=[*fixture.secrets, NEW]))
        self.outside = Outside(folder)
        # The `show -json` of the saved plan.
        self.shown: dict[str, Any] = {}

    def terraform(self, command: str, *arguments: str) -> Result:
        return self.folder.run("terraform", command, "-no-color", *arguments)

    def create(self, configuration: str) -> None:
        self.folder.write("main.tf", configuration)
        self.terraform("apply", "-auto-approve")

    def edit(self, old: str, new: str) -> None:
        self.folder.replace("main.tf", old, new)

    def plan(self, *options: str) -> None:
        # A pipeline has no backup, which would give tfmend an earlier state.
        (self.folder.path / "terraform.tfstate.backup").unlink(missing_ok=True)
        self.terraform("plan", f"-out={SAVED}", *options)
        self.shown = json.loads(self.terraform("show", "-json", SAVED).out)

    def guard(self, *arguments: str) -> Result:
        return self._guard(SAVED, *arguments)

    def guard_edited_plan(self) -> Result:
        """For a release that the lab does not have: `shown` was changed to what that one gives."""
        self.folder.write(EDITED, json.dumps(self.shown))
        return self._guard(EDITED)

    def apply(self) -> None:
        self.terraform("apply", SAVED)

    def apply_and_fail(self, cause: str) -> None:
        failed = self.folder.attempt("terraform", "apply", "-no-color", SAVED).exits(1)
        require(cause in " ".join(failed.err.split()), f"the apply failed, but not with `{cause}`")

    def state(self) -> str:
        return (self.folder.path / "terraform.tfstate").read_text()

    def edit_state(self, old: str, new: str) -> None:
        self.folder.replace("terraform.tfstate", old, new)

    def _guard(self, plan: str, *arguments: str) -> Result:
        written = written_secrets.of_plan(json.dumps(self.shown))
        with only_values_of(self.folder, self.cloud, written):
            return guard.run(self.tfmend, "--plan", plan, *arguments)


def require_truth(found: object, wanted: object, what: str) -> None:
    require(found == wanted, f"the scenario is broken: {what} is {found}, not {wanted}")


def require_stopped(result: Result, address: str) -> None:
    """As a harm, a failure or a doubt."""
    verdict = guard.judge_either(result, 2, 3)["apply"]
    named = [row["address"] for part in ("harms", "failures", "doubts") for row in verdict[part]]
    require(address in named, f"`{result.command}` objects to {named}, and not to {address}")


def require_failure(result: Result, *addresses: str) -> None:
    """At one of these addresses."""
    verdict = guard.judge_either(result, 3)["apply"]
    named = {row["address"] for row in verdict["failures"]}
    is_predicted = verdict["status"] == "fails" and named & set(addresses)
    require(is_predicted, f"`{result.command}` predicts no failure at {' or '.join(addresses)}")
