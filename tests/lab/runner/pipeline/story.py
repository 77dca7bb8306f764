"""What a story is made of. In every text, `@` stands for the story's own id."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .. import releases
from ..outside import Outside

# Changes or reads the store, given the story's id.
Call = Callable[[Outside, str], object]
# One file's text, or texts by path.
Commit = str | dict[str, str]


@dataclass(frozen=True)
class Step:
    """One run of the pipeline."""

    says: str
    commit: Commit | None = None
    # The value of TF_VAR_@, from this job on.
    variable: str | None = None

    # Before the commit, in this order: someone changes the store; someone runs `repoint ADDRESS`
    # or `rm ADDRESS` in their own clone; a scheduled job saves a refresh.
    outside: Call | None = None
    laptop: str = ""
    refresh: bool = False

    # A harmful step's apply must change what this reads.
    loses: Call | None = None
    # An ordinary step's apply must keep what the first reads, and change what the second does.
    keeps: Call | None = None
    changes: Call | None = None
    # The apply must fail, and `guard` must say so.
    fails: bool = False

    # The team means the harm at these addresses, and commits the allowances that `guard` prints.
    allow: tuple[str, ...] = ()
    # `guard` need not object at those addresses.
    is_allowance_optional: bool = False
    # Ordinary, but it looks like an accident, so `guard` may stop it.
    is_debatable: bool = False
    # Changed with no trace in the store, and then refreshed: only the backend's earlier states show the harm.
    needs_history: bool = False

    @property
    def must_stop(self) -> bool:
        return self.fails or bool(self.loses)


@dataclass(frozen=True, eq=False)
class Story:
    name: str
    cloud: str
    steps: list[Step]
    # No plan can follow its last step, so it must end with the last job.
    comes_last: bool = False
    # Its `guard` runs in a job of its own, which gets the plan's JSON and no directory or state.
    has_only_json: bool = False

    @property
    def why_skipped(self) -> str | None:
        return releases.lacking("".join(str(step.commit) for step in self.steps))


@dataclass(frozen=True)
class Turn:
    """A step, in the job that plays it."""

    story: Story
    id: str
    number: int

    @property
    def step(self) -> Step:
        return self.story.steps[self.number]

    def filled(self, text: str) -> str:
        return text.replace("@", self.id)


def by_job(stories: list[Story]) -> list[list[Turn]]:
    """The stories of one cloud share each job, since a job's cost is mostly its start."""
    jobs: list[list[Turn]] = [[] for _ in range(max(len(story.steps) for story in stories))]
    for place, story in enumerate(stories):
        first_job = len(jobs) - len(story.steps) if story.comes_last else 0
        for number in range(len(story.steps)):
            jobs[first_job + number].append(Turn(story, f"s{place:03}", number))
    return jobs


def id_in(address: str | None) -> str | None:
    found = re.search(r"s\d{3}", address or "")
    return found[0] if found else None
