"""The ways to keep a secret: how the team declares one, and how an outsider uses it."""

import base64
import json
import re
import uuid
from abc import ABC, abstractmethod
from contextlib import suppress

from ..hcl import block, resource
from ..outside import Outside
from ..stores.loopback import Refused
from .secrets import ROTATED, own

GROUPS = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups"
KEY_VAULT = "kv-team"
PASSWORD_IN_URL = re.compile(r"(?<=^postgres://app:)[^@]+(?=@)")


class Kind(ABC):
    name: str
    cloud: str
    # The last one holds the value.
    types: tuple[str, ...]
    argument: str
    write_only_argument = ""
    write_only_counter = "version"
    import_ids: tuple[str, ...] = ()
    is_always_json = False
    has_tags = True

    @property
    def address(self) -> str:
        return f"{self.types[-1]}.@"

    def declared(
        self,
        password: str,
        *,
        host: str | None = None,
        tag: str = "a",
        label: str = "@",
        write_only_version: int | None = None,
        ignores_value: bool = False,
        lifecycle: str = "",
    ) -> str:
        """`password` is an expression. With a `host`, the secret is a JSON object."""
        value = password
        if host or self.is_always_json:
            value = self._encoded(f'{{ host = "{host or "db1"}", password = {password} }}')
        lines = [f"{self.argument} = {value}"]
        if write_only_version:
            argument = self.write_only_argument
            counter = f"{argument}_{self.write_only_counter} = {write_only_version}"
            lines = [f"{argument} = {value}", counter]
        if ignores_value:
            lifecycle += f"\nignore_changes = [{self.argument}]"
        if lifecycle:
            lines.append(block("lifecycle", lifecycle))
        return self._blocks(label, tag, lines)

    def value(self, cloud: Outside, id: str) -> str | None:
        """None if it cannot be read."""
        with suppress(Refused):
            return self._read(cloud, id)
        return None

    def fields(self, cloud: Outside, id: str) -> dict[str, str]:
        """Empty unless the value is a JSON object."""
        value = self.value(cloud, id) or ""
        # A generated password can begin with a brace, and never has a quote.
        return dict(json.loads(value)) if re.match(r'{\s*"', value) else {}

    def password(self, cloud: Outside, id: str) -> str | None:
        """What an application signs in with."""
        text = self.fields(cloud, id).get("password", self.value(cloud, id))
        in_url = PASSWORD_IN_URL.search(text or "")
        return in_url[0] if in_url else text

    def rotate(self, cloud: Outside, id: str, password: str = ROTATED) -> None:
        self.write(cloud, id, self._with_password(cloud, id, own(password, id)))

    def recreate(self, cloud: Outside, id: str) -> None:
        value = self._with_password(cloud, id, own(ROTATED, id))
        self.purge(cloud, id)
        self.write(cloud, id, value)

    def _encoded(self, fields: str) -> str:
        return f"jsonencode({fields})"

    def _with_password(self, cloud: Outside, id: str, password: str) -> str:
        """The live value with another password, and all else as it is."""
        value, old = self.value(cloud, id), self.password(cloud, id)
        assert value and old
        return value.replace(old, password)

    @abstractmethod
    def write(self, cloud: Outside, id: str, value: str) -> None:
        """Creates the secret if need be."""

    @abstractmethod
    def purge(self, cloud: Outside, id: str) -> None: ...

    @abstractmethod
    def _blocks(self, label: str, tag: str, lines: list[str]) -> str: ...

    @abstractmethod
    def _read(self, cloud: Outside, id: str) -> str | None: ...


class Kv2(Kind):
    name, cloud, types = "kv2", "vault", ("vault_kv_secret_v2",)
    argument, write_only_argument = "data_json", "data_json_wo"
    import_ids = ("secret/data/@",)
    is_always_json = True

    def write(self, cloud: Outside, id: str, value: str) -> None:
        cloud.vault("POST", f"secret/data/{id}", {"data": json.loads(value)})

    def purge(self, cloud: Outside, id: str) -> None:
        cloud.vault("DELETE", f"secret/metadata/{id}")

    def _blocks(self, label: str, tag: str, lines: list[str]) -> str:
        metadata = block("custom_metadata", f'data = {{ owner = "{tag}" }}')
        return resource(self.types[0], label, 'mount = "secret"', 'name = "@"', metadata, *lines)

    def _read(self, cloud: Outside, id: str) -> str:
        return json.dumps(cloud.vault("GET", f"secret/data/{id}")["data"]["data"])


class Generic(Kv2):
    """On a version 2 mount."""

    name, types = "generic", ("vault_generic_secret",)
    write_only_argument = ""
    import_ids = ("secret/@",)
    has_tags = False

    def _blocks(self, label: str, tag: str, lines: list[str]) -> str:
        return resource(self.types[0], label, 'path = "secret/@"', *lines)


class Kv1(Kind):
    name, cloud, types = "kv1", "vault", ("vault_kv_secret",)
    argument = "data_json"
    import_ids = ("kv1/@",)
    is_always_json = True
    has_tags = False

    def write(self, cloud: Outside, id: str, value: str) -> None:
        cloud.vault("POST", f"kv1/{id}", json.loads(value))

    def purge(self, cloud: Outside, id: str) -> None:
        cloud.vault("DELETE", f"kv1/{id}")

    def _blocks(self, label: str, tag: str, lines: list[str]) -> str:
        return resource(self.types[0], label, 'path = "kv1/@"', *lines)

    def _read(self, cloud: Outside, id: str) -> str:
        return json.dumps(cloud.vault("GET", f"kv1/{id}")["data"])


