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
    outcomes = list(team.play(folder, stories.BY_CLOUD[cloud], has_history))
    for each in outcomes:
        folder.record("\n    ".join([each.line(), *each.reasons()]))
    folder.record(outcome.summary(outcomes))
    failed = [each.name for each in outcomes if not each.has_passed(has_history)]
    require(not failed, f"{outcome.summary(outcomes)}: {', '.join(failed)}")
