"""A role that is narrower for tfmend than for Terraform. They share a login, so the agent tells."""

from .model import CLIENT, Cloud
from .web import Failure, Request

AGENT = "tfmend/"


def scope(cloud: Cloud, request: Request) -> str:
    """What is refused about the vault that the request names: `none`, `values` or `all`."""
    # Without a token, the answer is the challenge.
    if not request.agent.startswith(AGENT) or not request.token:
        return "none"
    names = [request.host.partition(".")[0], *(part.lower() for part in request.parts)]
    return next((cloud.refusals[name] for name in names if name in cloud.refusals), "none")


def forbidden(is_resource_manager: bool) -> Failure:
    text = f"The client '{CLIENT}' is not authorized to perform this action."
    if is_resource_manager:
        return Failure(403, "AuthorizationFailed", text)
    return Failure(403, "Forbidden", text, inner="ForbiddenByRbac")
