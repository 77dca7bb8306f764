"""Secrets Manager's secrets, SSM's parameters and KMS's keys."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..folder import Folder
from . import loopback
from .holdings import Holdings, Standing, Version, Wanted

TARGETS = {"secretsmanager": "secretsmanager", "ssm": "AmazonSSM", "kms": "TrentService"}
KEY_STANDINGS = {
    "Enabled": Standing.ENABLED,
    "Disabled": Standing.DISABLED,
    "PendingDeletion": Standing.RECOVERABLE,
}


def read(folder: Folder, wanted: Wanted) -> Holdings:
    """A staging that uses a second region names it, and gives nothing there a name of the first's."""
    names = filter(None, [folder.env["AWS_REGION"], folder.env.get("LAB_SECOND_REGION")])
    port = loopback.port_of(folder, "aws")
    return dict(pair for name in names for pair in Region(port, name).objects(wanted))


@dataclass(frozen=True)
class Region:
    port: int
    name: str

    def objects(self, wanted: Wanted) -> Iterator[tuple[str, list[Version]]]:
        secrets = self._pages("secretsmanager", "ListSecrets", IncludePlannedDeletion=True)
        for secret in (row for page in secrets for row in page["SecretList"]):
            if wanted(secret["Name"]):
                yield secret["Name"], self._secret(secret)
        parameters = self._pages("ssm", "DescribeParameters", MaxResults=50)
        for parameter in (row for page in parameters for row in page["Parameters"]):
            # A plain parameter is a consumer here, which an apply may well change.
            if parameter["Type"] == "SecureString" and wanted(parameter["Name"]):
                yield parameter["Name"], self._parameter(parameter["Name"])
        for row in self.send("kms", "ListKeys", Limit=1000)["Keys"]:
            key = self.send("kms", "DescribeKey", KeyId=row["KeyId"])["KeyMetadata"]
            version = Version(key["KeyId"], KEY_STANDINGS[key["KeyState"]])
            yield f"{key.get('Description') or 'key'} {key['KeyId']}", [version]

    def send(self, service: str, operation: str, **body: object) -> Any:
        scope = f"lab/20260101/{self.name}/{service}/aws4_request"
        signature = f"AWS4-HMAC-SHA256 Credential={scope}, SignedHeaders=host, Signature=0"
        headers = {
            "X-Amz-Target": f"{TARGETS[service]}.{operation}",
            "Content-Type": "application/x-amz-json-1.1",
            "Authorization": signature,
        }
        return loopback.send(self.port, "POST", "/", headers, body)

    def _pages(self, service: str, operation: str, **body: object) -> Iterator[Any]:
        yield (page := self.send(service, operation, **body))
        while token := page.get("NextToken"):
            yield (page := self.send(service, operation, **body, NextToken=token))

    def _secret(self, secret: dict[str, Any]) -> list[Version]:
        def ask(operation: str, **more: object) -> Any:
            return self.send("secretsmanager", operation, SecretId=secret["ARN"], **more)

        def value(version: str) -> Any:
            return ask("GetSecretValue", VersionId=version).get("SecretString")

        rows = ask("ListSecretVersionIds", IncludeDeprecated=True)["Versions"]
        rows.sort(key=lambda row: "AWSCURRENT" in row["VersionStages"])
        ids = [row["VersionId"] for row in rows]
        if secret.get("DeletedDate"):
            return [Version(each, Standing.RECOVERABLE) for each in ids]
        return [Version(each, Standing.ENABLED, value(each)) for each in ids]

    def _parameter(self, name: str) -> list[Version]:
        history = self.send("ssm", "GetParameterHistory", Name=name, WithDecryption=True)
        return [
            Version(f"{row['Version']} {row['LastModifiedDate']}", Standing.ENABLED, row["Value"])
            for row in history["Parameters"]
        ]
