"""What is asked of tfmend in every incident."""

import json
from functools import partial

from . import edits, findings, follow, guard, scripts, staging, verdicts
from .case import Case
from .failure import require
from .folder import Folder
from .incidents import Incident
from .paths import LAB
from .requests import no_change, only_metadata
from .tfmend import Tfmend, require_no_secret

FORMATS = ("sh", "pwsh", "hcl", "markdown", "patch")


def cases(incident: Incident, mode: str | None) -> list[Case]:
    if mode == "scan":
        play = partial(_diagnose, incident)
        return [Case(incident.name, mode, play, incident, borrows=incident.modes[0])]
    plays = {"script": _by_script, "write": _by_write, "follow": _by_following}
    modes = ["follow"] if mode == "follow" else [m for m in incident.modes if mode in (None, m)]
    return [Case(incident.name, m, partial(plays[m], incident), incident) for m in modes]


def _scan(incident: Incident, tfmend: Tfmend) -> list[findings.Finding]:
    offline = tfmend.offline("scan", "--format", "json")
    with only_metadata(tfmend.folder, incident.cloud, not incident.has_nothing_to_ask):
        live = tfmend.live("scan", "--format", "json")
    for scan, expected in ((offline, incident.offline), (live, incident.live)):
        verdicts.unplanned_report(scan)
        if not incident.is_trap:
            findings.check(scan, expected, incident)
    return findings.parse(live)


def _compare_saved(tfmend: Tfmend) -> None:
    """Someone without access must get from saved evidence what the cloud itself gives."""
    saved = tfmend.folder.private / "evidence.json"

    def outcome(*source: str) -> tuple[list[tuple[str, str, str]], object]:
        rows = findings.parse(tfmend.informed("scan", "--format", "json", *source))
        export = tfmend.informed("fix", "--emit", "patch", "--no-rehearse", *source)
        patch = json.loads(export.exits(0).out)
        return [(row["address"], row["kind"], row["repair"]) for row in rows], patch["changes"]

    live = outcome("--live", "--save-evidence", str(saved))
    require_no_secret(tfmend.fixture, saved.read_text(), "the saved evidence")
    replayed = outcome("--evidence", str(saved))
    require(replayed == live, f"saved evidence gives {replayed}, and the cloud {live}")


def _diagnose(incident: Incident, folder: Folder) -> list[findings.Finding]:
    """Every command that must change nothing."""
    tfmend = Tfmend(folder, incident)
    before = staging.contents(folder)
    found = _scan(incident, tfmend)
    with only_metadata(folder, incident.cloud, not incident.has_nothing_to_ask):
        text = tfmend.live("scan")
        require(text.code != 1 and text.out.strip(), f"`{text.command}` gave no report")
        verdicts.require_not_cleared(text)
        # To prove that a write was refused, `fix` reads the value.
        if incident.starts_with_log:
            return found
        verdicts.require_not_cleared(tfmend.live("fix").exits(0))
        for name in FORMATS:
            tfmend.live("fix", "--emit", name, "--no-rehearse").exits(0)
        _compare_saved(tfmend)
    require(staging.contents(folder) == before, "a dry run changed the folder")
    guard.check(tfmend, incident.guard)
    return found


def _edit(incident: Incident, folder: Folder, found: list[findings.Finding]) -> None:
    if incident.needs_a_choice:
        folder.run(LAB / "incident", "edit", folder.path)
    elif incident.suggests_an_edit:
        edits.make_for_producers(folder, found)


def _by_script(incident: Incident, folder: Folder) -> None:
    tfmend = Tfmend(folder, incident)
    _edit(incident, folder, _diagnose(incident, folder))
    with no_change(folder, incident.cloud):
        export = tfmend.live("fix", "--emit", "sh")
    script = scripts.save(folder, "sh", export)
    staging.spend(folder)
    ran = script.attempt().exits(0)
    require_no_secret(incident, ran.text, "the script's output")
    if not incident.changes_state:
        # This stands in for the `write` mode, which such an incident skips.
        before = staging.contents(folder)
        with only_metadata(folder, incident.cloud):
            write = tfmend.live("fix", "--write", "--yes", "--no-rehearse").exits(0)
        verdicts.require_not_cleared(write)
        require(staging.contents(folder) == before, "--write changed a state that was right")
    if incident.chosen_repair:
        tfmend.live("fix", "--write", "--yes", *incident.chosen_repair).exits(0)

    staging.judge(folder)


def _by_write(incident: Incident, folder: Folder) -> None:
    tfmend = Tfmend(folder, incident)
    _edit(incident, folder, _scan(incident, tfmend))
    staging.spend(folder)
    with no_change(folder, incident.cloud, writes_state=True):
        write = tfmend.live("fix", "--write", "--yes").exits(0)
        # Where an edit was the whole repair, nothing is written, so nothing is planned.
        if verdicts.next_lines(write) == ["tfmend guard"] and "nothing here to write" in write.text:
            write = tfmend.offline("guard").exits(0)
    staging.judge(folder)
    verdicts.require_cleared(write)


def _by_following(incident: Incident, folder: Folder) -> None:
    if incident.is_trap:
        _diagnose(incident, folder)
    follow.play(incident, folder)
