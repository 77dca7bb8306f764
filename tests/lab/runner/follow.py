"""An operator who does what tfmend's last `Next:` lines say, and nothing else."""

import itertools
import re
import shlex

from . import edits, scripts, staging, stores, verdicts
from .failure import Failure, require
from .folder import Folder, Result
from .incidents import Incident
from .paths import PLUGINS
from .tfmend import require_no_secret

FIRST = "tfmend scan --live"
PREVIOUS = re.compile(r"--previous[ =]\S*previous\.tfstate")
# A script gives its next step in a sentence.
SCRIPT_NEXT = re.compile(r"^Next.*?\b(tfmend (?:scan|guard)(?: --live)?)", re.MULTILINE)
RECOVERY_PROGRAMS = ("az", "aws", "gcloud", "vault", "sh")
MOST_COMMANDS = 16


def play(incident: Incident, folder: Folder) -> None:
    staging.spend(folder)
    before = stores.read(folder, incident.cloud)
    operator = Operator(incident, folder)
    operator.work()
    after = stores.read(folder, incident.cloud)
    story = " → ".join(operator.done)
    losses = stores.losses(before, after, incident.written_on_purpose)
    require(not losses, f"{'; '.join(losses)}, after {story}")
    if incident.following_repairs:
        # The judge applies, so it would pass an operator who was never told that they may.
        require(operator.is_cleared, f"tfmend never cleared the apply: {story}")
        staging.judge(folder)


class Operator:
    def __init__(self, incident: Incident, folder: Folder) -> None:
        self.incident = incident
        self.folder = folder
        self.pending = [f"{FIRST} --log error.log" if incident.starts_with_log else FIRST]
        self.done: list[str] = []
        self.is_cleared = False

    def work(self) -> None:
        """Ends at an apply, or when every line has been tried since anything last changed."""
        tried = set()
        while self.pending:
            line = self.pending.pop(0)
            others = {command for command in self.done if "tfmend" not in command}
            attempt = (line, staging.contents(self.folder), len(others))
            if attempt in tried or line.startswith("#"):
                continue
            require(len(self.done) < MOST_COMMANDS, f"the advice has no end: {self.done}")
            tried.add(attempt)
            self.done.append(line)
            self._obey(line)

    def _obey(self, line: str) -> None:
        words = shlex.split(line, comments=True)
        assignments = list(itertools.takewhile(re.compile(r"\w+=").match, words))
        env = dict(assignment.split("=", 1) for assignment in assignments)
        match words[len(assignments) :]:
            case ["tfmend", command, *arguments]:
                self._tfmend(command, arguments, env)
            case ["terraform", *arguments] if "apply" in arguments:
                self._apply(arguments, env)
            case ["terraform", *arguments] if "init" in arguments:
                plugins = f"-plugin-dir={PLUGINS['terraform']}"
                self.folder.run("terraform", *arguments, plugins, env=env)
            case ["terraform", *arguments]:
                self.folder.attempt("terraform", *arguments, env=env)
            case [program, *arguments] if program in RECOVERY_PROGRAMS:
                self.folder.run(program, *arguments, env=env)
            case _:
                raise Failure(f"the next step is no command that the lab knows: {line}")

    def _tfmend(self, command: str, arguments: list[str], env: dict[str, str]) -> None:
        has_json = command in ("scan", "guard")
        added = ["--format", "json"] if has_json else []
        if "--yes" not in arguments and {"--write", "--edit"} & set(arguments):
            added.append("--yes")
        result = self.folder.attempt("tfmend", command, *added, *arguments, env=env)
        require_no_secret(self.incident, result.text, f"`{result.command}`")
        if has_json:
            report = verdicts.report(result)
            if not any(" --edit" in line for line in report["next"]):
                edits.make_all(self.folder, report)
            self.is_cleared = report["apply"]["status"] == "safe"
            self.pending = list(report["next"])
        else:
            self._read_text(result, is_script=("--emit", "sh") in itertools.pairwise(arguments))
        if PREVIOUS.search(result.text) and not any(map(PREVIOUS.search, self.done + self.pending)):
            self.pending.insert(0, f"{FIRST} --previous previous.tfstate")

    def _read_text(self, result: Result, is_script: bool) -> None:
        """After a success that names no next step, the rest of the earlier list stands."""
        lines = verdicts.next_lines(result)
        self.is_cleared = bool(verdicts.SAFE.search(result.text))
        if is_script and result.code == 0 and result.out.startswith("#!"):
            ran = scripts.save(self.folder, "sh", result).attempt().exits(0)
            require_no_secret(self.incident, ran.text, "the script's output")
            lines = verdicts.next_lines(ran) or SCRIPT_NEXT.findall(ran.text) or lines
        if lines or result.code != 0:
            self.pending = lines

    def _apply(self, arguments: list[str], env: dict[str, str]) -> None:
        require(self.is_cleared, f"tfmend led to an apply that it had not cleared: {self.done}")
        before = stores.read(self.folder, self.incident.cloud)
        unattended = env | {"TF_CLI_ARGS_apply": "-auto-approve -no-color"}
        self.folder.attempt("terraform", *arguments, env=unattended)
        # A recovery command enables a version on purpose, so only the apply is held to this.
        enabled = stores.enabled_again(before, stores.read(self.folder, self.incident.cloud))
        require(not enabled, f"the apply enabled {', '.join(enabled)} again")
        self.pending = []
