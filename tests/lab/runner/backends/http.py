"""Terraform's `http` backend on loopback, with locking. It can keep earlier versions, as GitLab does."""

import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

from .serving import POLL_SECONDS

PLAIN_PATH = "/state"
GITLAB_PATH = "/api/v4/projects/1/terraform/state/prod"


@dataclass
class Store:
    keeps_history: bool = False
    url: str = ""
    state: bytes = b""
    lock: bytes = b""
    # By serial.
    versions: dict[str, bytes] = field(default_factory=dict)

    def write(self, state: bytes) -> None:
        self.state = state
        if self.keeps_history:
            self.versions[str(json.loads(state)["serial"])] = state

    def read(self, path: str) -> bytes:
        own = urlsplit(self.url).path
        if path == own:
            return self.state
        return self.versions.get(path.removeprefix(f"{own}/versions/"), b"")

    def answer(self, method: str, path: str, body: bytes) -> tuple[HTTPStatus, bytes]:
        if method == "GET":
            found = self.read(urlsplit(path).path)
            return HTTPStatus.OK if found else HTTPStatus.NOT_FOUND, found
        if method == "POST":
            claimed = parse_qs(urlsplit(path).query).get("ID", [""])[0]
        else:
            claimed = json.loads(body or "{}").get("ID")
        if self.lock and (method == "LOCK" or claimed != json.loads(self.lock)["ID"]):
            return HTTPStatus.LOCKED, self.lock
        if method == "POST":
            self.write(body)
        else:
            self.lock = body if method == "LOCK" else b""
        return HTTPStatus.OK, b""

    @property
    def block(self) -> str:
        keys = ("address", "lock_address", "unlock_address")
        settings = "".join(f'    {key} = "{self.url}"\n' for key in keys)
        return f'terraform {{\n  backend "http" {{\n{settings}  }}\n}}\n'


@contextlib.contextmanager
def serve(store: Store) -> Iterator[Store]:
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
        path = GITLAB_PATH if store.keeps_history else PLAIN_PATH
        store.url = f"http://127.0.0.1:{server.server_port}{path}"
        threading.Thread(target=server.serve_forever, args=[POLL_SECONDS], daemon=True).start()
        try:
            yield store
        finally:
            server.shutdown()
