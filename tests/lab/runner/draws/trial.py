"""Runs a batch of recipes in one cloud.

Each is staged twice. One twin is applied unrepaired, which is the truth that `guard` is held to.
On the other, an operator follows tfmend.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import history, merging
from .cloud import Cloud, started
from .judging import Judge
from .recipe import Recipe
from .result import Result
from .root import Root

MOST_APPLIES = 3
Seeded = tuple[Recipe, int | None]


@dataclass(frozen=True)
class Settings:
    tfmend: Path
    jobs: int
    relays_providers: bool = True


def run(batch: list[Seeded], work: Path, settings: Settings) -> Iterator[Result]:
    """Gives each result once its case has ended."""
    with started(batch[0][0].store, work, settings.relays_providers) as cloud:
        judges = []
        for number, (recipe, seed) in enumerate(batch):
            root, twin = (Root(cloud, recipe, f"c{number:03}{which}", work) for which in "ru")
            judges.append(Judge(root, twin, settings.tfmend, seed))
        history.stage(cloud, [root for judge in judges for root in (judge.root, judge.twin)])
        _apply_twins(cloud, judges)
        for step in [_follow_advice, _apply] * MOST_APPLIES:
            step(cloud, _unended(judges), settings.jobs)
            yield from (judge.result for judge in judges if judge.result.ending)
            if not (judges := _unended(judges)):
                return
        for judge in judges:
            judge.give_up(f"{MOST_APPLIES} applies leave a change or a finding")
            yield judge.result


def _unended(judges: list[Judge]) -> list[Judge]:
    return [judge for judge in judges if not judge.result.ending]


def _side_by_side(action: Callable[[Judge], None], judges: list[Judge], jobs: int) -> None:
    pool = ThreadPoolExecutor(jobs)
    try:
        list(pool.map(action, judges))
    finally:
        pool.shutdown(cancel_futures=True)


def _apply_twins(cloud: Cloud, judges: list[Judge]) -> None:
    before = cloud.read([root.tag for judge in judges for root in (judge.root, judge.twin)])
    outcomes = merging.apply(cloud, [judge.twin for judge in judges])
    after = cloud.read([judge.twin.tag for judge in judges])
    for judge in judges:
        judge.holdings = before[judge.root.tag]
        judge.see_twin(before[judge.twin.tag], after[judge.twin.tag], outcomes[judge.twin])


def _follow_advice(cloud: Cloud, judges: list[Judge], jobs: int) -> None:
    _side_by_side(Judge.let_operator_work, judges, jobs)
    after = cloud.read([judge.root.tag for judge in judges])
    for judge in judges:
        judge.see_steps(after[judge.root.tag])


def _apply(cloud: Cloud, judges: list[Judge], jobs: int) -> None:
    applied = merging.apply(cloud, [judge.root for judge in judges])
    after = cloud.read([judge.root.tag for judge in judges])
    for judge in judges:
        judge.see_apply(after[judge.root.tag], applied[judge.root])
    judges = _unended(judges)
    planned = merging.plan(cloud, [judge.root for judge in judges])
    _side_by_side(lambda each: each.see_plan(applied[each.root], planned[each.root]), judges, jobs)
