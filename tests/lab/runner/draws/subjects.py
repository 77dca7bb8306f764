"""How each kind of object is declared and referred to.

In these lines, NAME is the object's name, CONTAINER its container's id, TAG the case's tag, and @
an instance. LABELS stands where the tags go, if that is inside a block.
"""

from dataclasses import dataclass

from .. import releases
from ..hcl import block


@dataclass(frozen=True)
class Parent:
    """A container that each object has to itself."""

    type: str
    name_attribute: str
    query: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    tags: str = ""


@dataclass(frozen=True)
class Subject:
    type: str
    arguments: tuple[str, ...]
    value_attribute: str | None
    pinned: str
    versionless: str
    # The arguments of the data source of the same type, and what a consumer takes from it.
    query: tuple[str, ...]
    read: str = ""
    tags: str = ""
    parent: Parent | None = None
    write_only_counter: str = "version"


TAGS = 'tags = { team = "payments" }'
LABELS = 'labels = { team = "payments" }'
CERTIFICATE_POLICY = block(
    "certificate_policy",
    block("issuer_parameters", 'name = "Self"'),
    block(
        "key_properties",
        "exportable = true",
        "key_size = 2048",
        'key_type = "RSA"',
        "reuse_key = false",
    ),
    block("secret_properties", 'content_type = "application/x-pkcs12"'),
    block(
        "x509_certificate_properties",
        'subject = "CN=shop.example.com"',
        "validity_in_months = 12",
        'key_usage = ["digitalSignature", "keyEncipherment"]',
    ),
)


def _in_key_vault(noun: str, *arguments: str, reference: str = "id") -> Subject:
    return Subject(
        f"azurerm_key_vault_{noun}",
        ("name = NAME", "key_vault_id = CONTAINER", *arguments),
        "value" if noun == "secret" else None,
        pinned=f"@.{reference}",
        versionless=f"@.versionless_{reference}",
        query=("name = @.name", "key_vault_id = CONTAINER"),
        tags=TAGS,
    )


def _by_path(type: str) -> Subject:
    path = ('path = "${CONTAINER}/${NAME}"',)
    return Subject(type, path, "data_json", "@.path", "@.path", query=("path = @.path",))


def _in_namespace(type: str, *arguments: str) -> Subject:
    name = "@.metadata[0].name"
    return Subject(
        type,
        (block("metadata", "name = NAME", "namespace = CONTAINER", "LABELS"), *arguments),
        "data",
        pinned=name,
        versionless=name,
        query=(block("metadata", f"name = {name}", "namespace = CONTAINER"),),
        tags=LABELS,
        write_only_counter="revision",
    )


SUBJECTS = {
    ("azure", "secret"): _in_key_vault("secret"),
    ("azure", "key"): _in_key_vault(
        "key", 'key_type = "RSA"', "key_size = 2048", 'key_opts = ["wrapKey", "unwrapKey"]'
    ),
    ("azure", "certificate"): _in_key_vault(
        "certificate", CERTIFICATE_POLICY, reference="secret_id"
    ),
    ("aws", "secret"): Subject(
        "aws_secretsmanager_secret_version",
        ("secret_id = CONTAINER",),
        "secret_string",
        pinned='"${@.arn}:::${@.version_id}"',
        versionless="@.arn",
        query=("secret_id = @.secret_id",),
        parent=Parent("aws_secretsmanager_secret", "name", tags=TAGS),
    ),
    ("aws", "parameter"): Subject(
        "aws_ssm_parameter",
        ('name = "/TAG/${NAME}"', 'type = "SecureString"'),
        "value",
        pinned='"${@.arn}:${@.version}"',
        versionless="@.arn",
        query=("name = @.name",),
        tags=TAGS,
    ),
    ("aws", "key"): Subject(
        "aws_kms_key",
        ('description = "TAG-${NAME}"', "deletion_window_in_days = 7"),
        None,
        pinned="@.arn",
        versionless="@.arn",
        query=("key_id = @.arn",),
        tags=TAGS,
    ),
    ("gcp", "secret"): Subject(
        "google_secret_manager_secret_version",
        ("secret = CONTAINER",),
        "secret_data",
        pinned="@.name",
        versionless='"${@.secret}/versions/latest"',
        query=("secret = @.secret",),
        parent=Parent(
            "google_secret_manager_secret",
            "secret_id",
            arguments=(block("replication", "auto {}"),),
            tags=LABELS,
        ),
    ),
    ("gcp", "key"): Subject(
        "google_kms_crypto_key",
        ("name = NAME", "key_ring = CONTAINER"),
        None,
        pinned="@.primary[0].name",
        versionless="@.id",
        query=("name = @.name", "key_ring = @.key_ring"),
        tags=LABELS,
        parent=Parent("google_kms_key_ring", "name", query=('location = "global"',)),
    ),
    ("vault", "secret"): Subject(
        "vault_kv_secret_v2",
        ("mount = CONTAINER", "name = NAME"),
        "data_json",
        pinned='"${@.path}?version=${@.metadata.version}"',
        versionless="@.path",
        query=("mount = @.mount", "name = @.name"),
        read="[@.path, @.created_time]",
        tags=block("custom_metadata", 'data = { team = "payments" }'),
    ),
    ("vault", "kv1"): _by_path("vault_kv_secret"),
    ("vault", "generic"): _by_path("vault_generic_secret"),
    ("kubernetes", "secret"): _in_namespace("kubernetes_secret_v1"),
    ("kubernetes", "unversioned"): _in_namespace("kubernetes_secret"),
    ("kubernetes", "immutable"): _in_namespace("kubernetes_secret_v1", "immutable = true"),
}
if releases.ARE_OLD:
    # Release 3.0 has only this type, for both versions of the engine.
    SUBJECTS["vault", "secret"] = _by_path("vault_generic_secret")

TYPES = {
    *(subject.type for subject in SUBJECTS.values()),
    *(subject.parent.type for subject in SUBJECTS.values() if subject.parent),
    "azurerm_key_vault",
    "vault_mount",
    "kubernetes_namespace_v1",
    "kubernetes_deployment_v1",
    "random_password",
}
