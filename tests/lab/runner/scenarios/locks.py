"""Holds a project's lock as somebody else's stuck apply would."""

import contextlib
import fcntl
import json
import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from .project import Project

HOLDER = "alice@ci-runner"
LOCK_ID = "5d0c1b6e-77aa-4f0e-9a51-c0ffee00c0de"
AGE_HOURS = 7


@contextlib.contextmanager
def held(project: Project) -> Iterator[None]:
    created = datetime.now(UTC) - timedelta(hours=AGE_HOURS, minutes=2)
    info = {
        "ID": LOCK_ID,
        "Operation": "OperationTypeApply",
        "Info": "",
        "Who": HOLDER,
        "Version": "1.15.5",
        "Created": created.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "Path": "" if project.remote else project.state_file.name,
    }
    if project.remote:
        project.remote.lock = json.dumps(info).encode()
        yield
        project.remote.lock = b""
        return
    with project.state_file.open("r+b") as state:
        # Unlike F_SETLK, this survives our reading the state through another descriptor.
        fcntl.fcntl(state, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0))
        described = project.folder.write(".terraform.tfstate.lock.info", json.dumps(info))
        yield
        described.unlink(missing_ok=True)
