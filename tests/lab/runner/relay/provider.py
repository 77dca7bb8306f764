"""A real provider's process, started as Terraform starts it."""

import subprocess
import tempfile

import grpc

from .. import releases
from ..failure import require
from ..folder import Folder
from ..paths import PLUGINS
from .protocols import PROTOCOLS

# The same public constant in every provider. It only says that the caller wants a plugin.
MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
CHANNEL_OPTIONS = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]


class Provider:
    def __init__(self, folder: Folder, name: str) -> None:
        [program] = PLUGINS["terraform"].glob(f"registry.terraform.io/hashicorp/{name}/*/*/terra*")
        self.sockets = tempfile.TemporaryDirectory(prefix="tfmend-provider-")
        settings = {
            "TF_PLUGIN_MAGIC_COOKIE": MAGIC_COOKIE,
            "PLUGIN_PROTOCOL_VERSIONS": ",".join(PROTOCOLS),
            "TMPDIR": self.sockets.name,
            "TF_LOG_SDK": "off",
            f"TF_LOG_PROVIDER_{name.upper()}": "off",
        }
        self.process = subprocess.Popen(
            [program],
            cwd=folder.path,
            env=folder.env | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        assert self.process.stdout
        greeting = self.process.stdout.readline().split("|")
        is_known = greeting[2:3] == ["unix"] and greeting[1] in PROTOCOLS
        require(is_known, f"the provider {name} began with {greeting}")
        self.protocol = PROTOCOLS[greeting[1]]
        self.channel = grpc.insecure_channel(f"unix:{greeting[3]}", CHANNEL_OPTIONS)
        if releases.ARE_OLD and name == "random":
            # That release learns its own types' names only from this call.
            self.call(self.protocol.service + self.protocol.get_schema, b"")

    def call(self, method: str, request: bytes) -> bytes:
        send: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self.channel.unary_unary(method)
        return send(request)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.channel.close()
        self.sockets.cleanup()
