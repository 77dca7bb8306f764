"""Terraform's `http` backend on loopback, with locking."""

import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Store:
    url: str = ""
    state: bytes = b""
    lock: bytes = b""

    def answer(self, method: str, path: str, body: bytes) -> tuple[HTTPStatus, bytes]:
        if method == "GET":
            return HTTPStatus.OK if self.state else HTTPStatus.NOT_FOUND, self.state
        if method == "POST":
            claimed = parse_qs(urlsplit(path).query).get("ID", [""])[0]
        else:
            claimed = json.loads(body or "{}").get("ID")
        if self.lock and (method == "LOCK" or claimed != json.loads(self.lock)["ID"]):
            return HTTPStatus.LOCKED, self.lock
        if method == "POST":
            self.state = body
        else:
            self.lock = body if method == "LOCK" else b""
        return HTTPStatus.OK, b""

    @property
    def block(self) -> str:
        keys = ("address", "lock_address", "unlock_address")
        settings = "".join(f'    {key} = "{self.url}"\n' for key in keys)
        return f'terraform {{\n  backend "http" {{\n{settings}  }}\n}}\n'


@contextlib.contextmanager
def serve() -> Iterator[Store]:
    store = Store()

    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, reply = store.answer(self.command, self.path, body)
            self.send_response(status)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_POST = do_LOCK = do_UNLOCK = respond

        def log_message(self, format: str, *args: object) -> None:
            """Keeps requests out of the report."""

    # One request at a time, which makes locking atomic.
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        store.url = f"http://127.0.0.1:{server.server_port}/state"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield store
        finally:
            server.shutdown()
