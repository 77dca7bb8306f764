"""Holds tfmend to reading metadata, by each cloud's log of requests."""

import contextlib
import json
from collections.abc import Callable, Iterator

from . import staging
from .failure import Failure, require
from .folder import Folder


def _flagged(line: str) -> str | None:
    return line if {"WRITE", "VALUE"} & set(line.split()) else None


def _aws(line: str) -> str | None:
    request = json.loads(line)
    operation = request["operation"]
    # S3 is the state's backend, which Terraform reads and writes for tfmend.
    allowed = (
        request["service"] == "s3"
        or operation.startswith(("Describe", "List"))
        or operation == "GetCallerIdentity"
    )
    return None if allowed else f"{operation} {request['target']}"


def _vault(line: str) -> str | None:
    request = json.loads(line)["request"]
    operation, path = request["operation"], request["path"]
    about_vault = path.startswith("sys/") or path == "auth/token/lookup-self"
    metadata = path.split("/")[1:2] == ["metadata"]
    allowed = operation == "list" or (operation == "read" and (about_vault or metadata))
    return None if allowed else f"{operation} {path}"


LOGS: dict[str, tuple[str, Callable[[str], str | None]]] = {
    "azure": ("requests.log", _flagged),
    "gcp": ("requests.log", _flagged),
    "aws": ("aws-requests.jsonl", _aws),
    "vault": ("vault-audit.jsonl", _vault),
}


@contextlib.contextmanager
def only_metadata(folder: Folder, cloud: str) -> Iterator[None]:
    """The block must ask the cloud something, and must neither change it nor read a value."""
    name, offence = LOGS[cloud]
    log = folder.private / name
    start = log.stat().st_size
    try:
        yield
    finally:
        lines = log.read_bytes()[start:].decode().splitlines()
        if forbidden := next(filter(None, map(offence, lines)), None):
            staging.spend(folder)
            raise Failure(f"tfmend changed the cloud or read a value: {forbidden}")
    require(lines, "tfmend never asked the cloud")
