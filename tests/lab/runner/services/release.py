"""A release's files and its installer, on loopback."""

import contextlib
import hashlib
import io
import os
import platform
import shlex
import tarfile
from collections.abc import Iterator

from ..backends.serving import Request, Response, serve
from ..folder import Folder
from ..paths import PROJECT


@contextlib.contextmanager
def published(folder: Folder) -> Iterator[str]:
    """Yields a URL with the files below any path. tfmend leaves the PATH, so it must be installed."""
    link = folder.private / "bin" / "tfmend"
    name = f"tfmend-0-{platform.machine()}-unknown-linux-musl"
    # A launcher, since the binary under test takes seconds to compress.
    archive = _archive(f"{name}/tfmend", f'#!/bin/sh\nexec {shlex.quote(os.readlink(link))} "$@"\n')
    files = {
        "install": (PROJECT / "release" / "install").read_bytes(),
        "SHA256SUMS": f"{hashlib.sha256(archive).hexdigest()}  {name}.tar.gz\n".encode(),
        f"{name}.tar.gz": archive,
    }

    def answer(request: Request) -> Response:
        file = files.get(request.path.rpartition("/")[2])
        return Response(200, file) if file else Response(404)

    link.unlink()
    with serve(answer) as url:
        yield url


def _archive(name: str, program: str) -> bytes:
    packed, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size, entry.mode = len(program.encode()), 0o755
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(program.encode()))
    return packed.getvalue()
