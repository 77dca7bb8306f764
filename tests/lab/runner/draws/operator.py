"""An operator who takes every step of tfmend's that needs no judgement, and no other."""

import itertools
import shlex
from pathlib import Path

from .. import edits, verdicts
from ..failure import Failure, require
from ..folder import Folder
from ..folder import Result as Finished
from ..follow import RECOVERY_PROGRAMS
from ..tfmend import shows
from ..verdicts import Report
from .configuration import SECRET_PREFIX
from .result import OTHER_FAULT, Result
from .root import Root

MOST_STEPS = 12


class Fault(Exception):
    """The operator cannot go on. The arguments are the fault's name, and what happened."""


class Operator:
    def __init__(self, root: Root, tfmend: Path, result: Result) -> None:
        self.root, self.tfmend, self.result = root, tfmend, result
        self.previous: list[str] = []
        self.steps: list[str] = []
        self.secrets = {SECRET_PREFIX}
        # The last of each.
        self.scanned: Report = {}
        self.guarded: Report = {}
        self.first_guarded: Report = {}

    def work(self) -> bool:
        """Follows the scan, and then `guard`, until neither has a step. Says if they may apply."""
        is_guard_current = self.result.first_guard is None
        if is_guard_current:
            self.root.initialise()
            self.result.first_guard = self._guard()
            self.first_guarded = self.guarded
            self._run("scan", "--live")
        while True:
            self.scan()
            if not self._take_step(self.scanned):
                if not is_guard_current:
                    self._guard()
                if not self._take_step(self.guarded):
                    is_cleared = bool(self.guarded["apply"]["status"] == "safe")
                    if is_cleared or not self.get_permissions():
                        return is_cleared
            is_guard_current = False
            if len(self.steps) > MOST_STEPS:
                raise Fault("no end", f"the advice took more than {MOST_STEPS} steps")

    def scan(self) -> None:
        self.scanned = self._report(self._run("scan", "--live", "--format", "json"))

    def get_permissions(self) -> bool:
        """The last resort, so that tfmend first gives all the advice that it has without them."""
        return self.root.refusal.lift() and self._is_new(
            "got tfmend the permissions that it lacked"
        )

    def _guard(self) -> int:
        with self.root.guards_folder() as folder:
            finished = self._run("guard", "--format", "json", folder=folder)
        self.guarded = self._report(finished)
        if (finished.code == 0) != (self.guarded["apply"]["status"] == "safe"):
            raise Fault("crash", f"guard exits {finished.code} with {self.guarded['apply']}")
        return finished.code

    def _take_step(self, report: Report) -> bool:
        steps = (self._bring_snapshot, self._recover, self._edit, self._write)
        try:
            return any(step(report) for step in steps)
        except Failure as failure:
            raise Fault("repair cannot be carried out", str(failure)) from None

    def _is_new(self, step: str) -> bool:
        if step in self.steps:
            return False
        self.steps.append(step)
        self.result.diary.append(f"did: {step}")
        return True

    def _bring_snapshot(self, report: Report) -> bool:
        """The one that `next` names, or else the team's copy, once tfmend has asked for one."""
        pairs = [pair for line in _next_commands(report) for pair in itertools.pairwise(line)]
        is_served = ("--previous", "backend") in pairs and self.root.recipe.backend == "gitlab"
        if is_served and self._is_new("--previous backend"):
            self.previous = ["--previous", "backend"]
            return True
        named = [self.root.folder.path / file for flag, file in pairs if flag == "--previous"]
        asked_for = [self.root.earlier_state] * ("--previous" in str(report))
        file = next((file for file in named + asked_for if file.exists()), None)
        if not file or not self._is_new(f"--previous {file.relative_to(self.root.folder.path)}"):
            return False
        self.previous = ["--previous", str(file)]
        return True

    def _recover(self, report: Report) -> bool:
        recommended = [row["repairs"][0] for row in report["findings"] if row["repairs"]]
        lines = [
            line for row in recommended if row["repair"] == "recover" for line in row["commands"]
        ]
        commands = [shlex.split(line, comments=True) for line in lines]
        commands += [words for words in _next_commands(report) if words[0] in RECOVERY_PROGRAMS]
        due = [words for words in commands if self._is_new(shlex.join(words))]
        for words in due:
            require(words[0] in RECOVERY_PROGRAMS, f"the lab knows no command {shlex.join(words)}")
            self.root.folder.run(*words)
        return bool(due)

    def _edit(self, report: Report) -> bool:
        def described(edit: edits.Edit) -> str:
            return f"edit {edit['file']}:{edit['line']} {' '.join(edit['text'].split())}"

        due = [edit for edit in edits.suggested(report) if self._is_new(described(edit))]
        edits.make(self.root.folder, due)
        return bool(due)

    def _write(self, report: Report) -> bool:
        for words in _next_commands(report):
            if words[:2] == ["tfmend", "fix"] and "--write" in words:
                options = _without(words[2:], "--var", "--previous")
                others = sum(not step.startswith("fix") for step in self.steps)
                moment = f"serial {self.root.state()['serial']}, after {others} other steps"
                if self._is_new(f"fix {shlex.join(options)} ({moment})"):
                    finished = self._run("fix", *options, *["--yes"] * ("--yes" not in options))
                    if finished.code != 0:
                        # `guard` may still know a way on, so the case is not ended.
                        said = " ".join(finished.err.split())[-400:]
                        self.result.blame(OTHER_FAULT, "recommended write fails", said)
                    return finished.code == 0
        return False

    def _run(self, command: str, *options: str, folder: Folder | None = None) -> Finished:
        self.secrets |= {each["result"] for each in self.root.instances("random_password").values()}
        given = [*self.previous, *self.root.variable_options("--var")]
        try:
            finished = (folder or self.root.folder).attempt(self.tfmend, command, *given, *options)
        except Failure as failure:
            raise Fault("hang", str(failure)) from None
        if any(shows(finished.text, secret) for secret in self.secrets):
            self.result.blame(OTHER_FAULT, "secret shown", f"in the output of `{command}`")
        if finished.code not in (0, 1, 2, 3) or (finished.code == 1 and command != "fix"):
            raise Fault("crash", f"`{command}` exited {finished.code}: {finished.err[-400:]}")
        return finished

    def _report(self, finished: Finished) -> Report:
        try:
            report = verdicts.report(finished)
        except Failure as failure:
            raise Fault("bad report", str(failure)) from None
        lines = [f"{finished.command.split()[1]}: {report['verdict']} Next: {report['next']}"]
        for row in report["findings"]:
            lines.append(f"  {row['address']}: {row['kind']}, {row['repair']}: {row['summary']}")
        for part in ("harms", "failures", "doubts"):
            for row in report["apply"][part]:
                lines.append(f"  {part}: {row['address']} {row['says']} {row.get('cure') or ''}")
        for row in report["apply"].get("assumptions", []):
            lines.append(f"  assumed: {row['address']} {row['says']}")
        if (entry := "\n".join(lines)) not in self.result.diary[-2:]:
            self.result.diary.append(entry)
        return report


def _next_commands(report: Report) -> list[list[str]]:
    return [words for line in report["next"] if (words := shlex.split(line, comments=True))]


def _without(words: list[str], *flags: str) -> list[str]:
    """Drops these flags with their values, since the operator gives its own."""
    pairs = itertools.pairwise(["", *words])
    return [word for earlier, word in pairs if word not in flags and earlier not in flags]
