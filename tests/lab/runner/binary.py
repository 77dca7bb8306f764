"""The tfmend under test."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from .failure import Failure, require
from .paths import PROJECT

HELP = "TFMEND_BIN names a binary to test in place of a fresh release build."


def obtain() -> Path:
    if named := os.environ.get("TFMEND_BIN"):
        found = shutil.which(named)
        if not found:
            raise Failure(f"TFMEND_BIN names no program: {named}")
        return Path(found).resolve()
    require(shutil.which("cargo"), "cargo is missing. Install Rust, or set TFMEND_BIN.")
    build = subprocess.run(
        ["cargo", "build", "--release", "--message-format=json-render-diagnostics"],
        cwd=PROJECT,
        stdout=subprocess.PIPE,
        text=True,
    )
    require(build.returncode == 0, "tfmend did not build")
    # Cargo's settings may put the target folder anywhere.
    for message in map(json.loads, build.stdout.splitlines()):
        if message.get("executable") and message["target"]["name"] == "tfmend":
            return Path(message["executable"])
    raise Failure("cargo built no program named tfmend")
