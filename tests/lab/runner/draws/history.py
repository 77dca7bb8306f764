"""Stages a batch: the first apply, each case's history, and then the change that the team meant."""

from ..failure import require
from . import merging
from .cloud import Cloud
from .events import INTERLUDES
from .root import Root


def stage(cloud: Cloud, roots: list[Root]) -> None:
    for root in roots:
        if root.recipe.container != "managed":
            root.outsider.make_containers()
        root.learn_of_containers()
    _must_apply(cloud, roots)
    pasting = [root for root in roots if root.recipe.consumer == "typed"]
    for root in pasting:
        root.configure(pasted_reference=root.outsider.pinned_reference())
    _must_apply(cloud, pasting)
    # Learns the first values, before an event makes them unreadable.
    cloud.read([root.tag for root in roots])

    remaining = {root: list(root.recipe.history) for root in roots}
    while any(remaining.values()):
        for root, events in remaining.items():
            while events and events[0] not in INTERLUDES:
                _befall(root, events.pop(0))
        for interlude in INTERLUDES:
            due = [root for root, events in remaining.items() if events[:1] == [interlude]]
            _interrupt(cloud, due, interlude)
            for root in due:
                remaining[root].pop(0)
    for root in roots:
        root.configure(meant=root.recipe.meant)


def _must_apply(cloud: Cloud, roots: list[Root]) -> None:
    for root, outcome in merging.apply(cloud, roots).items():
        require(not outcome.errors, f"`{root.recipe.label}` does not apply: {outcome.errors}")


def _befall(root: Root, event: str) -> None:
    root.happened.append(event if root.outsider.attempt(event) else f"({event}: impossible)")
    if root.recipe.after_move == "updated":
        root.learn_of_containers()


def _interrupt(cloud: Cloud, roots: list[Root], interlude: str) -> None:
    for root in roots:
        root.earlier_state.write_bytes(root.stored())
        root.configure(release=root.knowledge.release + 1)
    options = ["-refresh-only"] * (interlude == "refresh")
    for root, outcome in merging.apply(cloud, roots, *options, MIGRATION_FAILS="1").items():
        root.happened.append(interlude if outcome.is_planned else f"({interlude}: no plan)")
