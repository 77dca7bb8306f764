"""What one step came to, and whether `guard` was right about it."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from .rulings import Ruling
from .story import Story, Turn


class Grade(StrEnum):
    RIGHT = "ok"
    WRONG_STOP = "STOP"
    MISS = "MISS"
    # A miss that only the backend's history could have prevented, and `guard` said what it assumed.
    ASSUMED = "ASSUMED"
    # `guard` exited 1.
    ERROR = "ERROR"
    # The step did not do what its story says, which tells nothing about `guard`.
    BROKEN = "BROKEN"


@dataclass(frozen=True)
class Outcome:
    turn: Turn
    ruling: Ruling
    # With --metadata-only.
    without_values: Ruling
    was_allowed: bool
    trouble: str

    @property
    def right_exits(self) -> tuple[int, ...]:
        if self.turn.step.fails:
            return (3,)
        if self.turn.step.loses:
            return (2, 3)
        return (0, 2) if self.turn.step.is_debatable else (0,)

    @property
    def grade(self) -> Grade:
        step = self.turn.step
        if self.trouble:
            return Grade.BROKEN
        if self.ruling.exit == 1:
            return Grade.ERROR
        needs_allowance = bool(step.allow) and not step.is_allowance_optional
        if needs_allowance and not self.was_allowed and self.ruling.exit == 0:
            return Grade.MISS
        if self.ruling.exit in self.right_exits:
            return Grade.RIGHT
        if not step.must_stop:
            return Grade.WRONG_STOP
        return Grade.ASSUMED if step.needs_history and self.ruling.assumptions else Grade.MISS

    @property
    def is_milder_in_silence(self) -> bool:
        """Without the store's values, `guard` must still stop a harm, or say what it assumed."""
        if not self.turn.step.loses or self.grade != Grade.RIGHT:
            return False
        return self.without_values.exit not in (2, 3) and not self.without_values.assumptions

    def has_passed(self, has_history: bool) -> bool:
        if self.is_milder_in_silence:
            return False
        if has_history:
            return self.grade == Grade.RIGHT
        return self.grade in (Grade.RIGHT, Grade.WRONG_STOP, Grade.ASSUMED)

    @property
    def name(self) -> str:
        return f"{self.turn.story.name} {self.turn.number + 1}"

    def line(self) -> str:
        exits = f"expected {'|'.join(map(str, self.right_exits)):3} got {self.ruling.exit}"
        line = f"{self.grade:7} {exits}  {self.name}: {self.turn.step.says}"
        if self.turn.step.allow:
            line += " (allowed)" if self.was_allowed else " (no allowance was printed)"
        if self.is_milder_in_silence:
            line += (
                f" [SILENT: --metadata-only exits {self.without_values.exit}, with no assumption]"
            )
        return f"{line} [{self.trouble}]" if self.trouble else line

    def reasons(self) -> list[str]:
        """In the words of `guard`."""
        lines = [f"{each.address}: {each.says}" for each in self.ruling.objections]
        return lines + [f"assumed: {says}" for says in self.ruling.assumptions]


def skip_line(story: Story) -> str:
    return f"{'skip':7} {story.name}: {story.why_skipped}"


def summary(outcomes: list[Outcome], skipped_stories: int) -> str:
    def share(is_harmful: bool) -> str:
        grades = [each.grade for each in outcomes if each.turn.step.must_stop == is_harmful]
        return f"{grades.count(Grade.RIGHT)}/{len(grades)}"

    counts = Counter(each.grade for each in outcomes)
    others = "".join(f"; {counts[g]} {g}" for g in Grade if counts[g] and g != Grade.RIGHT)
    if silent := sum(each.is_milder_in_silence for each in outcomes):
        others += f"; {silent} SILENT"
    if skipped_stories:
        others += f"; {skipped_stories} stories skipped"
    return f"{share(False)} ordinary steps pass, {share(True)} harmful steps stopped{others}"
