"""Terraform's `pg`, `consul`, `kubernetes` and `s3` backends, each on a real server."""

import base64
import contextlib
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial

from .. import releases
from ..backends import consul, kubernetes, pg, s3
from ..case import Case
from ..failure import Skipped, require
from ..folder import Folder, Result, wait_until
from .backends import WRITE, populated, write_and_undo
from .project import DOOMED, KEPT, Project
from .races import GATE

Backend = Callable[[Folder], AbstractContextManager[str]]
CUSTOMER_KEY = base64.b64encode(b"s3cr3t-customer-key-of-32-bytes!").decode()
SECRETS = (pg.PASSWORD, s3.SECRET_KEY, CUSTOMER_KEY)
STAGING = ("--workspace", "staging")


def cases() -> list[Case]:
    encrypted = f'encrypt = true\nsse_customer_key = "{CUSTOMER_KEY}"'
    return [
        Case("real-backend", "pg", partial(_play, pg.backend, _lock_in_pg), None),
        Case("real-backend", "consul", partial(_play, consul.backend, _locks_in_consul), None),
        Case("real-backend", "kubernetes", partial(_play, kubernetes.backend, _stuck_lock), None),
        Case("real-backend", "s3", partial(_play_s3, 'workspace_key_prefix = ""'), None),
        Case("real-backend", "s3-customer-key", partial(_play_s3, encrypted), None),
    ]


def _play(backend: Backend, last: Callable[[Project], None], folder: Folder) -> None:
    with backend(folder) as block:
        project = populated(folder, block)
        write_and_undo(project)
        _workspaces(project)
        last(project)


def _play_s3(settings: str, folder: Folder) -> None:
    if releases.ARE_OLD:
        raise Skipped("Terraform 1.5 has no use_lockfile")

    def last(project: Project) -> None:
        _earlier_versions(project)
        _stuck_lock(project, scan_sees_it=True)

    _play(partial(s3.backend, settings=settings), last, folder)


def _attempt(project: Project, command: list[str]) -> Result:
    result = project.folder.attempt(*command)
    for secret in SECRETS:
        require(secret not in result.text, f"`{result.command}` shows a secret of the backend")
    return result


@contextlib.contextmanager
def _in_staging(project: Project) -> Iterator[None]:
    project.folder.env["TF_WORKSPACE"] = "staging"
    yield
    del project.folder.env["TF_WORKSPACE"]


def _workspaces(project: Project) -> None:
    """Leaves `default` selected, and `staging` without the doomed instance."""
    _attempt(project, project.forget(*WRITE, "--workspace", "stagign")).exits(1)
    require("stagign" not in project.terraform("workspace", "list").out, "a workspace was made")
    project.terraform("workspace", "new", "staging")
    project.apply()
    project.terraform("workspace", "select", "default")
    _attempt(project, project.forget(*WRITE, *STAGING)).exits(0)
    project.require_addresses(KEPT, DOOMED, when="in the default workspace")
    with _in_staging(project):
        project.require_addresses(KEPT, when="in the named workspace")


def _earlier_versions(project: Project) -> None:
    put_back = project.tfmend("fix", "--previous", "backend", "--put-back", DOOMED, *STAGING)
    _attempt(project, [*put_back, *WRITE]).exits(0)
    with _in_staging(project):
        project.terraform("plan", "-detailed-exitcode", "-no-color")


@contextlib.contextmanager
def _applying(project: Project, workspace: str) -> Iterator[None]:
    """Somebody else's apply, which holds the lock until it is killed at the block's end."""
    started = project.folder.private / "applying"
    started.unlink(missing_ok=True)
    with project.folder.start(*project.declare_later(GATE), env={"TF_WORKSPACE": workspace}):
        wait_until(started.exists, "the other apply to start")
        (project.folder.path / "later.tf").unlink()
        yield


def _forget_kept(project: Project, workspace: str, *options: str) -> Result:
    command = project.tfmend("fix", "--forget", KEPT, "--workspace", workspace, *WRITE, *options)
    return _attempt(project, command)


def _words(result: Result) -> str:
    return " ".join(result.text.split())


def _require_holder(refusal: str) -> None:
    require(re.search(r"locked by \S+@\S+ for apply", refusal), "the refusal names no holder")


def _stuck_lock(project: Project, workspace: str = "staging", scan_sees_it: bool = False) -> None:
    """The printed command must lift the lock, also of a workspace that is not selected."""
    with _applying(project, workspace):
        refusal = _words(_forget_kept(project, workspace).exits(1))
    _require_holder(refusal)
    told = re.findall(r"`([^`]*force-unlock[^`]*)`", refusal)
    require(told, "the refusal has no force-unlock command")
    if scan_sees_it:
        scanned = _words(_attempt(project, project.tfmend("scan", "--workspace", workspace)))
        require(told[0] in scanned, "the scan does not give the same command")
    # Terraform would ask before it unlocks.
    project.folder.run("env", "TF_CLI_ARGS_force_unlock=-force", *shlex.split(told[0]))
    _forget_kept(project, workspace, "--lock-timeout", "60s").exits(0)


def _locks_in_consul(project: Project) -> None:
    """In a named workspace every command needs the lock, even `state pull` and `force-unlock`."""
    with _applying(project, "staging"):
        refusal = _words(_attempt(project, project.tfmend("scan", *STAGING)).exits(1))
    _require_holder(refusal)
    require("force-unlock" not in refusal, "the refusal advises a command that fails")
    require("ends by itself" in refusal, "the refusal does not say how the lock ends")
    _stuck_lock(project, "default")
    _forget_kept(project, "staging", "--lock-timeout", "2m").exits(0)


def _lock_in_pg(project: Project) -> None:
    """`force-unlock` reports success there, and does nothing."""
    with _applying(project, "staging"):
        refusal = _words(_forget_kept(project, "staging").exits(1))
        require("force-unlock" not in refusal, "the refusal advises a command that does nothing")
        told = re.findall(r"`(SELECT [^`]*)`", refusal)
        require(len(told) == 2, "the refusal does not say how to find and end the connection")
        holders = pg.query(project.folder, told[0])
        require(len(holders) == 1, f"the printed query finds {len(holders)} connections, not 1")
        pg.query(project.folder, told[1].replace("PID", holders[0][0]))
        _forget_kept(project, "staging", "--lock-timeout", "60s").exits(0)
