"""A whole recovery of the estate: from the incident to three clean plans, with tfmend alone."""

from contextlib import closing

from .. import scripts, stores, verdicts
from ..failure import require
from ..stores.holdings import Holdings
from ..tfmend import require_no_secret
from .estate import OTHERS, SUCCESSOR, VAULT, Estate
from .terminal import Terminal

STACKS = ("platform", *sorted(OTHERS))
MOVE = ("--move", f"{VAULT}={SUCCESSOR}")
WRITE = ("--edit", "--write", "--yes")


def _secrets(estate: Estate, vault: str) -> Holdings:
    held = stores.read(estate.folder, "azure").items()
    prefix = f"{vault}/secrets/"
    # The certificate cannot be copied, so the apply issues it again.
    return {
        name.removeprefix(prefix): versions
        for name, versions in held
        if name.startswith(prefix) and "web-tls" not in name
    }


def _values(held: Holdings) -> dict[str, object]:
    return {name: versions[-1].value for name, versions in held.items()}


def _converges(estate: Estate, stack: str) -> None:
    estate.apply(stack).exits(0)
    files = [flag.removeprefix("-") for flag in estate.variables]
    estate.folder.run("terraform", f"-chdir={stack}", "plan", "-detailed-exitcode", *files)


def _repair_and_apply(estate: Estate, vault: str, *flags: str) -> None:
    before = _secrets(estate, vault)
    fix = estate.tfmend.live("fix", *estate.variables, *flags, *WRITE).exits(0)
    require(verdicts.SAFE.search(fix.text), "the repair does not end in a safe apply")
    for stack in STACKS:
        _converges(estate, stack)
    require(_secrets(estate, vault) == before, "an apply wrote a secret")
    estate.tfmend.live("scan", *estate.variables).exits(0)


def _purge(estate: Estate) -> Holdings:
    """Leaves an empty successor, and returns what the vault had."""
    estate.apply_others()
    lost = _secrets(estate, VAULT)
    estate.control("purge-vault", VAULT)
    estate.control("create-vault", SUCCESSOR, "rg-platform")
    return lost


def _fill_successor(estate: Estate) -> None:
    for name, value in _values(_purge(estate)).items():
        estate.control("rotate", SUCCESSOR, name, str(value))


def moved(estate: Estate) -> None:
    _fill_successor(estate)
    estate.name_successor()
    _repair_and_apply(estate, SUCCESSOR, *MOVE)


def refilled(estate: Estate, shell: str) -> None:
    """The states have the last copies, and tfmend writes the new name in the variables."""
    lost = _purge(estate)
    for source in ["."] if shell == "sh" else ["platform", "orders"]:
        export = estate.tfmend.live("fix", source, *estate.variables, *MOVE, "--emit", shell)
        ran = scripts.save(estate.folder, shell, export).attempt(directory=source).exits(0)
        require_no_secret(estate.tfmend.fixture, ran.text, "the script's output")
    require(_values(_secrets(estate, SUCCESSOR)) == _values(lost), "a value is not restored")
    _repair_and_apply(estate, SUCCESSOR, *MOVE)


def leaked(estate: Estate) -> None:
    estate.apply_others()
    estate.write_secrets(VAULT, "v2")
    _repair_and_apply(estate, VAULT)


def moved_on_screen(estate: Estate) -> None:
    _fill_successor(estate)
    estate.name_successor()
    before = _secrets(estate, SUCCESSOR)
    opened = Terminal(estate.folder, estate.tfmend.fixture, "--live", *estate.variables)
    with closing(opened) as terminal:
        terminal.see("checked at")
        terminal.press("m")
        terminal.see(f"{VAULT}={SUCCESSOR}")
        terminal.press("\r")
        terminal.settle()
        terminal.do("a\r", "No harm")
        terminal.do("w", "Write the states")
        terminal.do("y", "Written")
        terminal.see(verdicts.SAFE)
        terminal.leave()
    for stack in STACKS:
        _converges(estate, stack)
    require(_secrets(estate, SUCCESSOR) == before, "an apply wrote a secret")
