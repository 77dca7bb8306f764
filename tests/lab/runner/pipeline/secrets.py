"""The stories' secret values, which no output of tfmend may hold."""

import hashlib
import json

from ..failure import require
from ..folder import Result
from ..tfmend import shows

# Each story has values of its own. With shared ones, a story would write another's old password.
FIRST, SECOND, THIRD = "s3cr3t-@-first-7f1c", "s3cr3t-@-second-a94e", "s3cr3t-@-third-52be"
# Only outsiders write these.
ROTATED, ROTATED_AGAIN = "s3cr3t-@-rotated-3d6b", "s3cr3t-@-rotated-again-c7a9"
ADDED = "s3cr3t-@-added-5e02"

GENERATED_ATTRIBUTES = {
    "random_password": "result",
    "aws_iam_access_key": "secret",
    "vault_approle_auth_backend_role_secret_id": "secret_id",
}
# So many hexadecimal digits do not match by chance.
DIGEST_LENGTH = 14


def own(value: str, id: str) -> str:
    return value.replace("@", id)


class Secrets:
    def __init__(self) -> None:
        self.values: set[str] = set()

    def learn_story(self, id: str) -> None:
        values = (FIRST, SECOND, THIRD, ROTATED, ROTATED_AGAIN, ADDED)
        self.values |= {own(value, id) for value in values}

    def learn_generated(self, state: bytes) -> None:
        for resource in json.loads(state)["resources"]:
            if attribute := GENERATED_ATTRIBUTES.get(resource["type"]):
                self.values |= {each["attributes"][attribute] for each in resource["instances"]}

    def require_hidden(self, result: Result) -> None:
        for value in self.values:
            require(not shows(result.text, value), f"`{result.command}` shows the secret {value}")
            for algorithm in ("md5", "sha1", "sha256"):
                digest = hashlib.new(algorithm, value.encode()).hexdigest()[:DIGEST_LENGTH]
                require(digest not in result.text, f"`{result.command}` shows a hash of {value}")
