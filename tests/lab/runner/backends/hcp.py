"""One workspace of HCP Terraform, as far as `init`, `state pull`, `state push` and tfmend use it."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..folder import Folder
from .serving import Request, Response, serve

HEADERS = {
    "Content-Type": "application/vnd.api+json",
    "TFP-API-Version": "2.6",
    "TFP-AppName": "HCP Terraform",
}
NOT_FOUND = (404, {"errors": [{"status": "404", "title": "not found"}]})
LOCKED = (409, {"errors": [{"status": "409", "title": "conflict", "detail": "already locked"}]})
ONE_PAGE = {"meta": {"pagination": {"current-page": 1, "total-pages": 1}}}


def resource(kind: str, identifier: str, attributes: dict[str, object]) -> dict[str, object]:
    return {"id": identifier, "type": kind, "attributes": attributes}


@dataclass
class Workspace:
    url: str = ""
    exists: bool = True
    state: bytes = b""
    version: str = "latest"
    mode: str = "local"
    # As its type and id.
    locked_by: tuple[str, str] | None = None
    accepts_state: bool = True
    variables: list[dict[str, object]] = field(default_factory=list)

    def described(self) -> dict[str, object]:
        attributes: dict[str, object] = {
            "name": "app",
            "terraform-version": self.version,
            "execution-mode": self.mode,
            "operations": self.mode != "local",
            "locked": bool(self.locked_by),
            "permissions": {"can-queue-run": True, "can-lock": True},
        }
        described = resource("workspaces", "ws-app", attributes)
        if self.locked_by:
            holder = dict(zip(("type", "id"), self.locked_by, strict=True))
            described["relationships"] = {"locked-by": {"data": holder}}
        return described

    def answer(self, request: Request) -> Response:
        status, body = self.route(request.method, request.path.rsplit("/", 1)[-1], request.body)
        return Response(status, body, HEADERS)

    def route(self, method: str, end: str, body: bytes) -> tuple[int, object]:
        places: dict[str, object] = {
            "hosted-state-download-url": f"{self.url}/state",
            "hosted-state-upload-url": f"{self.url}/state",
            "hosted-json-state-upload-url": f"{self.url}/json",
            "status": "finalized",
        }
        state_version = {"data": resource("state-versions", "sv-1", places)}
        match method, end:
            case ("GET", "ping") | ("PUT", "json"):
                return 204, b""
            case "GET", "entitlement-set":
                rights: dict[str, object] = {"operations": True, "state-storage": True}
                return 200, {"data": resource("entitlement-sets", "org-1", rights)}
            case "POST", "workspaces":
                self.exists = True
                return 201, {"data": self.described()}
            case _, "app" | "ws-app" if self.exists:
                return 200, {"data": self.described()}
            case "GET", "all-vars":
                return 200, {
                    "data": [resource("vars", "var-1", it) for it in self.variables]
                } | ONE_PAGE
            case "GET", "current-state-version" | "sv-1" if self.state:
                return 200, state_version
            case "POST", "state-versions" if self.accepts_state:
                return 201, state_version
            case _, "state":
                self.state = body or self.state
                return 200, self.state
            case "POST", "lock" if self.locked_by:
                return LOCKED
            case "POST", "lock" | "unlock" | "force-unlock":
                self.locked_by = ("users", "user-lab") if end == "lock" else None
                return 200, {"data": self.described()}
        return NOT_FOUND


@contextlib.contextmanager
def workspace(folder: Folder) -> Iterator[Workspace]:
    served = Workspace()
    with serve(served.answer) as served.url:
        names = ("tfe.v2", "tfe.v2.1", "state.v2")
        services = ", ".join(f'"{name}" = "{served.url}/api/v2/"' for name in names)
        settings = folder.private / "terraformrc"
        settings.write_text(
            f'host "localhost" {{ services = {{ {services} }} }}\n'
            'credentials "localhost" { token = "lab" }\n'
        )
        folder.env["TF_CLI_CONFIG_FILE"] = str(settings)
        yield served


def block(kind: str) -> str:
    head = "cloud" if kind == "cloud" else 'backend "remote"'
    return f'{head} {{\nhostname = "localhost"\norganization = "acme"\nworkspaces {{ name = "app" }}\n}}'
