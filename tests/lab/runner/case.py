"""One thing to try, in a folder of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from .folder import Folder
from .incidents import Incident


@dataclass(frozen=True)
class Case:
    subject: str
    variant: str
    play: Callable[[Folder], object]
    incident: Incident | None = None

    @property
    def name(self) -> str:
        return f"{self.subject}.{self.variant}"

    @property
    def folder_name(self) -> str:
        """A scan changes nothing, so it borrows the script's staging."""
        return f"{self.subject}.script" if self.variant == "scan" else self.name
