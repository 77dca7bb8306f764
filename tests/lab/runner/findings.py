"""Holds a scan's JSON against an incident's right answers."""

from typing import Any

from . import verdicts
from .failure import require
from .folder import Result
from .incidents import Expected, Incident

Finding = dict[str, Any]


def parse(scan: Result) -> list[Finding]:
    findings: list[Finding] = verdicts.report(scan)["findings"]
    return findings


def check(scan: Result, expected: list[Expected], incident: Incident) -> None:
    found = [Expected(row["address"], row["kind"], row["repair"]) for row in parse(scan)]
    faults = []
    for wanted in expected:
        if wanted not in found:
            instead = [f"{row.kind}/{row.repair}" for row in found if row.address == wanted.address]
            faults.append(
                f"{wanted.address} is {' and '.join(instead) or 'no finding'}, "
                f"not {wanted.kind}/{wanted.repair}"
            )
    for row in found:
        if row.address in incident.healthy:
            faults.append(f"the healthy {row.address} is {row.kind}")
        if (row.address, row.repair) in incident.harmful:
            faults.append(f"the harmful {row.repair} is recommended for {row.address}")
    if scan.code != _exit_code(expected):
        listed = ", ".join(f"{row.address} {row.kind}" for row in found) or "nothing"
        faults.append(f"it exited {scan.code}, not {_exit_code(expected)}, having found {listed}")
    require(not faults, f"`{scan.command}`: {'; '.join(faults)}")


def _exit_code(expected: list[Expected]) -> int:
    if not expected:
        return 0
    return 3 if all(row.kind == "unverified" for row in expected) else 2
