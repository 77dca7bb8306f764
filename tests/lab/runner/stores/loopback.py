"""JSON requests to a cloud of the lab, with no proxy in between."""

import json
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

from ..failure import Failure
from ..folder import Folder


class Refused(Failure):
    def __init__(self, request: str, status: int, text: bytes) -> None:
        super().__init__(f"the lab's {request} got {status}: {text[:200]!r}")
        self.status = status


def send(port: int, method: str, path: str, headers: dict[str, str], body: object = None) -> Any:
    return exchange(HTTPConnection("127.0.0.1", port, timeout=120), method, path, headers, body)


def exchange(
    connection: HTTPConnection, method: str, path: str, headers: dict[str, str], body: object
) -> Any:
    with closing(connection):
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        reply = connection.getresponse()
        text = reply.read()
    if reply.status >= 300:
        raise Refused(f"{method} {path}", reply.status, text)
    return json.loads(text) if text else None


def ask(port: int, method: str, path: str, headers: dict[str, str], body: object = None) -> Any:
    """None for a 404."""
    try:
        return send(port, method, path, headers, body)
    except Refused as refusal:
        if refusal.status == 404:
            return None
        raise


def port_of(folder: Folder, cloud: str) -> int:
    return int((folder.private / f"{cloud}.port").read_text())


def dump(folder: Folder, cloud: str) -> Any:
    return ask(port_of(folder, cloud), "POST", "/control", {}, ["dump"])
