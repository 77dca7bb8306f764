"""Makes the changes of configuration that tfmend suggests, as an operator would."""

from typing import Any

from .failure import require
from .findings import Finding
from .folder import Folder
from .verdicts import Report

Edit = dict[str, Any]


def make_for_producers(folder: Folder, findings: list[Finding]) -> None:
    due = [row for row in findings if (row["repair"], row["role"]) == ("edit-config", "producer")]
    require(due, "no producer suggests an edit")
    for finding in due:
        require(finding.get("edit"), f"{finding['address']} suggests no edit")
    make(folder, [edit for finding in due for edit in finding["edits"]])


def make_all(folder: Folder, report: Report) -> None:
    make(folder, suggested(report))


def suggested(report: Report) -> list[Edit]:
    """An edit without a text only points at a line, and needs a person's choice."""
    rows = report.get("findings", []) + report["apply"]["harms"]
    return [edit for row in rows for edit in row["edits"] if edit["text"] is not None]


def make(folder: Folder, edits: list[Edit]) -> None:
    # One edit a line, the last given: two could each add the same block.
    places = {((folder.path / edit["file"]).resolve(), edit["line"]): edit for edit in edits}
    # From the bottom up, so that the other line numbers stay true.
    for (file, line), edit in sorted(places.items(), reverse=True):
        name = edit["file"]
        require(file.is_relative_to(folder.path), f"the edit is outside the case: {name}")
        require(".terraform" not in file.parts, f"the next `init` would undo the edit of {name}")
        if line == 0:
            require(not file.exists(), f"the edit's new file exists: {name}")
            file.write_text(edit["text"] + "\n")
            folder.record(f"[wrote {name}]\n{edit['text']}\n")
            continue
        lines = file.read_text().splitlines()
        require(1 <= line <= len(lines), f"the edit is at line {line} of {len(lines)} in {name}")
        text = edit["text"]
        if edit.get("replace"):
            require(edit["replace"] in lines[line - 1], f"{name}:{line} lacks the text to replace")
            text = lines[line - 1].replace(edit["replace"], text)
        lines[line if edit["insert"] else line - 1 : line] = text.splitlines()
        file.write_text("\n".join(lines) + "\n")
        folder.record(f"[edited {name}:{line}]\n{text}\n")
