"""Holds `tfmend guard` against what a plain apply does."""

from . import leftovers, staging, verdicts
from .failure import require
from .folder import Result
from .incidents import Guarded, Harm
from .requests import no_change
from .tfmend import Tfmend

STATUSES = {0: ("safe",), 2: ("harmful",), 3: ("fails", "unknown")}


def check(tfmend: Tfmend, wanted: Guarded, *arguments: str) -> verdicts.Report:
    return judge(run(tfmend, *arguments), wanted)


def run(tfmend: Tfmend, *arguments: str) -> Result:
    """Runs it with no evidence but the arguments, and requires that it changes nothing."""
    folder = tfmend.folder
    before = staging.contents(folder)
    with no_change(folder, tfmend.fixture.cloud), leftovers.none(folder):
        result = tfmend.offline("guard", "--format", "json", *arguments)
    require(staging.contents(folder) == before, f"`{result.command}` changed the folder")
    return result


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
    if wanted.first_step and _commands(report)[:1] != [wanted.first_step]:
        faults.append(f"its first step is not `{wanted.first_step}`: {report['next']}")
    reported = ", ".join(f"{harm} of {address}" for address, harm in sorted(found)) or "no harm"
    require(not faults, f"`{result.command}`: {'; '.join(faults)} (it reports {reported})")
    return report


def judge_either(result: Result, *exits: int) -> verdicts.Report:
    """Where more than one verdict is right."""
    wanted = " or ".join(map(str, exits))
    require(result.code in exits, f"`{result.command}` exited {result.code}, not {wanted}")
    return judge(result, Guarded(result.code))


def harmful(harm: str, *addresses: str) -> Guarded:
    return Guarded(2, frozenset(Harm(address, harm) for address in addresses))


def _commands(report: verdicts.Report) -> list[str]:
    return [step.partition("#")[0].strip() for step in report["next"]]


def harms(report: verdicts.Report) -> set[Harm]:
    return {Harm(row["address"], row["harm"]) for row in report["apply"]["harms"]}
