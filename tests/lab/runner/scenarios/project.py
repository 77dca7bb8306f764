"""A Terraform directory under one program and one backend."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from .. import staging
from ..backends.http import Store
from ..failure import require
from ..folder import Folder, Result
from ..paths import PLUGINS

KEPT = "terraform_data.kept"
DOOMED = "terraform_data.doomed"
LATER = "terraform_data.later"
BEFORE = 'resource "terraform_data" "kept" {}\nresource "terraform_data" "doomed" {}\n'


@dataclass(frozen=True)
class Project:
    folder: Folder
    program: str
    # None is the local backend.
    remote: Store | None

    @property
    def state_file(self) -> Path:
        return self.folder.path / "terraform.tfstate"

    def terraform(self, *arguments: str | Path) -> Result:
        return self.folder.run(self.program, *arguments)

    def tfmend(self, *arguments: str) -> list[str]:
        return ["tfmend", arguments[0], "--binary", self.program, *arguments[1:]]

    def forget(self, *arguments: str) -> list[str]:
        return self.tfmend("fix", "--forget", DOOMED, *arguments)

    def init(self) -> None:
        if self.remote:
            self.folder.write("backend.tf", self.remote.block)
        self.terraform("init", "-no-color", f"-plugin-dir={PLUGINS[self.program]}")

    def apply(self, *arguments: str) -> None:
        self.terraform("apply", "-auto-approve", "-no-color", *arguments)

    def populate(self) -> None:
        self.folder.write("main.tf", BEFORE)
        self.init()
        self.apply()

    def declare_later(self, body: str = "") -> list[str]:
        """Returns the apply that adds somebody else's resource, and touches no other."""
        self.folder.write("later.tf", f'resource "terraform_data" "later" {{\n{body}}}\n')
        return [self.program, "apply", "-auto-approve", "-no-color", f"-target={LATER}"]

    def take_over(self) -> None:
        """Moves a staged incident from Terraform and a local state to this program and backend."""
        staging.spend(self.folder)
        if self.program == "terraform" and not self.remote:
            return
        staged = self.state_file.rename(self.folder.private / "handed-over.tfstate")
        shutil.rmtree(self.folder.path / ".terraform")
        for name in (".terraform.lock.hcl", "terraform.tfstate.backup"):
            (self.folder.path / name).unlink(missing_ok=True)
        self.init()
        self.terraform("state", "push", staged)
        self.folder.env["LAB_PROGRAM"] = self.program

    def stored(self) -> bytes:
        return self.remote.state if self.remote else self.state_file.read_bytes()

    def id_of(self, address: str) -> str:
        ids = [
            resource["instances"][0]["attributes"]["id"]
            for resource in json.loads(self.stored())["resources"]
            if f"{resource['type']}.{resource['name']}" == address
        ]
        require(ids, f"{address} is not in the state")
        return str(ids[0])

    def require_addresses(self, *wanted: str, when: str) -> None:
        listed = set(self.terraform("state", "list").out.splitlines())
        lost, left = sorted(set(wanted) - listed), sorted(listed - set(wanted))
        require(not lost, f"{when}, the state lacks {', '.join(lost)}")
        require(not left, f"{when}, the state still has {', '.join(left)}")
