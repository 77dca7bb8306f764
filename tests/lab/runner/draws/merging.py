"""One Terraform run for many cases. Their files and states are merged, and split again after it."""

import json
import shutil
from dataclasses import dataclass, field
from typing import Any

from ..failure import require
from .cloud import TERRAFORM_SECONDS, Cloud, owner
from .root import Root

TIMED_OUT = 124
READING = ("read", "open", "renew", "close", "noop")


@dataclass
class Outcome:
    """One case's share of a run."""

    errors: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    is_planned: bool = True
    is_timed_out: bool = False


def plan(cloud: Cloud, roots: list[Root]) -> dict[Root, Outcome]:
    return _until_planned(cloud, roots, ["plan"], {})


def apply(cloud: Cloud, roots: list[Root], *options: str, **env: str) -> dict[Root, Outcome]:
    return _until_planned(cloud, roots, ["apply", "-auto-approve", *options], env)


def _until_planned(
    cloud: Cloud, roots: list[Root], command: list[str], env: dict[str, str]
) -> dict[Root, Outcome]:
    """One case's failed plan stops the whole run, which is then repeated without that case."""
    outcomes: dict[Root, Outcome] = {}
    while roots:
        _merge(cloud, roots)
        shares, is_planned = _run(cloud, roots, command, env)
        outcomes |= shares
        if is_planned:
            if command[0] == "apply":
                _split(cloud, roots)
            break
        for root in roots:
            shares[root].is_planned = not shares[root].errors
        roots = [root for root in roots if shares[root].is_planned]
    return outcomes


def _run(
    cloud: Cloud, roots: list[Root], command: list[str], env: dict[str, str]
) -> tuple[dict[Root, Outcome], bool]:
    variables = [word for root in roots for word in root.variable_options("-var")]
    for root in roots:
        env = env | root.configuration.environment
    # An interrupt lets Terraform save the state of the cases that it has finished.
    limit = ["timeout", "--foreground", "-s", "INT", "-k", "60", str(TERRAFORM_SECONDS)]
    words = [*limit, "terraform", *command, "-json", "-parallelism=128", *variables]
    result = cloud.folder.attempt(*words, env=env)
    is_timed_out = result.code == TIMED_OUT
    shares = {root.tag: Outcome() for root in roots}
    messages = [json.loads(line) for line in result.out.splitlines() if line.startswith("{")]
    for message in messages:
        _note(message, shares, is_timed_out)
    has_errors = any(share.errors for share in shares.values())
    if not has_errors:
        result.exits(0)
    has_begun = any(
        message["type"] == "apply_start" and message["hook"]["action"] not in READING
        for message in messages
    )
    return {root: shares[root.tag] for root in roots}, has_begun or not has_errors


def _note(message: dict[str, Any], shares: dict[str, Outcome], is_timed_out: bool) -> None:
    if message["type"] == "diagnostic" and message["@level"] == "error":
        said = message["diagnostic"]
        text = f"{said.get('address', '')}: {said['summary']} {said['detail']}"
        tag = owner(said.get("address", "") + json.dumps(said.get("range", "")) + text)
        if tag in shares:
            shares[tag].errors.append(" ".join(text.split())[:400])
            shares[tag].is_timed_out = is_timed_out
        else:
            require(is_timed_out, f"Terraform gave an error that is no case's: {text}")
    elif message["type"] == "planned_change" and message["change"]["action"] not in READING:
        address = message["change"]["resource"]["addr"]
        shares[owner(address)].changes.append(f"{message['change']['action']} {address}")
    elif message["type"] == "outputs":
        for name, output in message["outputs"].items():
            if output.get("action", "noop") != "noop":
                shares[owner(name)].changes.append(f"{output['action']} output.{name}")


def _merge(cloud: Cloud, roots: list[Root]) -> None:
    merged = cloud.folder.path
    shutil.rmtree(merged / "modules", ignore_errors=True)
    for file in merged.glob("c[0-9]*"):
        file.unlink()
    for root in roots:
        own = root.folder.path
        for file in [*own.glob("*.tf"), *own.glob("*.tfvars")]:
            if file.name not in ("providers.tf", "backend.tf"):
                shutil.copy(file, merged / f"{root.tag}-{file.name}")
        if (own / "modules").exists():
            shutil.copytree(own / "modules", merged / "modules", dirs_exist_ok=True)
    states = [root.state() for root in roots]
    state = {
        "version": 4,
        "terraform_version": "1.5.0",
        "serial": 1,
        "lineage": "merged",
        "outputs": {name: output for each in states for name, output in each["outputs"].items()},
        "resources": [resource for each in states for resource in each["resources"]],
    }
    cloud.folder.write("terraform.tfstate", json.dumps(state))
    cloud.folder.run("terraform", "get")


def _split(cloud: Cloud, roots: list[Root]) -> None:
    merged = json.loads((cloud.folder.path / "terraform.tfstate").read_text())
    for root in roots:
        old = root.state()
        own = {
            "outputs": {k: v for k, v in merged["outputs"].items() if owner(k) == root.tag},
            "resources": [
                resource
                for resource in merged["resources"]
                if owner(resource.get("module", "") + resource["name"]) == root.tag
            ],
        }
        if any(old[key] != own[key] for key in own):
            identity = {"serial": old["serial"] + 1, "lineage": old["lineage"]}
            root.store_state(merged | own | identity | {"check_results": None})
