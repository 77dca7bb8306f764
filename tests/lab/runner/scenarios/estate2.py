"""Four stacks on `s3`, one with two workspaces: the advice reaches each, in order, and ends."""

import shlex
from collections.abc import Callable

from .. import staging, verdicts
from ..failure import require
from ..folder import Folder
from ..incidents import Fixture
from ..tfmend import Tfmend

Play = Callable[[Tfmend], None]


def play(event: str, check: Play, fixture: Fixture, folder: Folder) -> None:
    staging.spend(folder)
    folder.run(fixture.path / "break", event)
    check(Tfmend(folder, fixture))


def _scan(tfmend: Tfmend, *arguments: str) -> verdicts.Report:
    return verdicts.report(tfmend.live("scan", "--format", "json", *arguments))


def _order(report: verdicts.Report) -> list[str]:
    return [source["source"].removeprefix("stacks/") for source in report["sources"]]


def leak(tfmend: Tfmend) -> None:
    """Only an output of `platform` changes, and both workspaces of `apps` pin it."""
    pinning = {row["workspace"] for row in _scan(tfmend)["findings"] if "apps" in row["source"]}
    require(pinning == {"eu", "us"}, f"the scan finds the old version in {pinning}")
    notes = " ".join(_scan(tfmend, "stacks/apps")["notes"])
    require("eu" in notes.split("and not")[-1], "the workspace that was not read is not named")

    tfmend.live("fix", "stacks/platform", "--edit", "--write", "--yes").exits(0)
    require("repoint" in tfmend.offline("history").text, "the root's history lacks the write")
    steps = verdicts.report(tfmend.offline("guard", "--format", "json").exits(0))["next"]
    require("stacks/platform" in steps[0], f"the first apply is {steps[0]}")
    for step in steps:
        tfmend.folder.run("sh", "-c", f"{step} -auto-approve")
    require(not _scan(tfmend)["findings"], f"a finding outlasts {shlex.join(steps)}")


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
