"""The relay for one provider."""

import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import grpc

from ..folder import Folder
from . import schema
from .provider import Provider

MOST_CALLS_AT_ONCE = 256


class Relay(grpc.GenericRpcHandler):
    def __init__(self, folder: Folder, name: str, types: set[str]) -> None:
        self.start_provider = partial(Provider, folder, name)
        # Never configured. It answers what Terraform asks before it configures a provider.
        self.validator = self.start_provider()
        self.protocol = self.validator.protocol
        self.configured: dict[str, Provider] = {}
        self.schemas = self._cut_down_schemas(types)
        self.server = grpc.server(ThreadPoolExecutor(MOST_CALLS_AT_ONCE), [self])
        self.inner_port = self.server.add_insecure_port("127.0.0.1:0")
        self.server.start()
        # gRPC does not say when a connection ends, so each one passes through this socket.
        self.door = socket.create_server(("127.0.0.1", 0))
        self.port = self.door.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self.door.shutdown(socket.SHUT_RDWR)
        self.door.close()
        self.server.stop(None).wait()
        for peer in list(self.configured):
            self._end_provider(peer)
        self.validator.close()

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        method = handler_call_details.method
        if not method.startswith(self.protocol.service):
            return None
        return grpc.unary_unary_rpc_method_handler(partial(self._answer, method))

    def _cut_down_schemas(self, types: set[str]) -> dict[str, bytes]:
        schemas = {}
        for call, maps in self.protocol.maps_by_call.items():
            try:
                reply = self.validator.call(self.protocol.service + call, b"")
            except grpc.RpcError as error:
                # An old provider has no identities.
                if error.code() != grpc.StatusCode.UNIMPLEMENTED:
                    raise
                continue
            schemas[call] = schema.cut_down(reply, maps, types)
        return schemas

    def _answer(self, method: str, request: bytes, context: grpc.ServicerContext) -> bytes:
        call, peer = method.removeprefix(self.protocol.service), context.peer().rpartition(":")[2]
        if call in self.schemas:
            return self.schemas[call]
        if call == self.protocol.configure:
            self.configured[peer] = self.start_provider()
        if call == self.protocol.stop and peer not in self.configured:
            return b""
        try:
            return self.configured.get(peer, self.validator).call(method, request)
        except grpc.RpcError as error:
            context.abort(error.code(), error.details() or "")

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                outer, _ = self.door.accept()
                threading.Thread(target=self._pass_through, args=[outer], daemon=True).start()

    def _pass_through(self, outer: socket.socket) -> None:
        with outer, socket.create_connection(("127.0.0.1", self.inner_port)) as inner:
            others = {outer: inner, inner: outer}
            for end in others:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with suppress(ConnectionError):
                while data := (end := select.select(list(others), [], [])[0][0]).recv(1 << 16):
                    others[end].sendall(data)
            self._end_provider(str(inner.getsockname()[1]))

    def _end_provider(self, peer: str) -> None:
        if provider := self.configured.pop(peer, None):
            provider.close()
