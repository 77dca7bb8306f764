"""The incidents and their right answers."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .paths import LAB

STATE_REPAIRS = {"repoint", "forget", "put-back"}


class Expected(NamedTuple):
    address: str
    kind: str
    repair: str


@dataclass(frozen=True)
class Incident:
    path: Path
    cloud: str
    offline: list[Expected]
    live: list[Expected]
    healthy: set[str]
    harmful: set[tuple[str, str]]
    secrets: list[str]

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
        if self.changes_state and "recover" not in self.repairs:
            return ["script", "write"]
        return ["script"]


def load(name: str) -> Incident:
    path = LAB / "incidents" / name
    answers = json.loads((path / "expected.json").read_text())

    def findings(key: str) -> list[Expected]:
        return [Expected(row["address"], row["kind"], row["repair"]) for row in answers[key]]

    return Incident(
        path=path,
        cloud=answers["cloud"],
        offline=findings("offline"),
        live=findings("live"),
        healthy=set(answers["healthy"]),
        harmful={(row["address"], row["repair"]) for row in answers["harmful"]},
        secrets=answers["secrets"],
    )


def every() -> list[Incident]:
    return [load(file.parent.name) for file in sorted(LAB.glob("incidents/*/expected.json"))]
