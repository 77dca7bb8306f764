"""Holds `tfmend guard` against what a plain apply does."""

from . import leftovers, staging, verdicts
from .failure import require
from .folder import Result
from .incidents import Guarded, Harm
from .requests import no_change
from .tfmend import Tfmend

STATUSES = {0: ("safe",), 2: ("harmful",), 3: ("fails", "unknown")}


def check(tfmend: Tfmend, wanted: Guarded, *arguments: str) -> verdicts.Report:
    """Runs it with no evidence but the arguments, and requires that it changes nothing."""
    folder = tfmend.folder
    before = staging.contents(folder)
    with no_change(folder, tfmend.fixture.cloud), leftovers.none(folder):
        result = tfmend.offline("guard", "--format", "json", *arguments)
    require(staging.contents(folder) == before, f"`{result.command}` changed the folder")
    return judge(result, wanted)


def judge(result: Result, wanted: Guarded) -> verdicts.Report:
    report = verdicts.report(result)
    status, found = report["apply"]["status"], harms(report)
    faults = [f"it misses {harm} of {address}" for address, harm in sorted(wanted.harms - found)]
    if result.code != wanted.exit:
        faults.append(f"it exited {result.code}, not {wanted.exit}")
    if status not in STATUSES[result.code] or (status == "safe" and found):
        faults.append(f"it exited {result.code} with the status {status} and {len(found)} harms")
    if result.code == 2 and report["apply"]["basis"] != "plan":
        faults.append("its harm is only a prediction")
    reported = ", ".join(f"{harm} of {address}" for address, harm in sorted(found)) or "no harm"
    require(not faults, f"`{result.command}`: {'; '.join(faults)} (it reports {reported})")
    return report


def harms(report: verdicts.Report) -> set[Harm]:
    return {Harm(row["address"], row["harm"]) for row in report["apply"]["harms"]}
