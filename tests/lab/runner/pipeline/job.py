"""One run of the pipeline: a fresh clone, a saved plan, `guard`, and perhaps the apply."""

from functools import cached_property

from .. import leftovers, written_secrets
from ..failure import require
from ..folder import Folder, Result
from ..requests import only_values_of
from . import rulings
from .repository import Repository
from .secrets import Secrets
from .story import Turn

QUICKLY = ("-no-color", "-parallelism=40")
SAVED, AS_JSON = "saved.plan", "plan.json"


class Job:
    def __init__(self, repository: Repository, cloud: str, secrets: Secrets) -> None:
        self.repository, self.cloud, self.secrets = repository, cloud, secrets
        self.clone = repository.fresh_clone()
        self.clone.run("terraform", "plan", *QUICKLY, f"-out={SAVED}")
        self.shown = self.clone.run("terraform", "show", "-json", SAVED).out
        self.written = written_secrets.of_plan(self.shown)

    def ruling(self, turn: Turn) -> rulings.Ruling:
        guarded = self._guarded_by_json if turn.story.has_only_json else self._guarded
        return rulings.on_story(guarded, turn.id)

    def ruling_without_values(self, turn: Turn) -> rulings.Ruling:
        return rulings.on_story(self._guarded_without_values, turn.id)

    def check_other_formats(self) -> None:
        """They too must show no secret, and read no more values than they may."""
        for format in ("text", "markdown"):
            result = self._guard(self.clone, self.written, SAVED, "--format", format)
            require(result.code == self._guarded.code, f"`{result.command}` has another verdict")

    def apply(self) -> Result:
        return self.clone.attempt("terraform", "apply", *QUICKLY, SAVED)

    @cached_property
    def _guarded(self) -> Result:
        return self._guard(self.clone, self.written, SAVED, "--format", "json")

    @cached_property
    def _guarded_without_values(self) -> Result:
        return self._guard(self.clone, set(), SAVED, "--format", "json", "--metadata-only")

    @cached_property
    def _guarded_by_json(self) -> Result:
        elsewhere = self.repository.empty_directory()
        elsewhere.write(AS_JSON, self.shown)
        return self._guard(elsewhere, self.written, AS_JSON, "--format", "json")

    def _guard(self, folder: Folder, readable: set[str], plan: str, *options: str) -> Result:
        with only_values_of(self.repository.lab, self.cloud, readable), leftovers.none(folder):
            result = folder.attempt("tfmend", "guard", "--plan", plan, *options)
        self.secrets.require_hidden(result)
        return result
