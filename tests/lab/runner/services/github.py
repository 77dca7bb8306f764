"""One pull request in GitHub's API, as far as the action uses it."""

import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass, field

from ..backends.serving import Request, Response

REPOSITORY, NUMBER = "acme/infra", 7
BOT = "github-actions[bot]"
TOKEN, READ_ONLY_TOKEN = "s3cr3t-github-4c1a", "s3cr3t-fork-9e02"
MOST_CHARACTERS = 65536
_ROOT = f"/repos/{REPOSITORY}"


@dataclass
class Comment:
    author: str
    body: str


@dataclass
class PullRequest:
    head: str
    comments: dict[int, Comment] = field(default_factory=dict)
    # The statuses with which the next requests fail.
    outages: list[int] = field(default_factory=list)
    # Runs once, just after the next write, as another job's slower write would.
    after_write: Callable[[], object] | None = None
    requests: int = 0
    _ids: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1000))

    def add(self, author: str, body: str) -> int:
        number = next(self._ids)
        self.comments[number] = Comment(author, body)
        return number

    def answer(self, request: Request) -> Response:
        self.requests += 1
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.outages:
            return Response(self.outages.pop(), {"message": "Server Error"})
        if token not in (TOKEN, READ_ONLY_TOKEN):
            return Response(401, {"message": "Bad credentials"})
        if (request.method, request.path) == ("POST", "/graphql"):
            return Response(200, {"data": {"viewer": {"login": BOT}}})
        if request.method == "GET":
            return self._read(request)
        if token == READ_ONLY_TOKEN:
            return Response(403, {"message": "Resource not accessible by integration"})
        reply = self._write(request)
        after_write, self.after_write = self.after_write, None
        if after_write:
            after_write()
        return reply

    def _read(self, request: Request) -> Response:
        if request.path == f"{_ROOT}/pulls/{NUMBER}":
            return Response(200, {"head": {"sha": self.head}})
        if request.path != f"{_ROOT}/issues/{NUMBER}/comments":
            return Response(404, {"message": "Not Found"})
        size = min(int(request.query.get("per_page", 30)), 100)
        first = (int(request.query.get("page", 1)) - 1) * size
        rows = [
            {"id": number, "user": {"login": comment.author}, "body": comment.body}
            for number, comment in self.comments.items()
        ]
        return Response(200, rows[first : first + size])

    def _write(self, request: Request) -> Response:
        """As on GitHub, a token that may write can change anyone's comment."""
        body = json.loads(request.body or "{}").get("body", "")
        if len(body) > MOST_CHARACTERS:
            return Response(422, {"message": "Body is too long"})
        if (request.method, request.path) == ("POST", f"{_ROOT}/issues/{NUMBER}/comments"):
            return Response(201, {"id": self.add(BOT, body)})
        number = request.path.removeprefix(f"{_ROOT}/issues/comments/")
        if not number.isdigit() or int(number) not in self.comments:
            return Response(404, {"message": "Not Found"})
        if request.method == "DELETE":
            del self.comments[int(number)]
            return Response(204)
        self.comments[int(number)].body = body
        return Response(200, {"id": int(number)})
