"""Holds tfmend to reading, by each cloud's log of requests."""

import contextlib
import json
import re
from collections.abc import Callable, Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from . import staging
from .failure import Failure, require
from .folder import Folder
from .written_secrets import aws_name, vault_name


class Effect(Enum):
    READS_METADATA = auto()
    # Also whatever else a provider does to refresh, such as making itself a token.
    READS_A_VALUE = auto()
    WRITES_THE_BACKEND = auto()
    CHANGES_THE_CLOUD = auto()


class Request(NamedTuple):
    effect: Effect
    text: str
    # For a read of a value: whose, as `written_secrets` names it.
    secret: str = ""


def _flagged(line: str) -> Request:
    words = line.split()
    if "WRITE" in words:
        return Request(Effect.CHANGES_THE_CLOUD, line)
    if "VALUE" not in words:
        return Request(Effect.READS_METADATA, line)
    named = re.search(r"/secrets/([^/?]+)", words[2])
    return Request(Effect.READS_A_VALUE, line, named[1].lower() if named else "")


def _aws(line: str) -> Request:
    request = json.loads(line)
    operation = request["operation"]
    # S3 is the state's backend, which Terraform reads and writes for tfmend.
    if request["service"] == "s3":
        is_read = operation in ("GET", "HEAD")
        effect = Effect.READS_METADATA if is_read else Effect.WRITES_THE_BACKEND
    elif operation.startswith(("Describe", "List")) or operation == "GetCallerIdentity":
        effect = Effect.READS_METADATA
    else:
        effect = Effect.READS_A_VALUE if operation.startswith("Get") else Effect.CHANGES_THE_CLOUD
    target = request["target"] or ""
    return Request(effect, f"{operation} {target}", aws_name(target))


def _vault(line: str) -> Request:
    request = json.loads(line)["request"]
    operation, path = request["operation"], request["path"]
    about_vault = path.startswith("sys/") or path == "auth/token/lookup-self"
    metadata = path.split("/")[1:2] == ["metadata"] or path.split("/")[:2] == ["pki", "cert"]
    if operation == "list" or (operation == "read" and (about_vault or metadata)):
        effect = Effect.READS_METADATA
    elif operation == "read" or path == "auth/token/create":
        effect = Effect.READS_A_VALUE
    else:
        effect = Effect.CHANGES_THE_CLOUD
    return Request(effect, f"{operation} {path}", vault_name(path))


def _kubernetes(line: str) -> Request:
    event = json.loads(line)
    verb, about = event["verb"], event.get("objectRef", {})
    resource, reply = about.get("resource", ""), event.get("responseObject", {})
    # A table's rows can hold whole objects.
    objects = [reply, *(row.get("object") or {} for row in reply.get("rows", []))]
    has_values = any(each.get("kind") in ("Secret", "SecretList") for each in objects)
    if has_values or (verb, resource) == ("watch", "secrets"):
        effect = Effect.READS_A_VALUE
    # A client asks who it is, or what it may do, by creating a review that is not stored.
    elif verb in ("get", "list", "watch") or resource.startswith("selfsubject"):
        effect = Effect.READS_METADATA
    else:
        effect = Effect.CHANGES_THE_CLOUD
    secret = f"{about.get('namespace')}/{about.get('name')}"
    return Request(effect, f"{verb} {event['requestURI']}", secret)


LOGS: dict[str, tuple[str, Callable[[str], Request]]] = {
    "azure": ("requests.log", _flagged),
    "gcp": ("requests.log", _flagged),
    "aws": ("aws-requests.jsonl", _aws),
    "vault": ("vault-audit.jsonl", _vault),
    "kubernetes": ("kubernetes-audit.jsonl", _kubernetes),
}


@contextlib.contextmanager
def only_metadata(folder: Folder, cloud: str, must_ask: bool = True) -> Iterator[None]:
    """For commands that judge no plan: they must change nothing and read no value."""
    with _forbidding(folder, cloud, {Effect.READS_A_VALUE, Effect.CHANGES_THE_CLOUD}) as requests:
        yield
    require(requests or not must_ask, "tfmend never asked the cloud")


@contextlib.contextmanager
def only_values_of(folder: Folder, cloud: str, secrets: Collection[str]) -> Iterator[None]:
    """For commands that judge a saved plan, during which no provider asks the cloud anything."""
    with _forbidding(folder, cloud, {Effect.CHANGES_THE_CLOUD}) as requests:
        yield
    for request in requests:
        if request.effect == Effect.READS_A_VALUE:
            require(
                request.secret in secrets, f"a request reads a value needlessly: {request.text}"
            )


@contextlib.contextmanager
def no_change(folder: Folder, cloud: str, writes_state: bool = False) -> Iterator[None]:
    """For commands that run a plan, whose providers read values. A lock counts as a write."""
    backend = set() if writes_state else {Effect.WRITES_THE_BACKEND}
    with _forbidding(folder, cloud, {Effect.CHANGES_THE_CLOUD} | backend):
        yield


@contextlib.contextmanager
def _forbidding(folder: Folder, cloud: str, effects: set[Effect]) -> Iterator[list[Request]]:
    """The list is filled when the block ends."""
    name, parse = LOGS[cloud]
    log = folder.private / name
    start = log.stat().st_size
    requests: list[Request] = []
    try:
        yield requests
    finally:
        requests.extend(map(parse, log.read_bytes()[start:].decode().splitlines()))
        for effect, text, _ in requests:
            if effect in effects:
                staging.spend(folder)
                raise Failure(f"a request {effect.name.lower().replace('_', ' ')}: {text}")
