"""Secrets Manager, SSM and KMS."""

import uuid
from contextlib import suppress
from functools import cached_property
from typing import Any

from ...stores import loopback
from ...stores.aws import Region
from ...stores.loopback import Refused
from ..providers import REGIONS
from .outsider import Impossible, Outsider

SERVICES = {"secret": "secretsmanager", "parameter": "ssm", "key": "kms"}


class Aws(Outsider):
    def make_containers(self) -> None:
        for name in self.recipe.names:
            self._send("CreateSecret", Name=f"{self.tag}-{name}")

    def container_id(self, name: str) -> str:
        if self.recipe.kind == "secret":
            with suppress(Refused):
                return str(self._send("DescribeSecret", SecretId=f"{self.tag}-{name}")["ARN"])
        return ""

    def pinned_reference(self) -> str:
        if self.recipe.kind == "key":
            return str(self._key["Arn"])
        if self.recipe.kind == "parameter":
            found = self._send("GetParameter", Name=f"/{self.tag}/{self.struck}")
            return "{ARN}:{Version}".format(**found["Parameter"])
        found = self._send("GetSecretValue", SecretId=f"{self.tag}-{self.struck}")
        return "{ARN}:::{VersionId}".format(**found)

    def managed_by(self, attributes: dict[str, Any]) -> list[str]:
        if self.recipe.kind != "secret":
            return [attributes["id"]]
        return [attributes["secret_id"].rpartition(":")[2].rpartition("-")[0]]

    def cause(self, event: str) -> None:
        strike = {"secret": self._on_secret, "parameter": self._on_parameter, "key": self._on_key}
        strike[self.recipe.kind](event)

    def _on_secret(self, event: str) -> None:
        name = f"{self.tag}-{self.struck}"
        version = {"SecretString": self.new_value(), "ClientRequestToken": str(uuid.uuid4())}
        match event:
            case "rotate" | "pending":
                stages = ["AWSPENDING" if event == "pending" else "AWSCURRENT"]
                self._send("PutSecretValue", SecretId=name, VersionStages=stages, **version)
            case "roll_back":
                labelled = self._send("DescribeSecret", SecretId=name).get("VersionIdsToStages", {})
                ids = {stage: each for each, stages in labelled.items() for stage in stages}
                if not {"AWSPREVIOUS", "AWSCURRENT"} <= ids.keys():
                    raise Impossible("there is no previous version")
                self._send(
                    "UpdateSecretVersionStage",
                    SecretId=name,
                    VersionStage="AWSCURRENT",
                    MoveToVersionId=ids["AWSPREVIOUS"],
                    RemoveFromVersionId=ids["AWSCURRENT"],
                )
            case "soft_delete":
                self._send("DeleteSecret", SecretId=name, RecoveryWindowInDays=7)
            case "recover":
                self._send("RestoreSecret", SecretId=name)
            case "purge":
                self._send("RestoreSecret", SecretId=name)
                self._send("DeleteSecret", SecretId=name, ForceDeleteWithoutRecovery=True)
            case "recreate":
                with suppress(Refused):
                    self._on_secret("purge")
                self._send("CreateSecret", Name=name, **version)

    def _on_parameter(self, event: str) -> None:
        name = f"/{self.tag}/{self.struck}"
        if event != "rotate":
            self._send("DeleteParameters", Names=[name])
        if event != "purge":
            value = self.new_value()
            self._send("PutParameter", Name=name, Value=value, Type="SecureString", Overwrite=True)

    def _on_key(self, event: str) -> None:
        key = self._key["KeyId"]
        if event == "disable_newest":
            self._send("DisableKey", KeyId=key)
        elif event == "soft_delete":
            self._send("ScheduleKeyDeletion", KeyId=key, PendingWindowInDays=7)
        else:
            self._send("CancelKeyDeletion", KeyId=key)
            self._send("EnableKey", KeyId=key)

    @cached_property
    def _key(self) -> Any:
        """The first that Terraform made, although an apply may make another."""
        rows = self._send("ListKeys", Limit=1000)["Keys"]
        keys = (self._send("DescribeKey", KeyId=row["KeyId"])["KeyMetadata"] for row in rows)
        return next(key for key in keys if key["Description"] == f"{self.tag}-{self.struck}")

    def _send(self, operation: str, **body: object) -> Any:
        region = Region(loopback.port_of(self.cloud, "aws"), REGIONS[self.recipe.provider])
        return region.send(SERVICES[self.recipe.kind], operation, **body)
