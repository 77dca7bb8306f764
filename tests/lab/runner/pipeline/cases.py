"""Each cloud's stories, as cases of tests/lab/run."""

from functools import partial

from .. import incidents
from ..case import Case
from ..failure import require
from ..folder import Folder
from . import outcome, stories, team


def cases() -> list[Case]:
    return [
        Case(subject, cloud, partial(_play, cloud, has_history), incidents.empty(cloud))
        for subject, has_history in (("pipeline", True), ("pipeline-no-history", False))
        for cloud in stories.BY_CLOUD
    ]


def _play(cloud: str, has_history: bool, folder: Folder) -> None:
    skipped = [story for story in stories.BY_CLOUD[cloud] if story.why_skipped]
    played = [story for story in stories.BY_CLOUD[cloud] if story not in skipped]
    outcomes = list(team.play(folder, played, has_history))
    for each in outcomes:
        folder.record("\n    ".join([each.line(), *each.reasons()]))
    summary = outcome.summary(outcomes, len(skipped))
    folder.record("\n".join([*map(outcome.skip_line, skipped), summary]))
    failed = [each.name for each in outcomes if not each.has_passed(has_history)]
    require(not failed, f"{summary}: {', '.join(failed)}")
