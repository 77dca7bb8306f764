"""One loopback server. It also ends a proxy's tunnel to `*.lab.test`, and forwards nothing."""

import contextlib
import json
import ssl
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

# A server takes this long to stop, and a draw stops dozens.
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Request:
    method: str
    # The path and the query, as they were sent.
    target: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes


@dataclass(frozen=True)
class Response:
    status: int
    # Anything but bytes is sent as JSON.
    body: object = b""
    headers: dict[str, str] = field(default_factory=dict)


@contextlib.contextmanager
def serve(
    answer: Callable[[Request], Response], tls: ssl.SSLContext | None = None, is_https: bool = False
) -> Iterator[str]:
    """Yields the server's URL. `tls` is for its tunnels, and with `is_https` for the server too."""
    one_at_a_time = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def handle(self) -> None:
            # A client may end with its connection still open.
            with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
                super().handle()

        def do_CONNECT(self) -> None:
            self.close_connection = True
            if not tls or not self.path.endswith(".lab.test:443"):
                self.send_error(502)
                return
            self.send_response(200)
            self.end_headers()
            with contextlib.suppress(OSError):
                inner = tls.wrap_socket(self.connection, server_side=True)
                Handler(inner, self.client_address, self.server)

        def read_body(self) -> bytes:
            if self.headers.get("Transfer-Encoding") != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = b""
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:size]
            self.rfile.readline()
            return body

        def respond(self) -> None:
            url = urlsplit(self.path)
            query, body = dict(parse_qsl(url.query)), self.read_body()
            request = Request(self.command, self.path, unquote(url.path), query, self.headers, body)
            with one_at_a_time:
                reply = answer(request)
            sent = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            headers = {"Content-Type": "application/json", "Content-Length": str(len(sent))}
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(sent)

        do_GET = do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = do_LIST = respond

        def log_message(self, format: str, *args: object) -> None:
            """Keeps requests out of the report."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if is_https and tls:
            # Each connection's own thread then makes its handshake.
            server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=[POLL_SECONDS], daemon=True).start()
        try:
            yield f"http{'s' * is_https}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
