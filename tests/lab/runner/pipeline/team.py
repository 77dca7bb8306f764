"""Plays the stories of one cloud. Each plan is applied, whatever `guard` said of it, so that the
store shows what was true."""

import json
import re
from collections.abc import Iterator

from .. import relay, staging
from ..backends import http
from ..draws.providers import NAMES
from ..folder import Folder
from ..hcl import resource
from ..outside import Outside
from .job import QUICKLY, Job
from .kinds import KEY_VAULT
from .kubernetes_kinds import NAMESPACE
from .outcome import Outcome
from .repository import Repository
from .secrets import Secrets
from .story import Story, Turn, by_job, id_in

# By default the provider refuses to delete a group that holds anything.
DELETES_FULL_GROUPS = """features {
    resource_group {
      prevent_deletion_if_contains_resources = false
    }
  }"""


def play(lab: Folder, stories: list[Story], has_history: bool) -> Iterator[Outcome]:
    """`lab` is the stories' cloud, staged empty."""
    staging.spend(lab)
    cloud = stories[0].cloud
    _furnish(Outside(lab), cloud)
    providers = relay.attached(lab, [NAMES[cloud], "random"], _types_in(stories))
    with http.serve(http.Store(keeps_history=has_history)) as backend, providers:
        team = Team(lab, cloud, backend)
        for release, turns in enumerate(by_job(stories)):
            team.prepare(release, turns)
            yield from team.release(turns)


def _furnish(outside: Outside, cloud: str) -> None:
    if cloud == "vault":
        outside.vault("POST", "sys/mounts/kv1", {"type": "kv", "options": {"version": "1"}})
    elif cloud == "kubernetes":
        outside.cluster.send("POST", "namespaces", {"metadata": {"name": NAMESPACE}})
    elif cloud == "azure":
        outside.azure("create-vault", KEY_VAULT, "rg-app")
        outside.folder.replace("providers.tf", "features {}", DELETES_FULL_GROUPS)


def _types_in(stories: list[Story]) -> set[str]:
    commits = [str(step.commit) for story in stories for step in story.steps]
    return set(re.findall(r'resource "(\w+)"', "".join(commits)))


class Team:
    def __init__(self, lab: Folder, cloud: str, backend: http.Store) -> None:
        self.cloud, self.backend = cloud, backend
        self.outside = Outside(lab)
        self.repository = Repository(lab, backend)
        self.secrets = Secrets()

    def prepare(self, release: int, turns: list[Turn]) -> None:
        """All that happens before the pipeline runs."""
        for turn in turns:
            self.secrets.learn_story(turn.id)
            if turn.step.outside:
                turn.step.outside(self.outside, turn.id)
        self._on_laptop([turn.filled(turn.step.laptop) for turn in turns if turn.step.laptop])
        self._refresh({turn.id for turn in turns if turn.step.refresh})
        for turn in turns:
            if turn.step.variable is not None:
                self.repository.variables[f"TF_VAR_{turn.id}"] = turn.filled(turn.step.variable)
            if turn.step.commit is not None:
                self.repository.write_step(turn, turn.step.commit)
        # So that each job saves a state, even if no story's step changes anything.
        unrelated = resource("terraform_data", "release", f"input = {release}")
        self.repository.origin.write("release.tf", unrelated)
        self.repository.commit(f"Release {release}")

    def release(self, turns: list[Turn]) -> Iterator[Outcome]:
        job = Job(self.repository, self.cloud, self.secrets)
        allowances = {turn: _allowances(job, turn) for turn in turns}
        if entries := [entry for each in allowances.values() for entry in each]:
            self.repository.add_allowances(entries)
            self.repository.commit("Allow what is meant")
            job = Job(self.repository, self.cloud, self.secrets)
        rulings = {turn: job.ruling(turn) for turn in turns}
        without_values = {turn: job.ruling_without_values(turn) for turn in turns}
        job.check_other_formats()
        before = {turn: self._read(turn) for turn in turns}
        errors = job.apply().err
        self.secrets.learn_generated(self.backend.state)
        for turn in turns:
            trouble = _trouble(turn, errors, has_changed=self._read(turn) != before[turn])
            yield Outcome(
                turn, rulings[turn], without_values[turn], bool(allowances[turn]), trouble
            )

    def _read(self, turn: Turn) -> object:
        reader = turn.step.loses or turn.step.keeps or turn.step.changes
        return reader(self.outside, turn.id) if reader else None

    def _on_laptop(self, commands: list[str]) -> None:
        if not commands:
            return
        laptop, pairs = self.repository.fresh_clone(), [each.split() for each in commands]
        if repoints := [f"--repoint={address}" for verb, address in pairs if verb == "repoint"]:
            write = ("--live", "--write", "--yes", "--no-rehearse")
            self.secrets.require_hidden(laptop.run("tfmend", "fix", *write, *repoints))
        if removals := [address for verb, address in pairs if verb == "rm"]:
            laptop.run("terraform", "state", "rm", *removals)

    def _refresh(self, ids: set[str]) -> None:
        """It has targets only so that it leaves the other stories alone."""
        if not ids:
            return
        resources = json.loads(self.backend.state)["resources"]
        addresses = {row.get("module") or f"{row['type']}.{row['name']}" for row in resources}
        targets = [f"-target={address}" for address in sorted(addresses) if id_in(address) in ids]
        command = ("terraform", "apply", "-refresh-only", "-auto-approve", *QUICKLY)
        self.repository.fresh_clone().run(*command, *targets)


def _allowances(job: Job, turn: Turn) -> list[str]:
    meant = [turn.filled(address) for address in turn.step.allow]
    if not meant:
        return []
    objections = job.ruling(turn).objections
    return [each.allowance for each in objections if each.allowance and each.address in meant]


def _trouble(turn: Turn, errors: str, has_changed: bool) -> str:
    """Why the step did not do to the store what its story says."""
    if turn.id in errors and not turn.step.must_stop:
        return "the apply failed"
    if turn.id not in errors and turn.step.fails:
        return "the apply did not fail"
    if has_changed != bool(turn.step.loses or turn.step.changes):
        return f"the apply {'changed' if has_changed else 'did not change'} the store"
    return ""
