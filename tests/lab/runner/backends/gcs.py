"""Google Cloud Storage, as far as the `gcs` backend uses it."""

import base64
import contextlib
import email
import hashlib
import itertools
import json
from collections.abc import Iterator
from typing import Any

from ..folder import Folder
from .serving import Request, Response, serve


class Bucket:
    def __init__(self) -> None:
        self.objects: dict[str, tuple[int, bytes]] = {}
        self.generations = itertools.count(1000)

    def describe(self, name: str) -> dict[str, str]:
        generation, content = self.objects[name]
        digest = base64.b64encode(hashlib.md5(content).digest()).decode()
        return {"name": name, "bucket": "b", "generation": str(generation), "md5Hash": digest}

    def upload(self, request: Request) -> Response:
        head = f"Content-Type: {request.headers['Content-Type']}\n\n".encode()
        parts: Any = email.message_from_bytes(head + request.body).get_payload()
        name = json.loads(parts[0].get_payload())["name"]
        if request.query.get("ifGenerationMatch") == "0" and name in self.objects:
            return Response(412, {"error": {"code": 412, "message": "conditionNotMet"}})
        self.objects[name] = (next(self.generations), parts[1].get_payload(decode=True))
        return Response(200, self.describe(name))

    def answer(self, request: Request) -> Response:
        if request.path.startswith("/upload/"):
            return self.upload(request)
        if request.path.endswith("/b/b/o"):
            names = [
                name for name in self.objects if name.startswith(request.query.get("prefix", ""))
            ]
            return Response(200, {"items": [self.describe(name) for name in names]})
        _, is_described, name = request.path.rpartition("/b/b/o/")
        name = name.removeprefix("/b/")
        if name not in self.objects:
            return Response(404, {"error": {"code": 404}})
        if request.method == "DELETE":
            del self.objects[name]
            return Response(204)
        if is_described and request.query.get("alt") != "media":
            return Response(200, self.describe(name))
        return Response(200, self.objects[name][1])


@contextlib.contextmanager
def backend(_: Folder) -> Iterator[str]:
    with serve(Bucket().answer) as url:
        yield (
            'backend "gcs" {\nbucket = "b"\nprefix = "app"\naccess_token = "lab"\n'
            f'storage_custom_endpoint = "{url}/storage/v1/"\n}}'
        )
