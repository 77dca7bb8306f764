"""Spares each Terraform command the loading of a provider's whole schema, which is most of its cost.

Terraform attaches to a relay in place of starting the provider. The relay gives a stored schema,
cut down to the resource types in use, and passes every other call on, byte for byte, to the real
provider. A provider that is configured serves one connection and then ends, as it does under
Terraform, so that no setting or cache passes from one command or alias to another.
"""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from ..folder import Folder
from .server import Relay


@contextmanager
def attached(folder: Folder, providers: list[str], types: set[str]) -> Iterator[None]:
    """Terraform uses the relays while the block runs, wherever it gets the folder's environment."""
    with ExitStack() as stack:
        settings = {}
        for name in providers:
            relay = stack.enter_context(closing(Relay(folder, name, types)))
            settings[f"registry.terraform.io/hashicorp/{name}"] = {
                "Protocol": "grpc",
                "ProtocolVersion": relay.protocol.version,
                "Pid": os.getpid(),
                # Terraform then leaves that process running.
                "Test": True,
                "Addr": {"Network": "tcp", "String": f"127.0.0.1:{relay.port}"},
            }
        folder.env["TF_REATTACH_PROVIDERS"] = json.dumps(settings)
        stack.callback(folder.env.pop, "TF_REATTACH_PROVIDERS")
        yield
