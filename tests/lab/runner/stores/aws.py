"""Secrets Manager's secrets, SSM's parameters and KMS's keys."""

from typing import Any

from ..folder import Folder
from . import loopback
from .holdings import Holdings, Standing, Version

TARGETS = {"secretsmanager": "secretsmanager", "ssm": "AmazonSSM", "kms": "TrentService"}
KEY_STANDINGS = {
    "Enabled": Standing.ENABLED,
    "Disabled": Standing.DISABLED,
    "PendingDeletion": Standing.RECOVERABLE,
}


def read(folder: Folder) -> Holdings:
    holdings = {}
    secrets = _ask(folder, "secretsmanager", "ListSecrets", IncludePlannedDeletion=True)
    for secret in secrets["SecretList"]:
        holdings[secret["Name"]] = _secret(folder, secret)
    for parameter in _ask(folder, "ssm", "DescribeParameters", MaxResults=50)["Parameters"]:
        # A plain parameter is a consumer here, which an apply may well change.
        if parameter["Type"] == "SecureString":
            holdings[parameter["Name"]] = _parameter(folder, parameter["Name"])
    for key in _ask(folder, "kms", "ListKeys")["Keys"]:
        described = _ask(folder, "kms", "DescribeKey", KeyId=key["KeyId"])["KeyMetadata"]
        holdings[key["KeyId"]] = [Version(key["KeyId"], KEY_STANDINGS[described["KeyState"]])]
    return holdings


def _secret(folder: Folder, secret: dict[str, Any]) -> list[Version]:
    def ask(operation: str, **more: object) -> Any:
        return _ask(folder, "secretsmanager", operation, SecretId=secret["ARN"], **more)

    rows = ask("ListSecretVersionIds", IncludeDeprecated=True)["Versions"]
    rows.sort(key=lambda row: "AWSCURRENT" in row["VersionStages"])
    ids = [row["VersionId"] for row in rows]
    if secret.get("DeletedDate"):
        return [Version(each, Standing.RECOVERABLE) for each in ids]
    return [
        Version(each, Standing.ENABLED, ask("GetSecretValue", VersionId=each).get("SecretString"))
        for each in ids
    ]


def _parameter(folder: Folder, name: str) -> list[Version]:
    rows = _ask(folder, "ssm", "GetParameterHistory", Name=name, WithDecryption=True)["Parameters"]
    return [
        Version(f"{row['Version']} {row['LastModifiedDate']}", Standing.ENABLED, row["Value"])
        for row in rows
    ]


def _ask(folder: Folder, service: str, operation: str, **body: object) -> Any:
    scope = f"lab/20260101/{folder.env['AWS_REGION']}/{service}/aws4_request"
    headers = {
        "X-Amz-Target": f"{TARGETS[service]}.{operation}",
        "Content-Type": "application/x-amz-json-1.1",
        "Authorization": f"AWS4-HMAC-SHA256 Credential={scope}, SignedHeaders=host, Signature=0",
    }
    return loopback.ask(loopback.port_of(folder, "aws"), "POST", "/", headers, body)
