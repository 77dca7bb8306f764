"""tfmend at work on a staged incident. No output may hold one of its secrets."""

import base64

from .failure import require
from .folder import Folder, Result
from .incidents import Fixture

EVIDENCE_FILES = {"--log": "error.log", "--previous": "previous.tfstate"}


def require_no_secret(fixture: Fixture, text: str, where: str) -> None:
    for secret in fixture.secrets:
        require(not shows(text, secret), f"{where} shows the secret {secret}")


def shows(text: str, secret: str) -> bool:
    return secret in text or base64.b64encode(secret.encode()).decode().rstrip("=") in text


class Tfmend:
    def __init__(self, folder: Folder, fixture: Fixture) -> None:
        self.folder = folder
        self.fixture = fixture

    def offline(self, *arguments: str) -> Result:
        result = self.folder.attempt("tfmend", *arguments)
        require_no_secret(self.fixture, result.text, f"`{result.command}`")
        return result

    def live(self, command: str, *arguments: str) -> Result:
        return self.informed(command, "--live", *arguments)

    def informed(self, command: str, *arguments: str) -> Result:
        """With whatever evidence the staging left."""
        evidence = [
            word
            for flag, name in EVIDENCE_FILES.items()
            if (self.folder.path / name).exists()
            for word in (flag, name)
        ]
        return self.offline(command, *evidence, *arguments)
