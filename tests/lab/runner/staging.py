"""Stages an incident in a folder, or takes over a staging that is still untouched."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from . import releases
from .environment import variables_in
from .folder import Folder
from .incidents import Fixture
from .paths import LAB


def stage(folder: Folder, fixture: Fixture) -> None:
    if not reusable(folder, fixture):
        discard(folder)
        folder.create()
        folder.run(LAB / "incident", "up", fixture.path, folder.path)
        _seal(folder).write_text(_fingerprint(folder, fixture))
    load_environment(folder)


def load_environment(folder: Folder) -> None:
    folder.env = variables_in(folder.run("bash", "-c", ". .lab/env && env -0").out)


def reusable(folder: Folder, fixture: Fixture) -> bool:
    seal = _seal(folder)
    return (
        seal.exists()
        and seal.read_text() == _fingerprint(folder, fixture)
        and all(_serves(file, folder) for file in folder.private.glob("*.pid"))
    )


def spend(folder: Folder) -> None:
    """Call before anything that may change the cloud or a backend, which no fingerprint covers."""
    _seal(folder).unlink(missing_ok=True)


def judge(folder: Folder) -> None:
    spend(folder)
    folder.run(LAB / "incident", "judge", folder.path)


def stop(folder: Folder) -> None:
    if folder.private.exists():
        folder.run(LAB / "incident", "down", folder.path)


def discard(folder: Folder) -> None:
    if folder.private.exists():
        stop(folder)
        shutil.rmtree(folder.path.parent)


def contents(folder: Folder) -> str:
    """A digest of the configuration, the local states and whatever lies beside them."""
    files = []
    for parent, folders, names in os.walk(folder.path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names]
    return _digest(files)


def _seal(folder: Folder) -> Path:
    return folder.private / "unused"


def _fingerprint(folder: Folder, fixture: Fixture) -> str:
    recipe = [fixture.path / "stage", *fixture.path.glob("config/**/*")]
    return f"{LAB} {releases.NAME} {_digest(recipe)} {contents(folder)}"


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, files)):
        digest.update(file.name.encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()


def _serves(pid_file: Path, folder: Folder) -> bool:
    try:
        return os.path.samefile(f"/proc/{pid_file.read_text().strip()}/cwd", folder.path)
    except OSError:
        return False
