"""What the lab needs of each store, for one case."""

import itertools
import json
from abc import ABC, abstractmethod
from typing import Any

from ...folder import Folder
from ...stores.loopback import Refused
from ..configuration import HOST, SECRET_PREFIX
from ..recipe import Recipe

# Only a value that was written outside Terraform has this in it.
OUTSIDE_MARK = "-outside-"
# Only a field that was added outside Terraform has this in it.
ADDED_MARK = f"{OUTSIDE_MARK}added"


class Impossible(Exception):
    """The store, as it is now, does not allow the event."""


class Outsider(ABC):
    def __init__(self, cloud: Folder, recipe: Recipe, tag: str) -> None:
        self.cloud, self.recipe, self.tag = cloud, recipe, tag
        self.struck = recipe.names[0]
        # The vault's resource group, the mount's path, or the namespace.
        self.place = ""
        self.numbers = itertools.count(1)

    def new_fields(self) -> dict[str, str]:
        password = {"password": f"{SECRET_PREFIX}{self.tag}{OUTSIDE_MARK}{next(self.numbers)}"}
        return {"host": HOST} | password if self.recipe.format == "json" else password

    def new_value(self) -> str:
        fields = self.new_fields()
        return json.dumps(fields) if self.recipe.format == "json" else fields["password"]

    def attempt(self, event: str) -> bool:
        try:
            for step in ["rotate"] * 2 if event == "rotate_twice" else [event]:
                self.cause(step)
        except (Refused, Impossible) as refusal:
            self.cloud.record(f"[{self.tag}: no {event}: {refusal}]")
            return False
        return True

    @abstractmethod
    def make_containers(self) -> None:
        """For a configuration that does not manage them."""

    @abstractmethod
    def container_id(self, name: str) -> str:
        """As a variable would give it now. Empty if it is permanently deleted."""

    @abstractmethod
    def pinned_reference(self) -> str:
        """To the struck object's first version, as someone would paste it."""

    @abstractmethod
    def cause(self, event: str) -> None: ...

    @abstractmethod
    def managed_by(self, attributes: dict[str, Any]) -> list[str]:
        """How the names end, among the holdings, of what an instance of the subject manages."""
