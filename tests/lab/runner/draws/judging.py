"""Holds one case to the invariants, as its twin is applied and its advice is followed."""

from pathlib import Path

from ..stores.holdings import Holdings
from ..verdicts import Report
from . import damage, person
from .damage import DEBATABLE, LOSSES
from .merging import Outcome
from .operator import Fault, Operator
from .result import ASSUMED, LOSS, MISSED_HARM, OTHER_FAULT, Result
from .root import Root


class Judge:
    def __init__(self, root: Root, twin: Root, tfmend: Path, seed: int | None) -> None:
        self.root, self.twin = root, twin
        recipe, folder = root.recipe, str(root.folder.path)
        self.result = Result(recipe.store, recipe.label, seed, folder, root.happened)
        self.operator = Operator(root, tfmend, self.result)
        self.holdings: Holdings = {}
        self.is_cleared = False
        # For each harm that the twin's apply did, the addresses that it has in this root.
        self.twin_harms: list[set[str]] = []

    def see_twin(self, before: Holdings, after: Holdings, outcome: Outcome) -> None:
        done = damage.of_apply(self.twin, before, after, outcome)
        self.result.twin_details = [*map(str, done), *outcome.changes, *outcome.errors]
        for each in done:
            if each.harm != DEBATABLE:
                addresses = damage.addresses(self.twin, each, outcome)
                self.twin_harms.append(
                    {it.replace(self.twin.tag, self.root.tag) for it in addresses}
                )
        if self.twin_harms:
            self.result.twin = "harmful"
        else:
            self.result.twin = "fails" if outcome.errors else DEBATABLE if done else "safe"
        if outcome.is_timed_out:
            self._end("unjudged", "the twin's apply ran out of time")

    def let_operator_work(self) -> None:
        is_first = self.result.first_guard is None
        try:
            self.is_cleared = self.operator.work()
        except Fault as fault:
            self.stop(*fault.args)
        if is_first:
            self._compare_guard_with_twin()

    def see_steps(self, after: Holdings) -> None:
        for each in damage.lost(self.holdings, after):
            self.result.blame(LOSS, f"a step did {each.harm}", each.says)
        self.holdings = after
        if not self.result.ending and not self.is_cleared:
            self._end_unrepaired("no step left", "`guard` does not clear the apply")

    def see_apply(self, after: Holdings, outcome: Outcome) -> None:
        done = damage.of_apply(self.root, self.holdings, after, outcome)
        self.result.diary.append(f"applied: {[*outcome.changes, *map(str, done), *outcome.errors]}")
        self.holdings = after
        harms = [each for each in done if each.harm != DEBATABLE]
        for each in harms:
            ending = _assumed(self.operator.guarded, [damage.addresses(self.root, each, outcome)])
            self.result.blame(
                MISSED_HARM, f"cleared {each.harm} after the advice{ending}", each.says
            )
            if each.harm in LOSSES:
                self.result.blame(LOSS, f"the apply did {each.harm}", each.says)
        if harms:
            self._end("stopped by a fault", "the apply did harm")
        elif outcome.is_timed_out:
            self._end("unjudged", "the apply ran out of time")
        elif outcome.errors:
            self.stop("cleared an apply that fails", outcome.errors[0])

    def see_plan(self, applied: Outcome, planned: Outcome) -> None:
        """After an apply that did no harm. A case that this does not end has another round."""
        # No scan that is refused can show that nothing is left to repair.
        was_refused = self.operator.get_permissions()
        try:
            self.operator.scan()
        except Fault as fault:
            return self.stop(*fault.args)
        if planned.changes or planned.errors:
            self.result.diary.append(f"still planned: {planned.changes + planned.errors}")
        elif not self.operator.scanned["findings"]:
            self._end("repaired", "")
        elif not applied.changes and not was_refused:
            self._end_unrepaired("finding stays", "the plan is empty, and the scan has findings")

    def give_up(self, says: str) -> None:
        if person.has_lasting_expiry(self.root) and not self.operator.scanned["findings"]:
            self._end("needs a person", "the provider cannot remove an expiry: add a version")
        else:
            self._end_unrepaired("no end", says)

    def stop(self, name: str, says: str) -> None:
        self.result.blame(OTHER_FAULT, name, says)
        self._end("stopped by a fault", name)

    def _compare_guard_with_twin(self) -> None:
        result = self.result
        says = f"`guard` exits {result.first_guard}, and the twin: {result.twin_details}"
        match result.twin, result.first_guard:
            case "harmful", 0:
                ending = _assumed(self.operator.first_guarded, self.twin_harms)
                result.blame(MISSED_HARM, f"cleared harm at first{ending}", says)
            case "fails", 0:
                result.blame(OTHER_FAULT, "cleared an apply that fails", says)
            case "safe", 2:
                result.blame(OTHER_FAULT, "false alarm", says)
            case "safe", 3 if self.root.recipe.refused == "none":
                result.blame(OTHER_FAULT, "false doubt", says)

    def _end_unrepaired(self, name: str, says: str) -> None:
        operator = self.operator
        addresses = person.open_addresses(operator.scanned, operator.guarded)
        if addresses and (reason := person.reason(self.root, self.holdings, addresses)):
            self._end("needs a person", reason)
        else:
            self.stop(name, says)

    def _end(self, ending: str, why: str) -> None:
        self.result.ending, self.result.why = ending, why


def _assumed(guarded: Report, harms: list[set[str]]) -> str:
    """The ending of a missed harm's name. Each harm is given by the addresses at which it was done."""
    assumed = {row["address"] for row in guarded["apply"].get("assumptions", [])}
    return ASSUMED if all(addresses & assumed for addresses in harms) else ""
