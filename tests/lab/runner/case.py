"""One thing to try, in a folder of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from .folder import Folder
from .incidents import Fixture


@dataclass(frozen=True)
class Case:
    subject: str
    variant: str
    play: Callable[[Folder], object]
    fixture: Fixture | None = None
    # A case that changes nothing can use the staging of this variant.
    borrows: str | None = None

    @property
    def name(self) -> str:
        return f"{self.subject}.{self.variant}"

    @property
    def folder_name(self) -> str:
        return f"{self.subject}.{self.borrows or self.variant}"
