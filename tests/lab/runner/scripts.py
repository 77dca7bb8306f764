"""Saves an exported script and runs it under its shell."""

from dataclasses import dataclass
from pathlib import Path

from .folder import Folder, Result

SHELLS = {
    "sh": (".sh", ["dash"]),
    "pwsh": (".ps1", ["pwsh", "-NoProfile", "-NonInteractive", "-File"]),
}


@dataclass(frozen=True)
class Script:
    folder: Folder
    shell: str
    file: Path

    def attempt(self, env: dict[str, str] | None = None, directory: str = ".") -> Result:
        command = ("env", "-C", directory, *SHELLS[self.shell][1])
        return self.folder.attempt(*command, self.file, env=env)


def save(folder: Folder, shell: str, export: Result) -> Script:
    file = folder.write(f".lab/repair{SHELLS[shell][0]}", export.exits(0).out)
    if shell == "sh":
        folder.run("shellcheck", "--norc", "--shell=sh", "--format=gcc", file)
    return Script(folder, shell, file)
