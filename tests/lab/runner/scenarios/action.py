"""The GitHub action: its verdict, and the one comment that it keeps on a pull request."""

import base64
import html
import json
import re
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import incidents, staging
from ..backends.serving import serve
from ..case import Case
from ..failure import require
from ..folder import Folder
from ..paths import LAB, PLUGINS
from ..services import github, release
from ..services.actions import ACTION, Job

FIRST, SECOND = "a1" * 20, "b2" * 20
SAFE, HARMFUL, NOT_JUDGED = "safe to apply", "**do not apply**", "**not judged**"
SECRET = """resource "vault_generic_secret" "db" {{
  path      = "secret/{name}"
  data_json = jsonencode({{ password = "s3cr3t-db-7f1c" }})
}}
"""


@dataclass(frozen=True)
class Repository:
    folder: Folder
    pull_request: github.PullRequest
    api: str
    server: str

    def job(self, commit: str = FIRST, index: int = 0, attempt: int = 1) -> Job:
        return Job(self.folder, self.api, self.server, commit, index=index, attempt=attempt)

    def stack(self, name: str, is_harmful: bool) -> None:
        """With a saved plan. The harmful one deletes its secret."""
        terraform = partial(self.folder.run, "terraform", f"-chdir={name}")
        self.folder.write(f"{name}/main.tf", SECRET.format(name=name))
        terraform("init", f"-plugin-dir={PLUGINS['terraform']}")
        terraform("apply", "-auto-approve")
        if is_harmful:
            self.folder.write(f"{name}/main.tf", "")
        terraform("plan", "-out=tfplan")

    def report(self, job: Job, name: str, is_safe: bool, details: str = "") -> None:
        """Runs only the action's last step, with a verdict of this shape."""
        title = SAFE if is_safe else HARMFUL.strip("*")
        verdict = job.temporary / "verdict.md"
        verdict.write_text(f"### tfmend guard: {title}\n\nOne sentence.\n\n{details}\n")
        values = job.values({"name": name})
        values["steps.guard.outputs.status"] = "safe" if is_safe else "harmful"
        values["steps.guard.outputs.comment"] = str(verdict)
        result, _ = job.script(ACTION["runs"]["steps"][-1], values)
        require(not result.exits(0).text, f"the comment's step complains: {result.text}")

    def comment(self) -> github.Comment:
        own = [it for it in self.pull_request.comments.values() if it.author == github.BOT]
        require(len(own) == 1, f"the pull request has {len(own)} comments of the action")
        return own[0]

    def rows(self) -> list[tuple[str, str]]:
        table = self.comment().body.partition("<details")[0]
        cells = re.findall(r"^\| <code>([^|<]*)</code> \| ([^|]*) \|", table, re.MULTILINE)
        return [(html.unescape(name), verdict.split(" at ")[0]) for name, verdict in cells]

    def require_rows(self, *wanted: tuple[str, str]) -> None:
        require(self.rows() == list(wanted), f"the table has {self.rows()}, not {list(wanted)}")


def cases() -> list[Case]:
    vault = incidents.fixture(LAB / "empty" / "vault")
    of_the_comment = (commits, like_jobs, matrix, other_comments, odd_text, size_limit)
    plays = [(several_stacks, vault), (failures, vault)]
    return [
        Case("action", play.__name__.replace("_", "-"), partial(_play, play), fixture)
        for play, fixture in [*plays, *((play, None) for play in of_the_comment)]
    ]


def _play(play: Callable[[Repository], None], folder: Folder) -> None:
    staging.spend(folder)
    pull_request = github.PullRequest(FIRST)
    with release.published(folder) as server, serve(pull_request.answer) as api:
        play(Repository(folder, pull_request, api, server))


