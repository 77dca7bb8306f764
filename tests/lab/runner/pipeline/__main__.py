"""The command line of tests/lab/pipeline."""

import argparse
import shutil
import signal
import sys
import tempfile
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from .. import binary, execution, incidents, releases
from ..case import Case
from ..failure import Failure, require
from ..folder import Folder
from . import outcome, stories, team
from .outcome import Grade, Outcome
from .story import Story


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/lab/pipeline",
        description="Plays teams' stories through a pipeline, and judges `tfmend guard` at each step.",
        epilog=f"{binary.HELP} {releases.HELP}",
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a story, a glob, or a cloud, such as vault")
    add("--no-history", action="store_true", help="the backend keeps no earlier states")
    add("--why", action="store_true", help="print what guard said of each step that is not ok")
    add("--list", action="store_true", help="name the stories and stop")
    return parser.parse_args()


def select(patterns: list[str]) -> list[Story]:
    def matches(story: Story, pattern: str) -> bool:
        return pattern == story.cloud or fnmatchcase(story.name, pattern)

    every = [story for group in stories.BY_CLOUD.values() for story in group]
    for pattern in patterns:
        found = any(matches(story, pattern) for story in every)
        require(found, f"no story matches {pattern}; --list names them")
    return [story for story in every if any(matches(story, each) for each in patterns or ["*"])]


class Run:
    def __init__(self, chosen: argparse.Namespace, work: Path) -> None:
        self.has_history, self.says_why = not chosen.no_history, chosen.why
        # A copy, so that a rebuild during the run does not change what is judged.
        self.tfmend = Path(shutil.copy(binary.obtain(), work / "tfmend"))
        self.plan = execution.Plan(work, self.tfmend, keep_servers=False)
        self.outcomes: list[Outcome] = []

    def in_cloud(self, cloud: str, group: list[Story]) -> bool:
        """Says whether it passed."""
        case = Case("pipeline", cloud, partial(self._play, group), incidents.empty(cloud))
        ended = execution.execute(case, self.plan)
        if ended.failure:
            print(f"FAIL    {cloud}: {ended.failure}  [{ended.folder}]", flush=True)
        return not ended.failure

    def _play(self, group: list[Story], folder: Folder) -> None:
        outcomes = list(team.play(folder, group, self.has_history))
        self.outcomes += outcomes
        for each in sorted(outcomes, key=lambda each: (each.turn.id, each.turn.number)):
            reasons = each.reasons() if self.says_why and each.grade != Grade.RIGHT else []
            print("\n        ".join([each.line(), *reasons]), flush=True)
        failed = sum(not each.has_passed(self.has_history) for each in outcomes)
        require(not failed, f"{failed} of {len(outcomes)} steps")


def main() -> int:
    chosen = options()
    wanted = select(chosen.names)
    if chosen.list:
        print("\n".join(f"{story.cloud:6}{story.name}" for story in wanted))
        return 0
    skipped = [story for story in wanted if story.why_skipped]
    wanted = [story for story in wanted if story not in skipped]
    for story in skipped:
        print(outcome.skip_line(story))
    work = Path(tempfile.mkdtemp(prefix="tfmend-pipeline-")).resolve()
    run, failed = Run(chosen, work), []
    for cloud in dict.fromkeys(story.cloud for story in wanted):
        if not run.in_cloud(cloud, [story for story in wanted if story.cloud == cloud]):
            failed.append(cloud)
    run.tfmend.unlink()
    print(outcome.summary(run.outcomes, len(skipped)))
    require(not failed, f"failed in {', '.join(failed)}")
    shutil.rmtree(work)
    return 0


if __name__ == "__main__":
    # So that the servers are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except Failure as error:
        sys.exit(f"lab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
