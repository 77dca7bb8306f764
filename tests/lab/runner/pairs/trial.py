"""Stages a pair, follows tfmend's advice, and judges both sides by Terraform and by Vault."""

import itertools
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .. import verdicts
from ..draws.cloud import Cloud, started
from ..draws.trial import Settings
from ..folder import Folder
from ..paths import PLUGINS
from ..stores.vault import port_in
from .recipe import SIDES, Pair, draw
from .side import Side

MOST_WRITES = 6
# A server's list of mounts grows with each case.
LARGEST_BATCH = 30


@dataclass
class Outcome:
    seed: int
    pair: Pair
    folder: Path
    harms: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    is_repaired: bool = False

    @property
    def line(self) -> str:
        if wrong := self.harms + self.faults:
            return f"FAIL   {self.seed} {self.pair.label}  [{'; '.join(wrong)}] {self.folder}"
        return f"{'ok' if self.is_repaired else 'person':6} {self.seed} {self.pair.label}"


class Trial:
    def __init__(self, seed: int, cloud: Cloud, work: Path, tfmend: Path) -> None:
        self.pair, self.tfmend = draw(seed), tfmend
        self.folder = Folder(work / f"pair{seed}")
        self.folder.create()
        self.folder.env = cloud.folder.env | {"TFMEND_HOME": str(self.folder.private / "tfmend")}
        logs = [cloud.folder.private / name for name in ("vault.log", "second/vault.log")]
        ports = dict(zip(SIDES, map(port_in, logs), strict=True))
        self.sides = [Side(name, self.pair, self.folder, ports[name]) for name in SIDES]
        self.outcome = Outcome(seed, self.pair, self.folder.path)
        self.variables = ["--var-file", "{workspace}.tfvars"] * self.sides[0].is_workspace

    def run(self) -> Outcome:
        self._stage()
        passwords = [side.password() for side in self.sides]
        before = [side.plan() for side in self.sides]
        if self.pair.start == "inside":
            for side in reversed(self.sides):
                self._follow(side.source)
        self._follow([])
        if self.folder.attempt("terraform", "fmt", "-check", "-recursive").code:
            self.outcome.faults.append("an edit fails `fmt -check`")
        ended = [self._end(side, plan) for side, plan in zip(self.sides, before, strict=True)]
        if [side.password() for side in self.sides] != passwords:
            self.outcome.harms.append("a password is lost")
        self.outcome.is_repaired = all(ended)
        if not (self.outcome.is_repaired or self.pair.needs_person()):
            self.outcome.faults.append("the advice ends before the repair")
        return self.outcome

    def _stage(self) -> None:
        addresses = {side.name: f"http://127.0.0.1:{side.port}" for side in self.sides}
        for name, text in self.pair.files(self.folder.path.name, addresses).items():
            self.folder.write(name, text)
        self.folder.run("git", "init", "-q")
        self.folder.run("terraform", "fmt", "-recursive")
        for directory in {side.directory for side in self.sides}:
            plugins = f"-plugin-dir={PLUGINS['terraform']}"
            self.folder.run("terraform", f"-chdir={directory}", "init", plugins)
        for side in self.sides:
            if side.is_workspace:
                self.folder.run("terraform", "-chdir=app", "workspace", "new", side.name)
            side.terraform("apply", "-auto-approve")
            for event in self.pair.events(side.name):
                side.suffer(event)

    def _report(self, *words: str) -> verdicts.Report:
        arguments = (*words, "--format", "json", *self.variables)
        return verdicts.report(self.folder.attempt(self.tfmend, *arguments))

    def _follow(self, source: list[str]) -> None:
        """Runs each write that the scan, or else `guard`, names. A refusal ends that."""
        for writes in itertools.count():
            steps = (
                words
                for check in (["scan", "--live"], ["guard"])
                for words in map(shlex.split, self._report(*check, *source)["next"])
                if words[:2] == ["tfmend", "fix"] and "--write" in words
            )
            step = next(steps, None)
            if not step or self.folder.attempt(self.tfmend, *step[1:], "--yes").code:
                return
            if writes == MOST_WRITES:
                self.outcome.faults.append("the advice has no end")
                return

    def _end(self, side: Side, before: set[str]) -> bool:
        """Applies if `guard` clears it. Says whether this side is then in order."""
        plan = side.plan()
        is_bystander = not any(self.pair.events(side.name))
        for change in plan - before:
            if is_bystander or change.startswith(("delete", "replace")):
                self.outcome.harms.append(f"{side.name} gains: {change}")
        if self._report("guard", *side.source)["apply"]["status"] != "safe":
            return False
        side.terraform("apply", "-auto-approve")
        return not side.plan() and not self._report("scan", "--live", *side.source)["findings"]


def run(seeds: range, work: Path, settings: Settings) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for first in range(0, len(seeds), LARGEST_BATCH):
        place = work / f"pairs-{seeds[first]}"
        with started("vault", place, settings.relays_providers) as cloud:
            batch = seeds[first : first + LARGEST_BATCH]
            trials = [Trial(seed, cloud, place, settings.tfmend) for seed in batch]
            with ThreadPoolExecutor(settings.jobs) as pool:
                for outcome in pool.map(Trial.run, trials):
                    print(outcome.line, flush=True)
                    outcomes.append(outcome)
        if not any(each.harms or each.faults for each in outcomes[first:]):
            shutil.rmtree(place)
    return outcomes


def summary(outcomes: list[Outcome]) -> str:
    counts = {
        "cases": len(outcomes),
        "repaired": sum(each.is_repaired for each in outcomes),
        "need a person": sum(not each.is_repaired and not each.faults for each in outcomes),
        "harmed": sum(bool(each.harms) for each in outcomes),
        "with another fault": sum(bool(each.faults) for each in outcomes),
    }
    return ", ".join(f"{number} {name}" for name, number in counts.items())
