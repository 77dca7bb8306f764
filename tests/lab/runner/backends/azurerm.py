"""Azure Blob Storage in a cloud of its own, as far as the `azurerm` backend uses it."""

import contextlib
import ssl
from collections.abc import Iterator
from dataclasses import dataclass

from ..folder import Folder
from .serving import Request, Response, serve

CLOUD = {
    "name": "lab",
    "resourceManager": "https://arm.lab.test",
    "microsoftGraphResourceId": "https://graph.lab.test",
    "suffixes": {"storage": "lab.test"},
    "authentication": {
        "loginEndpoint": "https://login.lab.test",
        "audiences": ["https://arm.lab.test"],
        "tenant": "common",
        "identityProvider": "AAD",
    },
}
XML = {"Content-Type": "application/xml"}


@dataclass
class Blob:
    content: bytes
    metadata: dict[str, str]
    lease: str | None


def refusal(status: int, code: str) -> Response:
    return Response(status, f"<Error><Code>{code}</Code><Message/></Error>".encode(), XML)


class Container:
    def __init__(self) -> None:
        self.blobs: dict[str, Blob] = {}

    def answer(self, request: Request) -> Response:
        if request.path.startswith("/metadata/"):
            return Response(200, CLOUD)
        name, operation = request.path.removeprefix("/c/"), request.query.get("comp")
        if operation == "list":
            names = [
                name for name in self.blobs if name.startswith(request.query.get("prefix", ""))
            ]
            rows = "".join(f"<Blob><Name>{name}</Name></Blob>" for name in names)
            listed = f"<EnumerationResults><Blobs>{rows}</Blobs></EnumerationResults>"
            return Response(200, listed.encode(), XML)
        blob = self.blobs.get(name)
        metadata = {
            key: value for key, value in request.headers.items() if "x-ms-meta-" in key.lower()
        }
        if request.method == "PUT" and not operation:
            if blob and blob.lease != request.headers.get("x-ms-lease-id"):
                return refusal(412, "LeaseIdMissing")
            self.blobs[name] = Blob(request.body, metadata, blob.lease if blob else None)
            return Response(201)
        if not blob:
            return refusal(404, "BlobNotFound")
        if operation == "metadata":
            blob.metadata = metadata
            return Response(200)
        if operation == "lease":
            return lease(blob, request)
        status = {"x-ms-lease-status": "locked" if blob.lease else "unlocked"}
        return Response(200, blob.content, blob.metadata | status)


def lease(blob: Blob, request: Request) -> Response:
    if request.headers["x-ms-lease-action"] != "acquire":
        blob.lease = None
        return Response(200)
    if blob.lease:
        return refusal(409, "LeaseAlreadyPresent")
    blob.lease = request.headers["x-ms-proposed-lease-id"]
    return Response(201, headers={"x-ms-lease-id": blob.lease})


@contextlib.contextmanager
def backend(folder: Folder) -> Iterator[str]:
    key, certificate = folder.private / "blob.key", folder.private / "blob.pem"
    names = "subjectAltName=DNS:*.lab.test,DNS:*.blob.lab.test"
    request = (
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=lab",
        "-addext",
        names,
    )
    folder.run("openssl", *request, "-keyout", key, "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serve(Container().answer, tls) as url:
        folder.env.update(HTTPS_PROXY=url, https_proxy=url, SSL_CERT_FILE=str(certificate))
        yield (
            'backend "azurerm" {\nstorage_account_name = "acct"\ncontainer_name = "c"\n'
            'key = "app.tfstate"\naccess_key = "bGFi"\nmetadata_host = "arm.lab.test"\n}'
        )
