"""Real servers on loopback, which end with their block."""

import contextlib
import socket
from collections.abc import Callable, Iterator
from pathlib import Path

from ..failure import require
from ..folder import Folder, wait_until
from ..paths import TOOLS

PROGRAMS = TOOLS / "backends" / "bin"


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextlib.contextmanager
def serving(
    folder: Folder, command: list[str | Path], is_ready: Callable[[str], object]
) -> Iterator[None]:
    """`is_ready` is given what the server has printed so far."""
    with folder.start(*command) as server:
        wait_until(lambda: not server.alive() or is_ready(server.so_far()), f"`{server.command}`")
        require(server.alive(), f"`{server.command}` ended: {server.so_far()[-300:]}")
        yield
