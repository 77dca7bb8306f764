"""Runs one case from staging to clean-up."""

import fcntl
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

from . import releases, staging
from .case import Case
from .failure import Failure, Skipped
from .folder import Folder


@dataclass(frozen=True)
class Plan:
    work: Path
    # None stages without playing.
    tfmend: Path | None
    keep_servers: bool


@dataclass(frozen=True)
class Outcome:
    case: Case
    folder: Path
    seconds: float
    failure: str | None
    # Why it was not judged.
    skipped: str | None = None


def execute(case: Case, plan: Plan) -> Outcome:
    folder = _folder(case, plan.work)
    # Several runs may share one work folder.
    with (plan.work / f".{case.folder_name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        began = time.monotonic()
        try:
            failure = _attempt(case, folder, plan.tfmend)
        except Skipped as reason:
            staging.discard(folder)
            return Outcome(case, folder.path, time.monotonic() - began, None, str(reason))
        except KeyboardInterrupt:
            staging.stop(folder)
            raise
        _tidy(case, folder, plan, failed=failure is not None)
        return Outcome(case, folder.path, time.monotonic() - began, failure)


def clean(case: Case, work: Path) -> None:
    staging.discard(_folder(case, work))


def _folder(case: Case, work: Path) -> Folder:
    """Alone in its parent, so that whatever appears beside it is this case's."""
    return Folder(work / case.folder_name / "case")


def _attempt(case: Case, folder: Folder, tfmend: Path | None) -> str | None:
    _skip_if_releases_cannot_play(case)
    try:
        if case.fixture:
            staging.stage(folder, case.fixture)
        else:
            staging.discard(folder)
            folder.create()
        if tfmend:
            link = folder.private / "bin" / "tfmend"
            link.unlink(missing_ok=True)
            link.symlink_to(tfmend)
            case.play(folder)
    except Skipped:
        raise
    except Failure as failure:
        return str(failure)
    except Exception as error:
        # Output of an unforeseen shape fails its own case, and the others still run.
        folder.record(traceback.format_exc())
        return f"{type(error).__name__}: {error}"
    return None


def _skip_if_releases_cannot_play(case: Case) -> None:
    if not releases.ARE_OLD:
        return
    if "tofu" in case.variant:
        raise Skipped("the old releases have no OpenTofu")
    if not case.fixture:
        return
    if case.fixture.not_on_old_releases:
        raise Skipped(case.fixture.not_on_old_releases)
    for file in case.fixture.path.glob("config/**/*.tf*"):
        releases.skip_if_lacking(file.read_text())


def _tidy(case: Case, folder: Folder, plan: Plan, failed: bool) -> None:
    unused = case.fixture is not None and staging.reusable(folder, case.fixture)
    if plan.keep_servers and (failed or unused):
        return
    if failed:
        staging.stop(folder)
    else:
        staging.discard(folder)
