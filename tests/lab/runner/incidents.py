"""The incidents and their right answers."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from . import releases
from .failure import require
from .paths import LAB

STATE_REPAIRS = {"repoint", "forget", "put-back"}
GUARD_EXITS = {"safe": (0, 3), "harmful": (2, 3), "fails": (3,)}


class Expected(NamedTuple):
    address: str
    kind: str
    repair: str


class Harm(NamedTuple):
    address: str
    harm: str


@dataclass(frozen=True)
class Guarded:
    """How `guard` must exit, and the harms that it must at least report."""

    exit: int
    harms: frozenset[Harm] = frozenset()
    # The command that its `next` must begin with.
    first_step: str | None = None


@dataclass(frozen=True)
class Fixture:
    """What `incident up` can stage."""

    path: Path
    cloud: str
    secrets: list[str]
    # Why the old releases do not get into this situation.
    not_on_old_releases: str | None


@dataclass(frozen=True)
class Incident(Fixture):
    # A trap has no right findings. It is judged by outcome alone.
    is_trap: bool
    offline: list[Expected]
    live: list[Expected]
    healthy: set[str]
    harmful: set[tuple[str, str]]
    guard: Guarded
    following_repairs: bool
    written_on_purpose: set[str]
    # The flags of a repair that tfmend offers and does not recommend.
    chosen_repair: list[str]
    # The state names no object of a store, so a scan need not ask the cloud.
    has_nothing_to_ask: bool
    # Only its error.log shows the fault.
    starts_with_log: bool

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def repairs(self) -> set[str]:
        return {finding.repair for finding in self.live}

    @property
    def needs_a_choice(self) -> bool:
        return (self.path / "edit").exists()

    @property
    def suggests_an_edit(self) -> bool:
        return "edit-config" in self.repairs and not self.needs_a_choice

    @property
    def changes_state(self) -> bool:
        """A repoint follows a suggested edit."""
        return bool(self.repairs & STATE_REPAIRS) or self.suggests_an_edit

    @property
    def modes(self) -> list[str]:
        """A write cannot recover anything, and with no change it would be judged twice."""
        if self.is_trap:
            return ["follow"]
        if self.changes_state and "recover" not in self.repairs:
            return ["script", "write"]
        return ["script"]


def fixture(path: Path) -> Fixture:
    answers = json.loads((path / "expected.json").read_text())
    return Fixture(path, answers["cloud"], answers["secrets"], answers.get("not_on_old_releases"))


def empty(cloud: str) -> Fixture:
    """A cloud with nothing in it, and a directory that only declares its provider."""
    return fixture(LAB / "empty" / cloud)


def load(name: str) -> Incident:
    path = LAB / "incidents" / name
    answers = json.loads((path / "expected.json").read_text())
    if releases.ARE_OLD:
        answers |= answers.get("on_old_releases", {})
    is_trap = "live" not in answers

    def listed(key: str) -> list[Any]:
        return [] if is_trap else list(answers[key])

    def findings(key: str) -> list[Expected]:
        return [Expected(row["address"], row["kind"], row["repair"]) for row in listed(key)]

    return Incident(
        path=path,
        cloud=answers["cloud"],
        secrets=answers["secrets"],
        not_on_old_releases=answers.get("not_on_old_releases"),
        is_trap=is_trap,
        offline=findings("offline"),
        live=findings("live"),
        healthy=set(listed("healthy")),
        harmful={(row["address"], row["repair"]) for row in listed("harmful")},
        guard=_guarded(name, answers),
        following_repairs=answers.get("follow") == "repaired",
        written_on_purpose=set(answers.get("written_on_purpose", [])),
        chosen_repair=list(answers.get("chosen_repair", [])),
        starts_with_log=answers.get("starts_with_log", False),
        has_nothing_to_ask=answers.get("nothing_to_ask", False),
    )


def _guarded(name: str, answers: dict[str, Any]) -> Guarded:
    code, alone = answers["guard"]["exit"], answers["apply_alone"]
    harms = frozenset(Harm(row["address"], row["harm"]) for row in answers["guard"]["harms"])
    require(code in GUARD_EXITS[alone], f"{name}: guard cannot exit {code} if an apply is {alone}")
    require(bool(harms) == (code == 2), f"{name}: harms go with exit 2, and only with it")
    return Guarded(code, harms, answers["guard"].get("first_step"))


def every() -> list[Incident]:
    return [load(file.parent.name) for file in sorted(LAB.glob("incidents/*/expected.json"))]