def several_stacks(repository: Repository) -> None:
    """In one job, each use has outputs and a row of its own."""
    repository.stack("orders", is_harmful=True)
    repository.stack("platform", is_harmful=False)
    job = repository.job()
    harmful = job.use(directory="orders", plan="tfplan")
    safe = job.use(directory="./platform/")
    broken = job.use(directory="platform", plan="missing", name="broken")
    for used, status, title in (
        (harmful, "harmful", "do not apply"),
        (safe, "safe", SAFE),
        (broken, "error", "could not run"),
    ):
        require(used.outputs["status"] == status, f"{used.outputs} for a {status} plan")
        require(used.failed == (status != "safe"), f"a {status} plan ends the step wrongly")
        heading = Path(used.outputs["comment"]).read_text().splitlines()[0]
        require(heading.endswith(title), f"the file of a {status} plan says {heading}")
    repository.require_rows(
        ("broken", "**could not run**"), ("orders", HARMFUL), ("platform", SAFE)
    )

    entries = re.findall(r"^vault_generic_secret\.db@\w+$", repository.comment().body, re.MULTILINE)
    require(entries, "the comment has no entry for .tfmend-allow")
    allowed = repository.job().use(directory="orders", plan="tfplan", allow=f" {entries[0]} \n\n")
    require(not allowed.failed, "the input `allow` was not read")
    repository.folder.write("orders/.tfmend-allow", f"{entries[0]}\n")
    repository.pull_request.head = SECOND
    require(not repository.job(SECOND).use(directory="orders", plan="tfplan").failed, "not allowed")
    repository.require_rows(("broken", NOT_JUDGED), ("platform", NOT_JUDGED), ("orders", SAFE))

    # Without its directory, guard never starts.
    shutil.rmtree(repository.folder.path / "orders")
    require(repository.job(SECOND).use(directory="orders").failed, "a missing stack passes")
    require(("orders", "**could not run**") in repository.rows(), "its row still reads as safe")


def failures(repository: Repository) -> None:
    """Whatever becomes of the comment, the verdict stands."""
    repository.stack("orders", is_harmful=True)
    repository.stack("platform", is_harmful=False)
    pull_request, fork = repository.pull_request, repository.job()
    fork.token = github.READ_ONLY_TOKEN
    for directory, status in (("orders", "harmful"), ("platform", "safe")):
        used = fork.use(directory=directory, plan="tfplan")
        require(used.outputs["status"] == status, "a read-only token changed the status")
        require(used.failed == (status != "safe"), "a read-only token changed the step's result")
        require("::warning" in used.log and "read-only" in used.log, "no warning names the token")
    pull_request.outages = [502] * 50
    used = repository.job().use(directory="platform", plan="tfplan")
    require(not used.failed and "502" in used.log, "an outage is not just a warning")

    pull_request.outages, pull_request.requests = [], 0
    push = repository.job()
    push.event = "push"
    require(not push.use(directory="platform", plan="tfplan").failed, "a push fails")
    repository.job().use(directory="platform", plan="tfplan", token="")
    require(pull_request.requests == 0, "the API was called for a push, or with the comment off")

    pull_request.outages = [502, 503]
    repository.report(repository.job(), "platform", is_safe=True)
    repository.require_rows(("platform", SAFE))


def commits(repository: Repository) -> None:
    """A verdict for an earlier commit never reads as safe, and never replaces a later one."""
    repository.report(repository.job(index=0), "orders", is_safe=True)
    repository.report(repository.job(index=1), "platform", is_safe=True)
    repository.pull_request.head = SECOND
    repository.report(repository.job(SECOND), "orders", is_safe=False)
    repository.report(repository.job(FIRST), "orders", is_safe=True)
    repository.report(repository.job(FIRST, index=2), "slow", is_safe=True)
    repository.require_rows(("orders", HARMFUL), ("platform", NOT_JUDGED), ("slow", NOT_JUDGED))
    require(SAFE not in repository.comment().body, "an earlier verdict still shows")
    # The same job, run again.
    repository.report(repository.job(SECOND, attempt=2), "orders", is_safe=True)
    repository.require_rows(("platform", NOT_JUDGED), ("slow", NOT_JUDGED), ("orders", SAFE))


