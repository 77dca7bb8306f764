"""The named scenarios, each under every program and backend that it applies to."""

import contextlib
from collections.abc import Callable
from functools import partial

from .. import incidents
from ..case import Case
from ..folder import Folder
from ..incidents import Incident
from . import directories, exports, http_backend, imports, races, terminal, writes
from .project import Project

Play = Callable[[Project], None]
EVERYWHERE = ("terraform-local", "terraform-http", "tofu-local", "tofu-http")


def cases() -> list[Case]:
    unrefreshed = incidents.load("azure-rotated-unrefreshed")
    return [
        *_under("other-writer", partial(races.other_writer, env={})),
        *_under("other-writer-forced", partial(races.other_writer, env=races.FORCED)),
        *_under("waiting-apply", races.waiting_apply, ("terraform-local", "tofu-local")),
        *_under("stuck-lock", races.stuck_lock),
        *_under("undo", writes.undo),
        *_under("workspaces", writes.workspaces),
        *_under("guards-sh", partial(exports.guards, shell="sh")),
        *_under("guards-pwsh", partial(exports.guards, shell="pwsh")),
        *_under("odd-keys-sh", partial(exports.odd_keys, shell="sh")),
        *_under("odd-keys-pwsh", partial(exports.odd_keys, shell="pwsh")),
        *_under("terragrunt", directories.terragrunt),
        *_under("encrypted", directories.encrypted, ("tofu-local", "tofu-http")),
        *_staged("failing-import", imports.failing_import, "azure-rotated"),
        *_staged("import-blocks", imports.import_blocks, "azure-rotated"),
        *_staged("rehearsal", imports.rehearsal, "azure-vault-recreated"),
        Case("terminal", "80x24", partial(terminal.five_keys, unrefreshed), unrefreshed),
    ]


def _under(
    name: str,
    play: Play,
    variants: tuple[str, ...] = EVERYWHERE,
    incident: Incident | None = None,
) -> list[Case]:
    return [Case(name, variant, partial(_play, play, variant), incident) for variant in variants]


def _staged(name: str, play: Callable[[Project, Incident], None], source: str) -> list[Case]:
    incident = incidents.load(source)

    def taken_over(project: Project) -> None:
        project.take_over()
        play(project, incident)

    return _under(name, taken_over, incident=incident)


def _play(play: Play, variant: str, folder: Folder) -> None:
    program, backend = variant.split("-")
    with http_backend.serve() if backend == "http" else contextlib.nullcontext() as remote:
        play(Project(folder, program, remote))
