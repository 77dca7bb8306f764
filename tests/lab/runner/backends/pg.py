"""A real PostgreSQL server."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..folder import Folder
from ..paths import TOOLS
from .processes import free_ports, serving

PROGRAMS = (TOOLS / "postgresql").resolve() / "bin"
PASSWORD = "s3cr3t-pg-61d0"
NOBODY = 65534


@contextlib.contextmanager
def backend(folder: Folder) -> Iterator[str]:
    [port] = free_ports(1)
    with tempfile.TemporaryDirectory(prefix="lab-pg-") as home:
        as_user: list[str | Path] = ["env", f"--chdir={home}"]
        # PostgreSQL does not run as root.
        if os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            as_user += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        Path(home, "password").write_text(PASSWORD)
        account = ("--username=lab", "--pwfile=password", "--auth=scram-sha-256")
        folder.run(*as_user, PROGRAMS / "initdb", "-D", "data", *account, "--no-sync", "--locale=C")
        server = [*as_user, PROGRAMS / "postgres", "-D", "data", "--fsync=off", f"--port={port}"]
        server += ["--listen_addresses=127.0.0.1", "--unix_socket_directories="]
        with serving(folder, server, lambda said: "ready to accept" in said):
            url = f"postgres://lab:{PASSWORD}@127.0.0.1:{port}/postgres?sslmode=disable"
            try:
                yield f'backend "pg" {{\nconn_str = "{url}"\n}}'
            finally:
                # A killed server would leave its shared memory behind.
                folder.run(*as_user, PROGRAMS / "pg_ctl", "stop", "-D", "data", "--mode=immediate")


def query(folder: Folder, text: str) -> list[list[str]]:
    url = (folder.path / "backend.tf").read_text().split('"')[3]
    rows = folder.run(PROGRAMS / "psql", "--no-align", "--tuples-only", "--command", text, url)
    return [row.split("|") for row in rows.out.splitlines()]
