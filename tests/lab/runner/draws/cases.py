"""Short draws with fixed seeds, as cases of tests/lab/run."""

from functools import partial

from ..case import Case
from ..failure import require
from ..folder import Folder
from . import chance, report, trial

# Azure is left out: its provider waits for minutes, however few the incidents.
SEEDS = {"gcp": range(0, 14), "vault": range(0, 10), "kubernetes": range(0, 10)}


def cases() -> list[Case]:
    return [Case("draw", store, partial(_play, store)) for store in SEEDS]


def _play(store: str, folder: Folder) -> None:
    batch: list[trial.Seeded] = [(chance.draw(store, seed), seed) for seed in SEEDS[store]]
    settings = trial.Settings(folder.private / "bin" / "tfmend", jobs=1)
    results = list(trial.run(batch, folder.path, settings))
    folder.record("\n".join([*map(report.story, results), report.summary(results)]))
    failures = [" ".join(report.line(each).split()[1:]) for each in results if not each.has_passed]
    require(not failures, f"seed {'; seed '.join(failures)}")
