"""The shape in which every store's contents are compared."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum


class Standing(IntEnum):
    """A higher one is further from being lost."""

    RECOVERABLE = 0
    DISABLED = 1
    ENABLED = 2


@dataclass(frozen=True)
class Version:
    # Never the same for an object that was made again.
    id: str
    standing: Standing
    # None where it cannot be read.
    value: str | None = None

    def is_same_value(self, other: "Version") -> bool:
        if self.value is None or other.value is None:
            return self.id == other.id
        return self.value == other.value


# The versions that are live or recoverable, by their object's name. The current one is last.
Holdings = dict[str, list[Version]]
# Whether to read the object, or the Vault mount, of this name. A reader may give others too.
Wanted = Callable[[str], bool]
