"""The command line of tests/lab/run."""

import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from . import binary, releases, selection
from .case import Case
from .execution import Outcome, Plan, clean, execute
from .failure import Failure

MODES = ("scan", "script", "write", "follow", "scenario", "pipeline", "draw")


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/lab/run",
        description="Stages incidents with real Terraform and judges tfmend's repairs.",
        epilog=f"{binary.HELP} {releases.HELP}",
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="an incident, scenario or case; may be a glob")
    add("--jobs", type=int, default=2, metavar="N", help="cases at a time (default: 2)")
    add("--mode", choices=MODES, help="only cases of this sort")
    add("--ci", action="store_true", help="only the subset that CI runs")
    add("--work", type=Path, metavar="DIR", help="keep unused stagings here, servers running")
    add("--stage-only", action="store_true", help="stage in --work for a later run")
    add("--clean", action="store_true", help="stop and remove what --work holds of these cases")
    add("--list", action="store_true", help="name the cases and stop")
    chosen = parser.parse_args()
    if (chosen.stage_only or chosen.clean) and not chosen.work:
        parser.error("--stage-only and --clean need --work")
    if chosen.jobs < 1:
        parser.error("--jobs must be at least 1")
    return chosen


def describe(outcome: Outcome, success: str) -> str:
    line = f"{outcome.case.name:<48} {outcome.seconds:4.0f} s"
    if outcome.skipped:
        return f"skip   {line}  {outcome.skipped}"
    if outcome.failure is None:
        return f"{success:<6} {line}"
    return f"FAIL   {line}  {outcome.failure}  [{outcome.folder}]"


def run(cases: list[Case], plan: Plan, jobs: int) -> tuple[int, int]:
    """Returns how many failed, and how many were skipped."""
    failed = skipped = 0
    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(execute, case, plan) for case in cases]):
            outcome = future.result()
            failed += outcome.failure is not None
            skipped += outcome.skipped is not None
            print(describe(outcome, "ok" if plan.tfmend else "staged"), flush=True)
    finally:
        # After Ctrl-C, the running cases finish and stop their servers.
        pool.shutdown(cancel_futures=True)
    return failed, skipped


def main() -> int:
    chosen = options()
    cases = selection.select(chosen.names, chosen.mode, chosen.ci)
    if chosen.list:
        print("\n".join(case.name for case in cases))
        return 0
    if chosen.clean:
        for case in cases:
            clean(case, chosen.work.resolve())
        return 0
    if chosen.stage_only:
        cases = [case for case in cases if case.fixture]
    built = None if chosen.stage_only else binary.obtain()
    work = (chosen.work or Path(tempfile.mkdtemp(prefix="tfmend-lab-"))).resolve()
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".binary-", dir=work) as held:
        # A copy, so that a rebuild during the run does not change what is judged.
        tfmend = Path(shutil.copy(built, held)) if built else None
        plan = Plan(work, tfmend, keep_servers=bool(chosen.work))
        failed, skipped = run(cases, plan, chosen.jobs)
    if not chosen.work and not failed:
        shutil.rmtree(work)
    passed = f"{len(cases) - failed - skipped} {'passed' if built else 'staged'}"
    print(f"lab: {passed}, {failed} failed" + f", {skipped} skipped" * bool(skipped))
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as error:
        sys.exit(f"lab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
