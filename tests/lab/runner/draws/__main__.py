"""The command line of tests/lab/draw."""

import argparse
import json
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from .. import binary, releases
from ..failure import Failure, require
from ..pairs import trial as pairs
from . import chance, report, trial
from .events import EVENTS
from .recipe import Recipe, parse
from .result import Result
from .trial import Seeded, Settings

USAGE = """tests/lab/draw [OPTION]... COMMAND
  STORE FIRST_SEED COUNT   draws and judges incidents in azure, aws, gcp, vault or kubernetes
  pair FIRST_SEED COUNT    the same for two states in Vault that share a module
  run LABEL...             judges these incidents, and tells each one's story
  shrink LABEL             finds the simplest incident that has the same faults
  show FILE [TEXT]         tells the story of each failure, or of each label that has TEXT
  summary FILE...          counts the results"""
LARGEST_BATCH = 40


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/lab/draw",
        usage=USAGE,
        epilog=f"{binary.HELP} {releases.HELP}",
    )
    add = parser.add_argument
    add("words", nargs="+", help=argparse.SUPPRESS)
    add("--out", type=Path, metavar="FILE", help="append each result here, as a line of JSON")
    add("--jobs", type=int, default=2, metavar="N", help="operators at a time (default: 2)")
    add("--no-relay", action="store_true", help="let Terraform start each provider: far slower")
    chosen = parser.parse_intermixed_args()
    if chosen.jobs < 1:
        parser.error("--jobs must be at least 1")
    return chosen


class Draws:
    def __init__(self, chosen: argparse.Namespace, work: Path) -> None:
        self.work, self.out = work, chosen.out
        # A copy, so that a rebuild during the run does not change what is judged.
        tfmend = Path(shutil.copy(binary.obtain(), work / "tfmend"))
        self.settings = Settings(tfmend, chosen.jobs, not chosen.no_relay)

    def judge(self, cases: list[Seeded]) -> list[Result]:
        results = []
        for store in dict.fromkeys(recipe.store for recipe, _ in cases):
            own = [case for case in cases if case[0].store == store]
            batches = -(-len(own) // LARGEST_BATCH)
            for first in range(batches):
                results += self._judge_batch(own[first::batches])
        return results

    def shrink(self, recipe: Recipe) -> Result:
        """Tries all the simpler recipes in one batch, and goes on from one with the same faults."""
        tried: dict[str, Result] = {}
        wanted: set[str] = set()
        while True:
            simpler = list(recipe.simpler())
            untried = [each for each in [recipe, *simpler] if each.label not in tried]
            tried |= {each.label: each for each in self.judge([(r, None) for r in untried])}
            wanted = wanted or tried[recipe.label].fault_names
            require(wanted, f"`{recipe.label}` shows no fault")
            failing = [each for each in simpler if wanted <= tried[each.label].fault_names]
            if not failing:
                return tried[recipe.label]
            # Most options do not matter, so one leap past them all often saves many batches.
            leap = recipe.with_changes_of(failing)
            if leap.label not in tried and not leap.contradiction():
                tried |= {each.label: each for each in self.judge([(leap, None)])}
            has_landed = leap.label in tried and wanted <= tried[leap.label].fault_names
            recipe = leap if has_landed else failing[0]

    def _judge_batch(self, batch: list[Seeded]) -> list[Result]:
        work = Path(tempfile.mkdtemp(prefix=f"{batch[0][0].store}-", dir=self.work))
        results, since = [], time.monotonic()
        for result in trial.run(batch, work, self.settings):
            result.seconds, since = round(time.monotonic() - since, 2), time.monotonic()
            results.append(result)
            print(report.line(result), flush=True)
            if self.out:
                # One write, so that draws side by side can share the file.
                with self.out.open("ab", buffering=0) as file:
                    file.write(json.dumps(asdict(result)).encode() + b"\n")
        if all(result.has_passed for result in results):
            shutil.rmtree(work)
        return results


def load(files: list[str]) -> list[Result]:
    try:
        lines = [line for file in files for line in Path(file).read_text().splitlines()]
        return [Result(**json.loads(line)) for line in lines]
    except (OSError, ValueError, TypeError) as error:
        raise Failure(f"cannot read the results: {error}") from None


def conclude(results: list[Result]) -> int:
    require(results, "there is no case")
    failed = sum(not result.has_passed for result in results)
    print(f"\n{report.summary(results)}\nlab: {len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


def perform(chosen: argparse.Namespace, work: Path) -> int:
    match chosen.words:
        case [store, first, count] if store in EVENTS and first.isdecimal() and count.isdecimal():
            seeds = range(int(first), int(first) + int(count))
            cases: list[Seeded] = [(chance.draw(store, seed), seed) for seed in seeds]
            return conclude(Draws(chosen, work).judge(cases))
        case ["pair", first, count] if first.isdecimal() and count.isdecimal():
            seeds = range(int(first), int(first) + int(count))
            outcomes = pairs.run(seeds, work, Draws(chosen, work).settings)
            print(f"\n{pairs.summary(outcomes)}")
            return int(any(each.harms or each.faults for each in outcomes))
        case ["run", *labels] if labels:
            cases = [(parse(label), None) for label in labels]
            results = Draws(chosen, work).judge(cases)
            print("", *map(report.story, results), sep="\n")
            return conclude(results)
        case ["shrink", label]:
            recipe = parse(label)
            simplest = Draws(chosen, work).shrink(recipe)
            print(f"\n{report.story(simplest)}\nsimplest: {simplest.label}")
        case ["show", file, *texts] if len(texts) <= 1:
            for result in load([file]):
                if texts[0] in result.label if texts else not result.has_passed:
                    print(report.story(result))
        case ["summary", *files] if files:
            return conclude(load(files))
        case _:
            raise Failure(f"usage: {USAGE}")
    return 0


def main() -> int:
    chosen = options()
    work = Path(tempfile.mkdtemp(prefix="tfmend-draw-")).resolve()
    try:
        return perform(chosen, work)
    finally:
        (work / "tfmend").unlink(missing_ok=True)
        # It stays if it holds a batch with a failure.
        with suppress(OSError):
            work.rmdir()


if __name__ == "__main__":
    # So that the servers are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except Failure as error:
        sys.exit(f"lab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
