"""What is asked of tfmend in every incident."""

import json
from functools import partial

from . import edits, findings, scripts, staging
from .case import Case
from .failure import require
from .folder import Folder
from .incidents import Incident
from .paths import LAB
from .requests import only_metadata
from .tfmend import Tfmend, require_no_secret

FORMATS = ("sh", "pwsh", "hcl", "markdown", "patch")


def cases(incident: Incident, mode: str | None) -> list[Case]:
    plays = {"scan": _diagnose, "script": _by_script, "write": _by_write}
    modes = ["scan"] if mode == "scan" else [m for m in incident.modes if mode in (None, m)]
    return [Case(incident.name, m, partial(plays[m], incident), incident) for m in modes]


def _scan(tfmend: Tfmend) -> list[findings.Finding]:
    incident = tfmend.incident
    findings.check(tfmend.offline("scan", "--format", "json"), incident.offline, incident)
    with only_metadata(tfmend.folder, incident.cloud):
        scan = tfmend.live("scan", "--format", "json")
        findings.check(scan, incident.live, incident)
    return findings.parse(scan)


def _compare_saved(tfmend: Tfmend) -> None:
    """Someone without access must get from saved evidence what the cloud itself gives."""
    saved = tfmend.folder.private / "evidence.json"

    def outcome(*source: str) -> tuple[list[tuple[str, str, str]], object]:
        rows = findings.parse(tfmend.informed("scan", "--format", "json", *source))
        patch = json.loads(tfmend.informed("fix", "--emit", "patch", *source).exits(0).out)
        return [(row["address"], row["kind"], row["repair"]) for row in rows], patch["changes"]

    live = outcome("--live", "--save-evidence", str(saved))
    require_no_secret(tfmend.incident, saved.read_text(), "the saved evidence")
    replayed = outcome("--evidence", str(saved))
    require(replayed == live, f"saved evidence gives {replayed}, and the cloud {live}")


def _diagnose(incident: Incident, folder: Folder) -> list[findings.Finding]:
    """Every command that must change nothing."""
    tfmend = Tfmend(folder, incident)
    before = staging.contents(folder)
    found = _scan(tfmend)
    with only_metadata(folder, incident.cloud):
        text = tfmend.live("scan")
        require(text.code != 1 and text.out.strip(), f"`{text.command}` gave no report")
        tfmend.live("fix").exits(0)
        for name in FORMATS:
            tfmend.live("fix", "--emit", name).exits(0)
        _compare_saved(tfmend)
    require(staging.contents(folder) == before, "a dry run changed the folder")
    return found


def _edit(incident: Incident, folder: Folder, found: list[findings.Finding]) -> None:
    if incident.needs_a_choice:
        folder.run(LAB / "incident", "edit", folder.path)
    elif incident.suggests_an_edit:
        edits.make(folder, found)


def _write(incident: Incident, folder: Folder) -> None:
    with only_metadata(folder, incident.cloud):
        Tfmend(folder, incident).live("fix", "--write", "--yes").exits(0)


def _by_script(incident: Incident, folder: Folder) -> None:
    _edit(incident, folder, _diagnose(incident, folder))
    with only_metadata(folder, incident.cloud):
        export = Tfmend(folder, incident).live("fix", "--emit", "sh")
    script = scripts.save(folder, "sh", export)
    staging.spend(folder)
    ran = script.attempt().exits(0)
    require_no_secret(incident, ran.text, "the script's output")
    if not incident.changes_state:
        # This stands in for the `write` mode, which such an incident skips.
        before = staging.contents(folder)
        _write(incident, folder)
        require(staging.contents(folder) == before, "--write changed a state that was right")
    staging.judge(folder)


def _by_write(incident: Incident, folder: Folder) -> None:
    _edit(incident, folder, _scan(Tfmend(folder, incident)))
    staging.spend(folder)
    _write(incident, folder)
    staging.judge(folder)
