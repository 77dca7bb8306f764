"""An incident that is staged from an operator's own shell reaches nothing outside."""

import json
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .. import staging
from ..case import Case
from ..failure import require
from ..folder import Folder
from ..paths import LAB

REAL = "the-operators-own"
CREDENTIALS = (
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ARM_CLIENT_CERTIFICATE_PATH",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_PROFILE",
    "AWS_SECRET_ACCESS_KEY",
    "AZURE_FEDERATED_TOKEN_FILE",
    "GOOGLE_CREDENTIALS",
    "IDENTITY_ENDPOINT",
    "KUBECONFIG",
    "PG_CONN_STR",
    "TF_TOKEN_app_terraform_io",
    "VAULT_TOKEN",
)
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")


class Proxy(socketserver.TCPServer):
    """Notes the first line of each request, and forwards nothing."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Refusal)
        self.requests: list[str] = []
        self.address = f"127.0.0.1:{self.server_address[1]}"


class Refusal(socketserver.StreamRequestHandler):
    server: Proxy

    def handle(self) -> None:
        self.server.requests.append(self.rfile.readline().decode())
        self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


def cases() -> list[Case]:
    clouds = sorted(path.name for path in (LAB / "clouds").iterdir())
    return [Case("by-hand", cloud, partial(_play, cloud), None) for cloud in clouds]


def _play(cloud: str, folder: Folder) -> None:
    folder.write("incident/expected.json", json.dumps({"cloud": cloud}))
    folder.write("incident/config/main.tf", "")
    folder.write("incident/stage", "#!/bin/sh\n").chmod(0o755)
    shell = {name: folder.env[name] for name in ("PATH", "TFMEND_LAB", "LANG")}
    shell |= dict.fromkeys([*CREDENTIALS, "NO_PROXY", "no_proxy", "ALL_PROXY"], REAL)
    shell["HOME"] = str(folder.path / REAL)
    folder.env = shell
    folder.run(LAB / "incident", "up", "incident", folder.path)
    staging.load_environment(folder)
    _require_closed(folder)
    if cloud == "aws":
        with _listening() as proxy:
            folder.env = shell | {"LAB_NOWHERE": proxy.address}
            staging.load_environment(folder)
            _require_cli_ends_at(proxy, folder)


def _require_closed(folder: Folder) -> None:
    env = folder.env
    left = sorted(name for name, value in env.items() if REAL in value)
    require(not left, f"the operator's {', '.join(left)} got into the lab")
    require(Path(env["HOME"]).is_relative_to(folder.private), "HOME is not the lab's")
    # The stand-ins for Azure and Google are proxies that forward nothing, too.
    ports = [file.read_text().strip() for file in folder.private.glob("*.port")]
    own = [(folder.private / "nowhere").read_text().strip()]
    own += [f"127.0.0.1:{port}" for port in ports]
    for name in (*PROXIES, "GCE_METADATA_HOST"):
        require(env.get(name, "").removeprefix("http://") in own, f"{name} is not the lab's")
    require(env.get("AWS_EC2_METADATA_DISABLED") == "true", "AWS's metadata service is on")
    require(env.get("ARM_USE_MSI") == "false", "Azure's metadata service is on")


def _require_cli_ends_at(proxy: Proxy, folder: Folder) -> None:
    # Checked first, since without the proxy these commands would call AWS.
    for name in PROXIES:
        require(folder.env.get(name) == f"http://{proxy.address}", f"{name} is not the listener")
    for service, operation in (("rds", "describe-db-instances"), ("sqs", "list-queues")):
        proxy.requests.clear()
        result = folder.attempt("aws", service, operation, env={"AWS_MAX_ATTEMPTS": "1"})
        served = f'"service": "{service}"' in (folder.private / "aws-requests.jsonl").read_text()
        refused = proxy.requests and result.code != 0
        require(served or refused, f"`{result.command}` reached neither the lab nor its proxy")


@contextmanager
def _listening() -> Iterator[Proxy]:
    with Proxy() as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
