"""A role that lets Terraform do all that it needs, and refuses tfmend its values or everything.

tfmend hands its own credentials on to Terraform, so their requests are told apart by the agent.
"""

from contextlib import ExitStack, closing
from http.client import HTTPConnection

from ..backends.serving import Request, Response, serve
from ..folder import Folder
from ..outside import Outside
from ..stores import loopback
from ..stores.kubernetes import Cluster
from ..stores.vault import port_in
from .cluster_gate import open_gate
from .configuration import vault_name
from .recipe import Recipe

AGENT = "tfmend/"
DENIALS = {
    # AWS's JSON services refuse with a 400.
    "aws": Response(400, {"__type": "AccessDeniedException", "Message": "Not authorized."}),
    "gcp": Response(
        403,
        {"error": {"code": 403, "status": "PERMISSION_DENIED", "message": "Permission denied."}},
    ),
    "vault": Response(403, {"errors": ["1 error occurred:\n\t* permission denied\n\n"]}),
    "kubernetes": Response(403, {"kind": "Status", "reason": "Forbidden", "code": 403}),
}
BODY_HEADERS = ("Content-Type", "Content-Encoding")
AWS_VALUE_READS = ("GetSecretValue", "GetParameter")


class Refusal:
    def __init__(self, cloud: Folder, recipe: Recipe, tag: str) -> None:
        self.cloud, self.store, self.tag = cloud, recipe.store, tag
        self.vault = vault_name(recipe, tag)
        # `none`, `values` or `all`.
        self.scope = recipe.refused

    def impose(self, servers: ExitStack) -> dict[str, str]:
        """Returns the variables that send a command's requests past it."""
        if self.scope == "none":
            return {}
        if self.store == "azure":
            # Only the stand-in sees inside its own TLS tunnels.
            Outside(self.cloud).azure("refuse-tfmend", self.vault, self.scope)
            return {}
        if self.store == "kubernetes":
            kubeconfig = self.cloud.private / f"gate-{self.tag}.yaml"
            return open_gate(Cluster(self.cloud.private), self._answer, servers, kubeconfig)
        direct, gate = (
            f"http://127.0.0.1:{self._port()}",
            servers.enter_context(serve(self._answer)),
        )
        return {
            name: value.replace(direct, gate)
            for name, value in self.cloud.env.items()
            if "ENDPOINT" in name or name == "VAULT_ADDR"
        }

    def lift(self) -> bool:
        """Says whether anything was refused until now."""
        if self.scope == "none":
            return False
        self.scope = "none"
        if self.store == "azure":
            Outside(self.cloud).azure("refuse-tfmend", self.vault, self.scope)
        return True

    def _answer(self, request: Request) -> Response:
        if self._refuses(request):
            self.cloud.record(f"[refused tfmend: {request.method} {request.target}]")
            return DENIALS[self.store]
        with closing(self._connect()) as connection:
            connection.request(request.method, request.target, request.body, dict(request.headers))
            reply = connection.getresponse()
            headers = {name: text for name in BODY_HEADERS if (text := reply.getheader(name))}
            return Response(reply.status, reply.read(), headers)

    def _refuses(self, request: Request) -> bool:
        if self.scope == "none" or not request.headers.get("User-Agent", "").startswith(AGENT):
            return False
        if self.scope == "values":
            return _reads_value(self.store, request)
        return not _asks_who_it_is(self.store, request)

    def _connect(self) -> HTTPConnection:
        if self.store == "kubernetes":
            return Cluster(self.cloud.private).connect()
        return HTTPConnection("127.0.0.1", self._port(), timeout=120)

    def _port(self) -> int:
        if self.store == "vault":
            return port_in(self.cloud.private / "vault.log")
        return loopback.port_of(self.cloud, self.store)


def _asks_who_it_is(store: str, request: Request) -> bool:
    """Every role may."""
    if store == "aws":
        return "GetCallerIdentity" in request.target + request.body.decode()
    if store == "kubernetes":
        return request.path == "/version" or "selfsubject" in request.path
    return request.path.startswith(("/v1/auth/token/", "/v1/sys/health"))


def _reads_value(store: str, request: Request) -> bool:
    if store == "aws":
        return any(name in request.headers.get("X-Amz-Target", "") for name in AWS_VALUE_READS)
    if store == "gcp":
        return request.path.endswith(":access")
    is_list = request.method == "LIST" or "list" in request.query
    is_about_vault = request.path.startswith(("/v1/sys/", "/v1/auth/"))
    return not (is_list or is_about_vault or "/metadata/" in request.path)
