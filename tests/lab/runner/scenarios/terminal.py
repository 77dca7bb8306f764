"""The five keys that lead from the first screen to a repaired state."""

import time
from contextlib import closing

import pexpect
import pyte

from .. import staging
from ..failure import Failure, require
from ..folder import Folder
from ..incidents import Incident
from ..requests import only_metadata
from ..tfmend import require_no_secret

ROWS, COLUMNS = 24, 80
PATIENCE_SECONDS = 120


class Terminal:
    def __init__(self, folder: Folder, incident: Incident) -> None:
        self.folder = folder
        self.incident = incident
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.everything = b""
        self.child: pexpect.spawn[bytes] = pexpect.spawn(
            str(folder.private / "bin" / "tfmend"),
            cwd=str(folder.path),
            env=folder.env | {"TERM": "xterm-256color"},
            dimensions=(ROWS, COLUMNS),
        )

    @property
    def shown(self) -> str:
        return "\n".join(self.screen.display)

    def press(self, key: str) -> None:
        self.folder.record(f"{self.shown}\n[key {key!r}]")
        self.child.send(key)

    def read(self) -> bool:
        """Takes in what was drawn, and says whether the program is still there."""
        try:
            drawn = self.child.read_nonblocking(65536, timeout=1)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.everything += drawn
        self.stream.feed(drawn)
        require_no_secret(self.incident, self.shown, "the screen")
        require_no_secret(self.incident, self.everything.decode(errors="replace"), "the terminal")
        return True

    def see(self, text: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in self.shown:
            if not self.read():
                raise Failure(f"tfmend ended before showing {text!r}")
            require(time.monotonic() < deadline, f"the screen never showed {text!r}")

    def leave(self) -> None:
        # The first `q` may only close a dialog.
        deadline = time.monotonic() + 20
        while self.read():
            require(time.monotonic() < deadline, "`q` does not quit")
            self.press("q")
        self.child.close()
        require(self.child.exitstatus == 0, f"tfmend exited {self.child.exitstatus} on `q`")

    def close(self) -> None:
        self.folder.record(self.shown)
        self.child.close(force=True)


def five_keys(incident: Incident, folder: Folder) -> None:
    before = staging.contents(folder)
    with only_metadata(folder, incident.cloud), closing(Terminal(folder, incident)) as terminal:
        terminal.see("NOT CHECKED")
        terminal.press("c")
        terminal.see("checked at")
        terminal.press("a")
        terminal.press("\r")
        terminal.see("Review")
        terminal.press("w")
        terminal.read()
        require(staging.contents(folder) == before, "the state was written before `y`")
        terminal.press("y")
        terminal.see("Written")
        terminal.leave()
    require(staging.contents(folder) != before, "`y` wrote nothing")
    staging.judge(folder)
