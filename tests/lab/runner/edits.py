"""Makes the changes of configuration that a scan suggests, as an operator would."""

from .failure import require
from .findings import Finding
from .folder import Folder


def make(folder: Folder, findings: list[Finding]) -> None:
    edits = set()
    for finding in findings:
        if finding["repair"] == "edit-config" and finding["role"] == "producer":
            require(finding.get("edit"), f"{finding['address']} suggests no edit")
            edit = finding["edit"]
            edits.add((edit["file"], edit["line"], edit["insert"], edit["text"]))
    require(edits, "no producer suggests an edit")
    # From the bottom up, so that the other line numbers stay true.
    for name, line, insert, text in sorted(edits, reverse=True):
        file = (folder.path / name).resolve()
        require(file.is_relative_to(folder.path), f"the edit is outside the case: {name}")
        lines = file.read_text().splitlines()
        require(1 <= line <= len(lines), f"the edit is at line {line} of {len(lines)} in {name}")
        lines[line if insert else line - 1 : line] = text.splitlines()
        file.write_text("\n".join(lines) + "\n")
