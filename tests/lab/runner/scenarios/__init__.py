"""The named scenarios, each under every program and backend that it applies to."""

import contextlib
from collections.abc import Callable
from functools import partial

from .. import incidents
from ..backends import azurerm, gcs, http
from ..case import Case
from ..folder import Folder
from ..incidents import Fixture, Incident
from ..paths import LAB
from . import (
    action,
    backends,
    by_hand,
    directories,
    estate,
    estate2,
    estate2_on_screen,
    exports,
    imports,
    old_group,
    past,
    plans,
    providers,
    quick,
    races,
    real_backends,
    recipes,
    recovery,
    terminal,
    wrappers,
    writes,
)
from .project import Project

Play = Callable[[Project], None]
EVERYWHERE = ("terraform-local", "terraform-http", "tofu-local", "tofu-http")
LOCAL = ("terraform-local", "tofu-local")


def cases() -> list[Case]:
    unrefreshed = incidents.load("azure-rotated-unrefreshed")
    deleted = incidents.load("azure-secret-soft-deleted")
    recreated = incidents.load("azure-vault-recreated")
    return [
        *_under("other-writer", partial(races.other_writer, env={})),
        *_under("other-writer-forced", partial(races.other_writer, env=races.FORCED)),
        *_under("waiting-apply", races.waiting_apply, LOCAL),
        *_under("stuck-lock", races.stuck_lock),
        *_under("lock-in-one-of-two", races.lock_in_one_of_two),
        *_under("undo", writes.undo),
        *_under("workspaces", writes.workspaces),
        *_under("guards-sh", partial(exports.guards, shell="sh")),
        *_under("guards-pwsh", partial(exports.guards, shell="pwsh")),
        *_under("odd-keys-sh", partial(exports.odd_keys, shell="sh")),
        *_under("odd-keys-pwsh", partial(exports.odd_keys, shell="pwsh")),
        Case("backend", "gcs", partial(backends.blobs, gcs.backend), None),
        Case("backend", "azurerm", partial(backends.blobs, azurerm.backend), None),
        Case("backend", "cloud", partial(backends.hcp_terraform, "cloud"), None),
        Case("backend", "remote", partial(backends.hcp_terraform, "remote"), None),
        Case("backend", "cloud-variables", backends.variables_from_environment, None),
        *real_backends.cases(),
        *by_hand.cases(),
        *action.cases(),
        *recipes.cases(),
        *_under("wrapper", wrappers.play, ("terraform-http", "tofu-http")),
        *_under("terragrunt", directories.terragrunt),
        *_under("encrypted", directories.encrypted, ("tofu-local", "tofu-http")),
        *_staged("failing-import", imports.failing_import, "azure-rotated"),
        *_staged("import-blocks", imports.import_blocks, "azure-rotated"),
        *_staged("rehearsal", old_group.rehearsal, "azure-vault-recreated"),
        *_staged("quick-vault", quick.recreated_vault, "azure-vault-recreated", LOCAL),
        *_under("quick-dependent", quick.unrecorded_dependent, ("terraform-http", "tofu-local")),
        *_under("bad-plans", plans.bad),
        *_staged("saved-plan-aws", plans.saved, "aws-recreated-elsewhere-enforced", LOCAL),
        *_staged("saved-plan-azure", plans.saved, "azure-key-rotated-with-expiry", LOCAL),
        *_staged("saved-plan-gcp", plans.saved, "gcp-leaked-version-enforced", LOCAL),
        *_staged("saved-plan-vault", plans.saved, "vault-dropped-by-refresh", LOCAL),
        *_staged("saved-plan-safe", plans.saved, "vault-rotation-on-purpose", LOCAL),
        *providers.cases(),
        Case("old-group", "repeated-key", partial(old_group.repeated_key, recreated), recreated),
        Case(
            "old-group",
            "tf-var",
            partial(old_group.variable_from_environment, recreated),
            recreated,
        ),
        _in_estate("forced-repoint", estate.forced_repoint),
        _in_estate("new-values", estate.new_values),
        _in_estate("dropped-contents", estate.dropped_contents),
        _in_estate("tainted-vault", estate.tainted_vault),
        _in_estate("successor", estate.successor),
        _in_estate("removed-secret", estate.removed_secret),
        _in_estate("moved", recovery.moved),
        _in_estate("moved-on-screen", recovery.moved_on_screen),
        _in_estate("refilled-sh", partial(recovery.refilled, shell="sh")),
        _in_estate("refilled-pwsh", partial(recovery.refilled, shell="pwsh")),
        _in_estate("leaked", recovery.leaked),
        _on("estate2", "leak", partial(estate2.play, "leak", estate2.leak), "estate2"),
        _on(
            "estate2",
            "on-screen",
            partial(estate2.play, "key", estate2_on_screen.one_after_another),
            "estate2",
        ),
        _on(
            "estate2",
            "crash-and-rename",
            partial(estate2.play, "crash", estate2.crash_and_rename),
            "estate2",
        ),
        _on("estate2", "mount", partial(estate2.play, "mount", estate2.mount), "estate2"),
        *[
            _on("errors", cloud, past.errors, f"errors/{cloud}")
            for cloud in ("aws", "azure", "gcp", "vault")
        ],
        Case("being-deleted", "azure", partial(past.being_deleted, deleted), deleted),
        _on("state-rm", "s3", past.state_rm, "versioned"),
        Case("terminal", "80x24", partial(terminal.five_keys, unrefreshed), unrefreshed),
    ]


def _under(
    name: str,
    play: Play,
    variants: tuple[str, ...] = EVERYWHERE,
    incident: Incident | None = None,
) -> list[Case]:
    return [Case(name, variant, partial(_play, play, variant), incident) for variant in variants]


def _staged(
    name: str,
    play: Callable[[Project, Incident], None],
    source: str,
    variants: tuple[str, ...] = EVERYWHERE,
) -> list[Case]:
    incident = incidents.load(source)

    def taken_over(project: Project) -> None:
        project.take_over()
        play(project, incident)

    return _under(name, taken_over, variants, incident)


def _on(name: str, variant: str, play: Callable[[Fixture, Folder], None], source: str) -> Case:
    fixture = incidents.fixture(LAB / source)
    return Case(name, variant, partial(play, fixture), fixture)


def _in_estate(name: str, play: Callable[[estate.Estate], None]) -> Case:
    fixture = incidents.fixture(LAB / "estate")
    return Case("estate", name, lambda folder: play(estate.Estate(folder, fixture)), fixture)


def _play(play: Play, variant: str, folder: Folder) -> None:
    program, backend = variant.split("-")
    with http.serve(http.Store()) if backend == "http" else contextlib.nullcontext() as remote:
        play(Project(folder, program, remote))
