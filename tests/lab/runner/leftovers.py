"""A command that runs or reads a plan must leave no file behind."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .failure import require
from .folder import Folder


@contextlib.contextmanager
def none(folder: Folder) -> Iterator[None]:
    """Looks in the directory, beside it, in tfmend's own folder, and in a new TMPDIR."""
    before, env = _listing(folder), folder.env
    # Not in the case's folder: providers put sockets here, whose paths must be short.
    with tempfile.TemporaryDirectory(prefix="lab-") as temporary:
        folder.env = env | {"TMPDIR": temporary}
        try:
            yield
        finally:
            folder.env = env
        left = sorted((_listing(folder) - before) | set(Path(temporary).iterdir()))
    require(not left, f"tfmend left {', '.join(map(str, left[:3]))}")


def _listing(folder: Folder) -> set[Path]:
    found = set(filter(Path.is_file, Path(folder.env["TFMEND_HOME"]).rglob("*")))
    for parent, folders, files in os.walk(folder.path.parent):
        folders[:] = [name for name in folders if Path(parent, name) != folder.private]
        found.update(Path(parent, name) for name in folders + files)
    return found