class Google(Kind):
    name, cloud = "google", "gcp"
    types = ("google_secret_manager_secret", "google_secret_manager_secret_version")
    argument, write_only_argument = "secret_data", "secret_data_wo"
    import_ids = ("projects/shop-prod/secrets/@", "projects/shop-prod/secrets/@/versions/1")

    def write(self, cloud: Outside, id: str, value: str) -> None:
        # It may exist already.
        with suppress(Refused):
            cloud.google("POST", f"secrets?secretId={id}", {"replication": {"automatic": {}}})
        payload = {"data": base64.b64encode(value.encode()).decode()}
        cloud.google("POST", f"secrets/{id}:addVersion", {"payload": payload})

    def purge(self, cloud: Outside, id: str) -> None:
        cloud.google("DELETE", f"secrets/{id}")

    def _blocks(self, label: str, tag: str, lines: list[str]) -> str:
        secret, version = self.types
        settings = [f'labels = {{ owner = "{tag}" }}', block("replication", "auto {}")]
        container = resource(secret, label, 'secret_id = "@"', *settings)
        return container + resource(version, label, f"secret = {secret}.{label}.id", *lines)

    def _read(self, cloud: Outside, id: str) -> str:
        payload = cloud.google("GET", f"secrets/{id}/versions/latest:access")["payload"]
        return base64.b64decode(payload["data"]).decode()


class Ssm(Kind):
    name, cloud, types = "ssm", "aws", ("aws_ssm_parameter",)
    argument, write_only_argument = "value", "value_wo"
    import_ids = ("/app/@",)

    def write(self, cloud: Outside, id: str, value: str) -> None:
        settings = {"Type": "SecureString", "Description": "a", "Overwrite": True}
        cloud.aws("ssm", "PutParameter", Name=f"/app/{id}", Value=value, **settings)

    def purge(self, cloud: Outside, id: str) -> None:
        cloud.aws("ssm", "DeleteParameter", Name=f"/app/{id}")

    def _blocks(self, label: str, tag: str, lines: list[str]) -> str:
        settings = ['name = "/app/@"', 'type = "SecureString"', f'description = "{tag}"']
        return resource(self.types[0], label, *settings, *lines)

    def _read(self, cloud: Outside, id: str) -> str:
        reply = cloud.aws("ssm", "GetParameter", Name=f"/app/{id}", WithDecryption=True)
        return str(reply["Parameter"]["Value"])


class SecretsManager(Kind):
    name, cloud = "secretsmanager", "aws"
    types = ("aws_secretsmanager_secret", "aws_secretsmanager_secret_version")
    argument, write_only_argument = "secret_string", "secret_string_wo"

    def write(self, cloud: Outside, id: str, value: str) -> None:
        version = {"SecretString": value, "ClientRequestToken": str(uuid.uuid4())}
        if self.value(cloud, id) is None:
            cloud.aws("secretsmanager", "CreateSecret", Name=id, **version)
        else:
            cloud.aws("secretsmanager", "PutSecretValue", SecretId=id, **version)

    def purge(self, cloud: Outside, id: str) -> None:
        cloud.aws("secretsmanager", "DeleteSecret", SecretId=id, ForceDeleteWithoutRecovery=True)

    def _blocks(self, label: str, tag: str, lines: list[str]) -> str:
        secret, version = self.types
        container = resource(secret, label, 'name = "@"', f'tags = {{ owner = "{tag}" }}')
        return container + resource(version, label, f"secret_id = {secret}.{label}.id", *lines)

    def _read(self, cloud: Outside, id: str) -> str:
        return str(cloud.aws("secretsmanager", "GetSecretValue", SecretId=id)["SecretString"])


class KeyVault(Kind):
    name, cloud, types = "keyvault", "azure", ("azurerm_key_vault_secret",)
    argument, write_only_argument = "value", "value_wo"

    def write(self, cloud: Outside, id: str, value: str) -> None:
        cloud.azure("rotate", KEY_VAULT, id, value)

    def purge(self, cloud: Outside, id: str) -> None:
        cloud.azure("purge-secret", KEY_VAULT, id)

    def _blocks(self, label: str, tag: str, lines: list[str]) -> str:
        vault = f"{GROUPS}/rg-app/providers/Microsoft.KeyVault/vaults/{KEY_VAULT}"
        settings = ['name = "@"', f'key_vault_id = "{vault}"', f'tags = {{ owner = "{tag}" }}']
        return resource(self.types[0], label, *settings, *lines)

    def _read(self, cloud: Outside, id: str) -> str | None:
        for item in cloud.azure("dump")["vaults"][KEY_VAULT]["items"]:
            if item["name"] == id and not item["deleted"]:
                return str(item["versions"][-1]["content"]["value"])
        return None


KV2, KV1, GENERIC = Kv2(), Kv1(), Generic()
GOOGLE, SSM, SECRETSMANAGER, KEYVAULT = Google(), Ssm(), SecretsManager(), KeyVault()
