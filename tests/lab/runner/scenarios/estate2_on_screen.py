"""Five incidents in a row on one screen, which is left only for applies, unlocks and recoveries."""

import re
from contextlib import closing

from .. import stores, verdicts
from ..failure import require
from ..folder import Folder
from ..tfmend import Tfmend
from .estate2 import HOLDERS, NEW_PASSWORD, STATES, holders_of, old_password
from .terminal import Terminal


def one_after_another(tfmend: Tfmend) -> None:
    """The key is broken already."""
    folder, old = tfmend.folder, old_password(tfmend.folder)
    with closing(Terminal(folder, tfmend.fixture, "--live")) as terminal:
        terminal.see("checked at")
        _key(terminal)
        for event, repair in (("leak", _leak), ("crash", _crash), ("rename", _rename)):
            folder.run(tfmend.fixture.path / "break", event)
            repair(terminal)
        folder.run(tfmend.fixture.path / "break", "mount")
        _mount(terminal)
        terminal.leave()
        for password in (old, NEW_PASSWORD):
            require(password.encode() not in terminal.everything, "a password is shown")
    for stack, workspace in STATES:
        plan = ("terraform", f"-chdir=stacks/{stack}", "plan", "-detailed-exitcode")
        folder.run("env", f"TF_WORKSPACE={workspace}", *plan)


def _write(terminal: Terminal, previewed: str) -> None:
    terminal.do("a\r", "Review")
    terminal.do("1", previewed)
    terminal.do("w", "y yes")
    terminal.do("y", "Written")


def _apply(terminal: Terminal) -> list[str]:
    """Runs the commands that the summary gives, and returns what they destroyed."""
    commands, destroyed = terminal.copy(), []
    require(all(it.endswith(" apply") for it in commands), f"the steps are {commands}")
    for command in commands:
        applied = terminal.folder.run("sh", "-c", f"{command} -auto-approve -no-color")
        destroyed += re.findall(r"(\S+): Destruction complete", applied.out)
    return destroyed


def _key(terminal: Terminal) -> None:
    terminal.see("DO NOT APPLY in platform. The key alias/prod-data")
    terminal.do("v4", r"-/\+ aws_rds_cluster.orders")
    for command in terminal.copy():
        terminal.folder.run("sh", "-c", command)
    terminal.do("1c", "no longer counts: the cloud has changed")
    terminal.do("v", verdicts.SAFE)


def _leak(terminal: Terminal) -> None:
    folder: Folder = terminal.folder
    old, live = old_password(folder), stores.read(folder, "aws")
    terminal.do("c", r"›▾ prod/orders/db-password .* 4 stacks")
    terminal.do("o", "by value")
    terminal.do("\x1b", "findings")
    _write(terminal, "adopt random_password.db")
    terminal.see(verdicts.SAFE)
    _apply(terminal)
    require(not holders_of(folder, old), "the old password outlasts the applies")
    require(len(holders_of(folder, NEW_PASSWORD)) == HOLDERS, "a copy lacks the new password")
    changed = [name for name, held in stores.read(folder, "aws").items() if live[name] != held]
    require(not any("db-password" in name for name in changed), f"the applies wrote {changed}")


def _crash(terminal: Terminal) -> None:
    terminal.do("c", "DO NOT APPLY in ci. An apply could not save its state")
    [unlock] = terminal.copy()
    terminal.folder.run("sh", "-c", unlock.replace("force-unlock", "force-unlock -force"))
    terminal.do("R", "stages all")
    _write(terminal, "push ")
    terminal.do("v", verdicts.SAFE)
    destroyed = _apply(terminal)
    # The crash has tainted this one.
    require(destroyed == ["terraform_data.migrate"], f"the applies destroyed {destroyed}")


def _rename(terminal: Terminal) -> None:
    terminal.do("c", "›▾ module.team  is now module.squad")
    _write(terminal, r"to   = module.squad")
    terminal.do("v", verdicts.SAFE)
    destroyed = _apply(terminal)
    require(not destroyed, f"the applies destroyed {destroyed}")


def _mount(terminal: Terminal) -> None:
    terminal.do("c", r"›▾ mount apps  permanently deleted +2 stacks")
    _write(terminal, "forget vault_")
    terminal.see("Apply stacks/vault first")
    _apply(terminal)
    terminal.do("v", verdicts.SAFE)
    _apply(terminal)
