"""An environment built from nothing, so that no real credential or endpoint gets in."""

import functools
import os
import socket
import subprocess
from pathlib import Path

from . import releases
from .paths import LAB, RELEASES, TOOLS

TOOL_FOLDERS = ("env", "kubernetes", "venv", "shellcheck", "pwsh")

# Bound and never listening: it refuses every connection, and nobody else can take it.
_CLOSED_PORT = socket.socket()
_CLOSED_PORT.bind(("127.0.0.1", 0))


@functools.cache
def _closed_to_the_outside() -> dict[str, str]:
    """What `isolation.sh` exports, which `incident` uses too."""
    nowhere = f"127.0.0.1:{_CLOSED_PORT.getsockname()[1]}"
    exported = subprocess.check_output(
        ["bash", "-c", '. "$0" && env -0 -u PWD -u SHLVL -u _', LAB / "isolation.sh"],
        env={"PATH": os.environ["PATH"], "LAB_NOWHERE": nowhere},
        stdin=subprocess.DEVNULL,
        text=True,
    )
    return variables_in(exported)


def variables_in(listing: str) -> dict[str, str]:
    """Reads the output of `env -0`."""
    return dict(entry.split("=", 1) for entry in listing.split("\0") if entry)


def isolated(private: Path) -> dict[str, str]:
    """A cloud's own variables go on top of these. `private` is the case's `.lab` folder."""
    path = [private / "bin", RELEASES / "bin", *(TOOLS / name / "bin" for name in TOOL_FOLDERS)]
    return {
        **_closed_to_the_outside(),
        "PATH": os.pathsep.join([*map(str, path), os.environ["PATH"]]),
        "HOME": str(private / "home"),
        "TFMEND_HOME": str(private / "tfmend"),
        "TFMEND_LAB": str(TOOLS),
        "LAB_RELEASES": releases.NAME,
        "LANG": "C.UTF-8",
        "USER": "lab",
        "TFMEND_RETRY_MS": "20",
        # Terraform and its providers are short-lived, and spend much of their time collecting.
        "GOGC": "400",
    }
