"""The team's git repository, and the fresh clones that its jobs get."""

import itertools

from ..backends.http import Store
from ..folder import Folder
from ..paths import PLUGINS
from .story import Commit, Turn

ALLOW_FILE = ".tfmend-allow"
AUTHOR = ("-c", "user.name=team", "-c", "user.email=team@example.invalid")


class Repository:
    def __init__(self, lab: Folder, backend: Store) -> None:
        self.lab = lab
        # The pipeline's TF_VAR_*.
        self.variables: dict[str, str] = {}
        self.files_by_story: dict[str, list[str]] = {}
        self.numbers = itertools.count()
        self.origin = self.empty_directory()
        self.origin.run("git", "init", "-q")
        self.origin.write(".gitignore", ".lab/\n")
        # `init` writes no lock file for relayed providers, and a real one says which program it is for.
        for name in ("providers.tf", ".terraform.lock.hcl"):
            self.origin.write(name, (lab.path / name).read_text())
        self.origin.write("backend.tf", backend.block)

    def write_step(self, turn: Turn, commit: Commit) -> None:
        for name in self.files_by_story.get(turn.id, []):
            (self.origin.path / name).unlink()
        files = commit if isinstance(commit, dict) else {"@.tf": commit}
        for name, text in files.items():
            self.origin.write(turn.filled(name), turn.filled(text))
        self.files_by_story[turn.id] = [turn.filled(name) for name in files]

    def add_allowances(self, entries: list[str]) -> None:
        """Nobody ever removes one, so later jobs meet entries that must have lapsed."""
        with (self.origin.path / ALLOW_FILE).open("a") as file:
            file.write("".join(f"{line}\n" for line in ["# Meant, and reviewed.", *entries, ""]))

    def commit(self, message: str) -> None:
        self.origin.run("git", "add", "-A")
        self.origin.run("git", *AUTHOR, "commit", "-q", "-m", message)

    def fresh_clone(self) -> Folder:
        clone = self.empty_directory()
        clone.env |= self.variables
        # `git clone` would refuse the directory, which has the lab's own folder in it.
        clone.run("git", "init", "-q")
        clone.run("git", "pull", "-q", self.origin.path)
        clone.run("terraform", "init", "-no-color", f"-plugin-dir={PLUGINS['terraform']}")
        return clone

    def empty_directory(self) -> Folder:
        machine = self.lab.path.parent / f"machine-{next(self.numbers)}"
        return self.lab.on_another_machine(machine / "work")
