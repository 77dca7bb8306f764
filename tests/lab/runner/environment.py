"""An environment built from nothing, so that no real credential or endpoint gets in."""

import functools
import os
import socket
from pathlib import Path

from .paths import TOOLS

TOOL_FOLDERS = ("env", "kubernetes", "venv", "shellcheck", "pwsh")


@functools.cache
def _closed_port() -> socket.socket:
    """Bound and never listening: it refuses every connection, and nobody else can take it."""
    closed = socket.socket()
    closed.bind(("127.0.0.1", 0))
    return closed


def isolated(private: Path) -> dict[str, str]:
    """A cloud's own variables go on top of these. `private` is the case's `.lab` folder."""
    nowhere = f"127.0.0.1:{_closed_port().getsockname()[1]}"
    path = [private / "bin", *(TOOLS / name / "bin" for name in TOOL_FOLDERS)]
    proxies = {
        "HTTP_PROXY": f"http://{nowhere}",
        "HTTPS_PROXY": f"http://{nowhere}",
        "NO_PROXY": "127.0.0.1,localhost",
    }
    return {
        **proxies,
        **{name.lower(): value for name, value in proxies.items()},
        "PATH": os.pathsep.join([*map(str, path), os.environ["PATH"]]),
        "HOME": str(private / "home"),
        "TFMEND_HOME": str(private / "tfmend"),
        "TFMEND_LAB": str(TOOLS),
        "LANG": "C.UTF-8",
        "USER": "lab",
        "AWS_EC2_METADATA_DISABLED": "true",
        "GCE_METADATA_HOST": nowhere,
        "ARM_USE_MSI": "false",
        "CHECKPOINT_DISABLE": "1",
        "TF_CLI_CONFIG_FILE": os.devnull,
        "TF_IN_AUTOMATION": "1",
        "TF_INPUT": "0",
        "TFMEND_RETRY_MS": "20",
        # Terraform and its providers are short-lived, and spend much of their time collecting.
        "GOGC": "400",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