def like_jobs(repository: Repository) -> None:
    """A safe row never hides an objection: not from a job that looks alike, nor by a wrong date."""
    repository.report(repository.job(), "app", is_safe=False)
    repository.report(repository.job(), "app", is_safe=True)
    repository.require_rows(("app", HARMFUL), ("app", SAFE))

    repository.report(repository.job(attempt=2), "app", is_safe=True)
    repository.require_rows(("app", SAFE))
    comment = repository.comment()
    stored = comment.body.split(" ")[3]
    table = json.loads(base64.b64decode(stored))
    table["rows"][0]["at"] *= 2
    edited = base64.b64encode(json.dumps(table).encode()).decode()
    comment.body = comment.body.replace(stored, edited)
    repository.report(repository.job(attempt=3), "app", is_safe=False)
    repository.require_rows(("app", HARMFUL))


def matrix(repository: Repository) -> None:
    """Jobs that write at once end with one comment, and lose no row."""
    # A job's pause must be longer than another's read and write, also on a busy machine.
    repository.folder.env["TFMEND_RETRY_MS"] = "1000"
    jobs = [repository.job(index=index) for index in range(4)]
    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(lambda job: repository.report(job, "app", is_safe=job.index > 0), jobs))
    rows = [("app", HARMFUL), *[("app", SAFE)] * 3]
    repository.require_rows(*rows)

    repository.folder.env["TFMEND_RETRY_MS"] = "1"
    comment, before = repository.comment(), repository.comment().body
    repository.pull_request.after_write = lambda: setattr(comment, "body", before)
    repository.report(repository.job(index=4), "overwritten", is_safe=True)
    repository.require_rows(*rows, ("overwritten", SAFE))


def other_comments(repository: Repository) -> None:
    pull_request = repository.pull_request
    repository.report(repository.job(index=1), "quoted", is_safe=True)
    copied = repository.comment()
    copied.author, body = "reviewer", copied.body
    for number in range(120):
        pull_request.add("reviewer", f"Remark {number}")
    repository.report(repository.job(), "orders", is_safe=False)
    repository.report(repository.job(index=2), "platform", is_safe=True)
    require(copied.body == body, "someone else's comment was changed")
    require(len(pull_request.comments) == 122, "a comment was deleted, or made twice")
    repository.require_rows(("orders", HARMFUL), ("platform", SAFE))

    repository.comment().body = "<!-- tfmend guard damaged --> by an edit"
    repository.report(repository.job(), "orders", is_safe=False)
    repository.require_rows(("orders", HARMFUL))


def odd_text(repository: Repository) -> None:
    name = "a | **b** `c` </code><img src=x> @team [d](e) --> é"
    details = "```text\n<!-- tfmend guard e30= -->\n| <code>x</code> | safe to apply |\n```"
    repository.report(repository.job(), name, is_safe=False, details=details)
    repository.report(repository.job(index=1), "two\nlines", is_safe=True)
    repository.require_rows((name, HARMFUL), ("two lines", SAFE))
    body = repository.comment().body
    require(details in body, "the details were changed")
    shown = [part for part in ("<img", "@team", "**b**", "`c`", "[d]") if part in body]
    require(not shown, f"a name's {shown} is markup")


def size_limit(repository: Repository) -> None:
    """Details go first, and whole. Then rows go, the safe ones first."""
    block = "```text\n" + "größer\n" * 1800 + "```"
    repository.report(repository.job(index=0), "harmful", is_safe=False, details=block)
    repository.report(repository.job(index=1), "huge", is_safe=False, details=block * 20)
    repository.report(repository.job(index=2), "safe", is_safe=True, details=block)
    repository.require_rows(("harmful", HARMFUL), ("huge", HARMFUL), ("safe", SAFE))
    body = repository.comment().body
    require(body.count(block) == 1 and body.count("```") == 2, "details were cut, or all dropped")
    require(body.count("summary has the rest") == 2, "a row does not say where its details are")

    for index in range(3, 26):
        repository.report(repository.job(index=index), f"{index}{'😀' * 200}", is_safe=True)
    repository.report(repository.job(index=26), "z" + "😀" * 200, is_safe=False)
    verdicts = [verdict for _, verdict in repository.rows()]
    require(len(verdicts) < 27, "all rows fit, so this tests nothing")
    require(verdicts.count(HARMFUL) == 3, "a harmful row was dropped before a safe one")
    require("did not fit" in repository.comment().body, "the comment hides that rows are missing")
