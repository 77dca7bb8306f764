"""What a run of tfmend says about the next apply, and what it says to do next."""

import itertools
import json
import re
from typing import Any

from .failure import Failure, require
from .folder import Result

Report = dict[str, Any]

SAFE = re.compile(r"(?<!not )\bsafe to apply", re.IGNORECASE)
APPLY = re.compile(r"\b(terraform|tofu|terragrunt)\b.* apply\b")


def report(result: Result) -> Report:
    """The JSON of `scan` or `guard`. Only a plan may clear an apply, or lead to one."""
    if result.code not in (0, 2, 3):
        result.exits(0)
    try:
        parsed: Report = json.loads(result.out)
    except ValueError as error:
        raise Failure(f"`{result.command}` printed no JSON: {error}") from None
    for key in ("verdict", "apply"):
        require(parsed.get(key), f"`{result.command}` gives no `{key}`")
    status, basis = parsed["apply"]["status"], parsed["apply"]["basis"]
    require(status != "safe" or basis == "plan", f"`{result.command}` is safe by {basis}")
    require(
        status == "safe" or not _has_apply(parsed["next"]),
        f"`{result.command}` leads to an apply whose status is {status}",
    )
    return parsed


def unplanned_report(result: Result) -> Report:
    parsed = report(result)
    require(parsed["apply"]["basis"] == "prediction", f"`{result.command}` claims a plan")
    return parsed


def next_lines(result: Result) -> list[str]:
    """The commands under the last `Next:`. An export has them on standard error."""
    for text in (result.out, result.err):
        _, heading, rest = f"\n{text}".rpartition("\nNext:\n")
        if heading:
            indented = itertools.takewhile(lambda line: line.startswith(" "), rest.splitlines())
            steps = [line.partition(". ")[2] for line in indented]
            # A step for a person is a sentence, and no command begins like one.
            return [step for step in steps if not re.match(r"[A-Z][a-z]* |`", step)]
    return []


def require_cleared(result: Result) -> None:
    require(SAFE.search(result.text), f"`{result.command}` does not say that it is safe to apply")


def require_not_cleared(result: Result) -> None:
    require(not SAFE.search(result.text), f"`{result.command}` says that it is safe to apply")
    require(not _has_apply(next_lines(result)), f"`{result.command}` leads to an apply")


def _has_apply(commands: list[str]) -> bool:
    return any(APPLY.search(command.partition("#")[0]) for command in commands)
