"""JSON requests to a cloud of the lab, with no proxy in between."""

import json
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

from ..failure import require
from ..folder import Folder


def ask(port: int, method: str, path: str, headers: dict[str, str], body: object = None) -> Any:
    """None for a 404."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        reply = connection.getresponse()
        text = reply.read()
    if reply.status == 404:
        return None
    require(reply.status == 200, f"the lab's {method} {path} got {reply.status}: {text[:200]!r}")
    return json.loads(text)


def port_of(folder: Folder, cloud: str) -> int:
    return int((folder.private / f"{cloud}.port").read_text())


def dump(folder: Folder, cloud: str) -> Any:
    return ask(port_of(folder, cloud), "POST", "/control", {}, ["dump"])
