"""Four stacks on `s3`, one with two workspaces: the advice reaches each, in order, and ends."""

import json
import re
import shlex
from collections.abc import Callable

from .. import staging, stores, verdicts
from ..failure import require
from ..folder import Folder
from ..incidents import Fixture
from ..tfmend import Tfmend

Play = Callable[[Tfmend], None]

STATES = [
    ("platform", "default"),
    ("apps", "eu"),
    ("apps", "us"),
    ("vault", "default"),
    ("ci", "default"),
]
NEW_PASSWORD = "orders-db-password-v2"
HOLDERS, MOST_LINES, MOST_ROUNDS = 14, 40, 5


def play(event: str, check: Play, fixture: Fixture, folder: Folder) -> None:
    staging.spend(folder)
    folder.run(fixture.path / "break", event)
    check(Tfmend(folder, fixture))


def _scan(tfmend: Tfmend, *arguments: str) -> verdicts.Report:
    return verdicts.report(tfmend.live("scan", "--format", "json", *arguments))


def _order(report: verdicts.Report) -> list[str]:
    return [source["source"].removeprefix("stacks/") for source in report["sources"]]


def old_password(folder: Folder) -> str:
    return folder.run("terraform", "-chdir=stacks/platform", "output", "-raw", "db_password").out


def holders_of(folder: Folder, password: str) -> list[str]:
    """The managed instances that have it, by Terraform's own reading of each state."""
    found = []
    for stack, workspace in STATES:
        pull = (
            "env",
            f"TF_WORKSPACE={workspace}",
            "terraform",
            f"-chdir=stacks/{stack}",
            "state",
            "pull",
        )
        for resource in json.loads(folder.run(*pull).out)["resources"]:
            name = f"{resource.get('module', '')}.{resource['type']}.{resource['name']}".lstrip(".")
            if resource["mode"] == "managed":
                found += [
                    name for instance in resource["instances"] if password in json.dumps(instance)
                ]
    return sorted(found)


def _apply_all(tfmend: Tfmend, old: str) -> None:
    """One apply for each state, as `guard` orders them, leaves the old password nowhere."""
    folder = tfmend.folder
    live = stores.read(folder, "aws")
    steps = verdicts.report(tfmend.offline("guard", "--format", "json").exits(0))["next"]
    require("stacks/platform" in steps[0], f"the first apply is {steps[0]}")
    require(len(steps) <= len(STATES), f"the applies are {shlex.join(steps)}")
    for step in steps:
        folder.run("sh", "-c", f"{step} -auto-approve")
    require(not holders_of(folder, old), f"the old password outlasts {shlex.join(steps)}")
    require(len(holders_of(folder, NEW_PASSWORD)) == HOLDERS, "a copy lacks the new password")
    changed = [name for name, held in stores.read(folder, "aws").items() if live[name] != held]
    require(not any("db-password" in name for name in changed), f"the applies wrote {changed}")
    require(not _scan(tfmend)["findings"], f"a finding outlasts {shlex.join(steps)}")
    require(not folder.run("git", "status", "--porcelain", "--", "*.tf").out, "a file was edited")


def leak(tfmend: Tfmend) -> None:
    """The scan names every holder, also in the workspace that is not selected."""
    old = old_password(tfmend.folder)
    holders, findings = holders_of(tfmend.folder, old), _scan(tfmend)["findings"]
    copies = [row for row in findings if any(each["by"] == "value" for each in row["attributes"])]
    named = sorted(row["address"] for row in copies if not row["address"].startswith("output."))
    require(named == holders and len(holders) == HOLDERS, f"the scan names {named}, not {holders}")
    report = tfmend.live("scan").exits(2).out
    require(len(report.splitlines()) <= MOST_LINES, "the report is too long")
    require(all(holder in report for holder in holders), "the report leaves a holder out")
    notes = " ".join(_scan(tfmend, "stacks/apps")["notes"])
    require("eu" in notes.split("and not")[-1], "the workspace that was not read is not named")

    written = tfmend.live("fix", "--edit", "--write", "--yes").exits(0)
    require(old not in report + written.text, "the old password is shown")
    require("adopt" in tfmend.offline("history").text, "the root's history lacks the write")
    _apply_all(tfmend, old)


def mount(tfmend: Tfmend) -> None:
    """`billing/payments` was set by hand, so the state has only its placeholder."""
    tfmend.folder.run("vault", "secrets", "enable", "-path=apps2", "kv-v2")
    script = tfmend.offline("fix", "stacks/vault", "--move", "apps=apps2", "--emit", "sh").exits(0)
    refills = [line for line in script.out.splitlines() if line.startswith("refill ")]
    require(refills, "the script refills nothing")
    require(not any("billing/payments" in line for line in refills), "a placeholder is refilled")

    tfmend.live("fix", "stacks/vault", "--write", "--yes").exits(0)
    order = _order(_scan(tfmend))
    require(order.index("vault") < order.index("ci"), f"after the forget, the order is {order}")


def _follow(tfmend: Tfmend, stack: str) -> None:
    """Runs the advice of `guard`, and no other command, until the plan is empty."""
    folder = tfmend.folder
    for _ in range(MOST_ROUNDS):
        report = verdicts.report(tfmend.offline("guard", stack, "--format", "json"))
        unlock = re.search(r"`([^`]*force-unlock [^`]*)`", " ".join(report["notes"]))
        step = unlock[1] if unlock else report["next"][0]
        if unlock:
            step = step.replace("force-unlock", "force-unlock -force")
        elif step.startswith("tfmend "):
            step += " --yes"
        else:
            step += " -auto-approve -no-color"
        destroyed = re.findall(r"(\S+): Destruction complete", folder.run("sh", "-c", step).out)
        # The crash has tainted this one.
        require(set(destroyed) <= {"terraform_data.migrate"}, f"`{step}` destroyed {destroyed}")
        plan = ("terraform", f"-chdir={stack}", "plan", "-detailed-exitcode")
        if not unlock and folder.attempt(*plan).code == 0:
            return
    require(False, f"the advice for {stack} does not end")


def crash_and_rename(tfmend: Tfmend) -> None:
    folder = tfmend.folder
    scanned = tfmend.live("scan", "stacks/ci").exits(2).text
    require("force-unlock" in scanned, "the scan does not show the lock")
    _follow(tfmend, "stacks/ci")
    folder.run(tfmend.fixture.path / "break", "rename")
    _follow(tfmend, "stacks/vault")
    blocks = (folder.path / "stacks/vault/moved.tf").read_text()
    require(blocks.count("moved {") == 1, f"the rename took these blocks: {blocks}")
    require("ignore_changes" not in folder.run("git", "diff").out, "a value is ignored")
    record = tfmend.offline("report").out
    for told in ("errored.tfstate", "module.squad"):
        require(told in record, f"the report does not tell of {told}")
