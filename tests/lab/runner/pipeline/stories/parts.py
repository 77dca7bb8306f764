"""What the stories share."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...hcl import block, resource
from ...outside import Outside
from ...stores.loopback import Refused
from ..kinds import Kind
from ..secrets import FIRST, SECOND, THIRD
from ..story import Call, Commit, Step, Story

# Steps that can be told of any kind of secret.
Plot = Callable[[Kind], list[Step]]

ONE, TWO, THREE = (f'"{password}"' for password in (FIRST, SECOND, THIRD))
VARIABLE = block('variable "@"', "type = string", "sensitive = true")
RANDOM = "random_password.@.result"


def told(plot: Plot, *kinds: Kind) -> list[Story]:
    title = plot.__name__.replace("_", "-")
    return [Story(f"{kind.name}-{title}", kind.cloud, plot(kind)) for kind in kinds]


def by_json_alone(stories: list[Story]) -> list[Story]:
    return [replace(each, name=f"{each.name}-by-json", has_only_json=True) for each in stories]


def new(kind: Kind, says: str, commit: Commit | None = None, **more: Any) -> Step:
    """An ordinary step that writes a new password."""
    return Step(says, commit, changes=kind.password, **more)


def same(kind: Kind, says: str, commit: Commit | None = None, **more: Any) -> Step:
    """An ordinary step that leaves the live password as it is."""
    return Step(says, commit, keeps=kind.password, **more)


def harm(kind: Kind, says: str, commit: Commit | None = None, **more: Any) -> Step:
    """A harmful step: after it, applications read another password than the one that works."""
    return Step(says, commit, loses=kind.password, **more)


def generator(keeper: str = "1") -> str:
    return resource("random_password", "@", "length = 24", f"keepers = {{ at = {keeper} }}")


def url(host: str) -> str:
    """A connection string. Its `@` is escaped, since that sign stands for the story's id."""
    return f'"postgres://app:{FIRST}\\u0040{host}.internal:5432/app"'


def unless_refused(reader: Call) -> Call:
    """Reads None where the object is gone or unusable."""

    def read(cloud: Outside, id: str) -> object:
        with suppress(Refused):
            return reader(cloud, id)
        return None

    return read
