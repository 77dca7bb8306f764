"""tfmend and another writer want the same state."""

import contextlib
import os
import re
import shlex
import signal
import time

from ..failure import require
from ..folder import Result, wait_until
from ..paths import PLUGINS, TOOLS
from . import locks
from .project import BEFORE, DOOMED, KEPT, LATER, Project

FORCED = {"TF_CLI_ARGS_state_push": "-force"}

INTERCEPTOR = """#!/bin/sh
case " $* " in *" state push "*) [ -e {done} ] || {{ {apply} < /dev/null > {done} 2>&1; }} ;; esac
exec {program} "$@"
"""

GATE = """provisioner "local-exec" {
  command = "touch .lab/applying; until [ -e .lab/gate ]; do sleep 0.1; done"
}
"""


def other_writer(project: Project, env: dict[str, str]) -> None:
    project.populate()
    race = _apply_before_push if project.remote else _apply_before_lock
    outcome = race(project, env)
    # Refusing and starting again from the new state are both safe.
    require(outcome.code in (0, 1), f"tfmend exited {outcome.code}")
    left = [DOOMED] if outcome.code else []
    project.require_addresses(KEPT, LATER, *left, when=f"after tfmend exited {outcome.code}")
    project.folder.run(*project.forget("--write", "--yes"), env=env)
    project.require_addresses(KEPT, LATER, when="after a second try")


def _apply_before_push(project: Project, env: dict[str, str]) -> Result:
    """The narrowest gap: after tfmend's last look, when it has already started the push."""
    folder = project.folder
    real = str(TOOLS / "env" / "bin" / project.program)
    done = folder.private / "intercepted.log"
    text = INTERCEPTOR.format(
        done=shlex.quote(str(done)),
        apply=shlex.join([real, f"-chdir={folder.path}", *project.declare_later()[1:]]),
        program=shlex.quote(real),
    )
    folder.write(f".lab/bin/{project.program}", text).chmod(0o755)
    outcome = folder.attempt(*project.forget("--write", "--yes"), env=env)
    if not done.exists():
        outcome.exits(0)
    require(done.exists(), "tfmend never ran `state push`")
    return outcome


def _apply_before_lock(project: Project, env: dict[str, str]) -> Result:
    """A local write has no push: the gap lies between the preview and getting the lock."""
    folder = project.folder
    with folder.start(*project.declare_later(GATE)) as apply:
        wait_until((folder.private / "applying").exists, "the other apply to start")
        waiting = project.forget("--write", "--yes", "--lock-timeout", "60s")
        with folder.start(*waiting, env=env) as fix:
            # Long enough to read the state, even if the preview is printed only later.
            enough = time.monotonic() + 10
            wait_until(lambda: DOOMED in fix.so_far() or time.monotonic() > enough, "the preview")
            require(fix.alive(), f"tfmend did not wait for the lock: {fix.so_far()[-200:]!r}")
            folder.write(".lab/gate", "")
            apply.finish().exits(0)
            return fix.finish()


def waiting_apply(project: Project) -> None:
    """The apply has the file open already, so a write by renaming would go unseen."""
    project.populate()
    forgotten = project.id_of(DOOMED)
    command = [*project.declare_later(), f"-target={DOOMED}", "-lock-timeout=5m"]
    with contextlib.ExitStack() as running:
        with locks.held(project):
            apply = running.enter_context(project.folder.start(*command))
            wait_until(lambda: "Acquiring state lock" in apply.so_far(), "the apply to queue")
            # Paused, so that tfmend is sure to be next in line.
            os.kill(apply.process.pid, signal.SIGSTOP)
        project.folder.run(*project.forget("--write", "--yes"))
        os.kill(apply.process.pid, signal.SIGCONT)
        apply.finish().exits(0)
    project.require_addresses(KEPT, DOOMED, LATER, when="after the waiting apply")
    require(project.id_of(DOOMED) != forgotten, "the waiting apply did not see the repair")


def stuck_lock(project: Project) -> None:
    project.populate()
    before = project.stored()
    with contextlib.ExitStack() as running:
        with locks.held(project):
            refusal = project.folder.attempt(*project.forget("--write", "--yes")).exits(1).text
            _require_explained(project, refusal)
            waiting = project.forget("--write", "--yes", "--lock-timeout", "20s")
            fix = running.enter_context(project.folder.start(*waiting))
            time.sleep(4)
            require(fix.alive(), "--lock-timeout 20s did not wait")
            require(project.stored() == before, "the state changed under another's lock")
        fix.finish().exits(0)
    project.require_addresses(KEPT, when="after the lock was released")


def lock_in_one_of_two(project: Project) -> None:
    """A patch file for two stacks is written whole. The locked one comes last."""
    project.populate()
    folder, first = project.folder, project.folder.path / "first"
    folder.write("first/main.tf", BEFORE)
    for words in (["init", f"-plugin-dir={PLUGINS[project.program]}"], ["apply", "-auto-approve"]):
        project.terraform("-chdir=first", *words)
    folder.write("patch.json", folder.run(*project.forget("first", ".", "--emit", "patch")).out)
    write = project.tfmend("fix", "first", ".", "--from", "patch.json", "--write", "--yes")
    before = [project.stored(), (first / "terraform.tfstate").read_bytes()]
    with locks.held(project):
        _require_explained(project, folder.attempt(*write).exits(1).text)
    after = [project.stored(), (first / "terraform.tfstate").read_bytes()]
    require(after == before, "a state was written although the other was locked")
    folder.run(*write)
    project.require_addresses(KEPT, when="after the lock was released")


def _require_explained(project: Project, refusal: str) -> None:
    require(locks.HOLDER in refusal, "the refusal does not name the lock's holder")
    require(re.search(rf"\b{locks.AGE_HOURS} ?h", refusal), "the refusal gives no age of the lock")
    # No command frees a local lock: it ends with the process that holds it.
    if project.remote:
        unlock = rf"{project.program} .*force-unlock .*{locks.LOCK_ID}"
        require(re.search(unlock, refusal), "the refusal gives no force-unlock command")
