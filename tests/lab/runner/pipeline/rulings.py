"""Splits one run of `guard` into what it says of each story, by the addresses in its JSON."""

from dataclasses import dataclass, field

from .. import verdicts
from ..failure import require
from ..folder import Result
from .story import id_in

EXITS = {"harms": 2, "failures": 3, "doubts": 3}


@dataclass(frozen=True)
class Objection:
    exit: int
    address: str | None
    says: str
    # Its ADDRESS@MARK.
    allowance: str | None = None


@dataclass(frozen=True)
class Ruling:
    objections: list[Objection] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    @property
    def exit(self) -> int:
        """What `guard` would have exited with, had the plan held this story alone."""
        return min((objection.exit for objection in self.objections), default=0)


def on_story(guarded: Result, id: str) -> Ruling:
    """An objection that names no story counts against all. An assumption must name the story."""
    if guarded.code not in (0, 2, 3):
        return Ruling([Objection(1, None, guarded.err.strip())])
    verdict = verdicts.report(guarded)["apply"]
    objections = [
        Objection(code, row["address"], row["says"], row.get("allow"))
        for part, code in EXITS.items()
        for row in verdict[part]
    ]
    is_explained = Ruling(objections).exit == guarded.code
    require(is_explained, f"`guard` exited {guarded.code}, which its JSON does not explain")
    return Ruling(
        [each for each in objections if id_in(each.address) in (id, None)],
        [row["says"] for row in verdict.get("assumptions", []) if id_in(row["address"]) == id],
    )
