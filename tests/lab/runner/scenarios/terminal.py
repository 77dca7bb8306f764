"""The five keys that lead from the first screen to a repaired state."""

import base64
import re
import time
from contextlib import closing

import pexpect
import pyte

from .. import staging, verdicts
from ..failure import Failure, require
from ..folder import Folder
from ..incidents import Fixture, Incident
from ..requests import no_change, only_metadata
from ..tfmend import require_no_secret

ROWS, COLUMNS = 24, 80
PATIENCE_SECONDS = 300
SPINNER = re.compile(r"^ [|/\\-] .*…", re.MULTILINE)


class Terminal:
    def __init__(self, folder: Folder, incident: Fixture, *arguments: str) -> None:
        self.folder = folder
        self.incident = incident
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.everything = b""
        self.child: pexpect.spawn[bytes] = pexpect.spawn(
            str(folder.private / "bin" / "tfmend"),
            list(arguments),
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

    def see(self, pattern: str | re.Pattern[str]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not re.search(pattern, self.shown):
            if not self.read():
                raise Failure(f"tfmend ended before showing {pattern!r}")
            require(time.monotonic() < deadline, f"the screen never showed {pattern!r}")

    def settle(self) -> None:
        """Waits until a second has passed with nothing drawn and no work under way."""
        deadline, seen = time.monotonic() + PATIENCE_SECONDS, -1
        while seen < len(self.everything) or SPINNER.search("\n".join(self.screen.display[-4:])):
            seen = len(self.everything)
            require(self.read(), "tfmend ended while it was at work")
            require(time.monotonic() < deadline, "the screen never came to rest")

    def do(self, keys: str, pattern: str | re.Pattern[str]) -> None:
        self.press(keys)
        self.settle()
        require(re.search(pattern, self.shown), f"after {keys!r}, the screen lacks {pattern!r}")

    def copy(self) -> list[str]:
        """The lines that `y` sends to the clipboard."""
        self.do("y", "Sent to the clipboard")
        sent = re.findall(rb"\x1b\]52;c;([A-Za-z0-9+/=]*)", self.everything)
        self.do("\x1b", "Next:")
        return base64.b64decode(sent[-1]).decode().splitlines()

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
    with no_change(folder, incident.cloud), closing(Terminal(folder, incident)) as terminal:
        with only_metadata(folder, incident.cloud):
            terminal.see("NOT CHECKED")
            terminal.press("c")
            terminal.see("checked at")
            terminal.press("a")
        require(not verdicts.SAFE.search(terminal.shown), "it is safe to apply before any plan")
        terminal.press("\r")
        terminal.see("Review")
        # The plan starts by itself. The apply is safe only once the repair is written.
        terminal.see("No secret or key")
        terminal.press("w")
        terminal.read()
        require(staging.contents(folder) == before, "the state was written before `y`")
        terminal.press("y")
        terminal.see("Written")
        terminal.see(verdicts.SAFE)
        terminal.leave()
    require(staging.contents(folder) != before, "`y` wrote nothing")
    staging.judge(folder)
