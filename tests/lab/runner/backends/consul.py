"""A real Consul agent, in its development mode."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ..folder import Folder
from .processes import PROGRAMS, free_ports, serving


@contextlib.contextmanager
def backend(folder: Folder) -> Iterator[str]:
    http, server, gossip = free_ports(3)
    command: list[str | Path] = [PROGRAMS / "consul", "agent", "-dev", "-bind=127.0.0.1"]
    command += [f"-http-port={http}", f"-server-port={server}", f"-serf-lan-port={gossip}"]
    command += ["-dns-port=-1", "-grpc-port=-1", "-serf-wan-port=-1", "-node=lab"]
    command += ["-hcl=disable_update_check = true"]
    # A lock needs a session, and a session needs the node's health.
    with serving(folder, command, lambda said: "marking health alive" in said):
        yield f'backend "consul" {{\naddress = "127.0.0.1:{http}"\npath = "states/app"\n}}'
