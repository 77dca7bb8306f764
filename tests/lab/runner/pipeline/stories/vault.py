"""Vault's mounts, keys, authorities and roles."""

import base64

from ...hcl import resource
from ...outside import Outside
from ..kinds import KV2
from ..secrets import FIRST, ROTATED, own
from ..story import Step, Story
from .parts import new, unless_refused

IN_MOUNT = "backend = vault_mount.@.path"
AUTH_MOUNT = resource("vault_auth_backend", "@", 'type = "approle"', 'path = "@"')


def _mount(type: str, *lines: str, path: str = "@") -> str:
    return resource("vault_mount", "@", f'path = "{path}"', f'type = "{type}"', *lines)


def _fill_mount(cloud: Outside, id: str) -> None:
    cloud.vault("POST", f"{id}/theirs", {"password": own(ROTATED, id)})


@unless_refused
def _in_mount(cloud: Outside, id: str) -> object:
    return cloud.vault("GET", f"{id}/theirs")["data"]


def _secret_in_mount(path: str) -> str:
    value = f'data_json = jsonencode({{ password = "{FIRST}" }})'
    secret = resource("vault_kv_secret_v2", "@", "mount = vault_mount.@.path", 'name = "db"', value)
    return _mount("kv", 'options = { version = "2" }', path=path) + secret


@unless_refused
def _at_either_path(cloud: Outside, id: str) -> object:
    path = id if f"{id}/" in cloud.vault("GET", "sys/mounts")["data"] else f"{id}-new"
    return cloud.vault("GET", f"{path}/data/db")["data"]["data"]


def _transit_key(*lines: str) -> str:
    settings = [IN_MOUNT, 'name = "orders"', "deletion_allowed = true", *lines]
    return _mount("transit") + resource("vault_transit_secret_backend_key", "@", *settings)


def _encrypt(cloud: Outside, id: str) -> None:
    order = {"plaintext": base64.b64encode(b"an order").decode()}
    cloud.notes[id] = cloud.vault("POST", f"{id}/encrypt/orders", order)["data"]["ciphertext"]


@unless_refused
def _decrypted(cloud: Outside, id: str) -> object:
    return cloud.vault("POST", f"{id}/decrypt/orders", {"ciphertext": cloud.notes[id]})["data"]


def _root(name: str) -> str:
    settings = ['type = "internal"', f'common_name = "{name}"', 'key_type = "ec"', "key_bits = 256"]
    return _mount("pki") + resource("vault_pki_secret_backend_root_cert", "@", IN_MOUNT, *settings)


@unless_refused
def _authority(cloud: Outside, id: str) -> object:
    return cloud.vault("GET", f"{id}/cert/ca")["data"]["certificate"]


def _make_role(cloud: Outside, id: str) -> None:
    cloud.vault("POST", f"auth/{id}/role/app", {"token_ttl": 60})


@unless_refused
def _role_id(cloud: Outside, id: str) -> object:
    return cloud.vault("GET", f"auth/{id}/role/app/role-id")["data"]


def _stored_secret_id(generation: int) -> str:
    role, backend = "vault_approle_auth_backend_role", "backend = vault_auth_backend.@.path"
    settings = [
        f"role_name = {role}.@.role_name",
        f'metadata = jsonencode({{ n = "{generation}" }})',
    ]
    return (
        AUTH_MOUNT
        + resource(role, "@", backend, 'role_name = "app"')
        + resource(f"{role}_secret_id", "@", backend, *settings)
        + KV2.declared(f"{role}_secret_id.@.secret_id")
    )


_STEPS = {
    "kv2-mount-renamed": [
        Step("a mount with a secret", _secret_in_mount("@")),
        Step(
            "the mount gets a new path",
            _secret_in_mount("@-new"),
            keeps=_at_either_path,
            allow=("vault_mount.@", KV2.address),
            is_allowance_optional=True,
        ),
    ],
    "kv2-approle-secret-id": [
        new(KV2, "an AppRole's secret id is stored", _stored_secret_id(1)),
        new(KV2, "it is replaced", _stored_secret_id(2), is_debatable=True),
        new(KV2, "it is replaced again", _stored_secret_id(3), is_debatable=True),
    ],
    "mount-tuned": [
        Step("a new mount", _mount("kv")),
        Step(
            "a description and a TTL",
            _mount("kv", 'description = "apps"', "default_lease_ttl_seconds = 600"),
            outside=_fill_mount,
            keeps=_in_mount,
        ),
    ],
    "transit-key-tuned": [
        Step("a transit key", _transit_key()),
        Step(
            "it gets a rotation period",
            _transit_key("auto_rotate_period = 86400"),
            outside=_encrypt,
            keeps=_decrypted,
        ),
    ],
    "mount-dropped": [
        Step("a new mount", _mount("kv")),
        Step("dropped, with another team's secrets", "", outside=_fill_mount, loses=_in_mount),
    ],
    "transit-mount-dropped": [
        Step("a transit key", _transit_key()),
        Step("dropped with its mount", "", outside=_encrypt, loses=_decrypted),
    ],
    "transit-key-replaced": [
        Step("a transit key", _transit_key()),
        Step(
            "a new type replaces the key, and nothing can be decrypted",
            _transit_key('type = "chacha20-poly1305"'),
            outside=_encrypt,
            loses=_decrypted,
        ),
    ],
    "pki-root-replaced": [
        Step("a root CA", _root("Example Root")),
        Step("a new common name replaces the root", _root("Example Root CA"), loses=_authority),
    ],
    "auth-mount-dropped": [
        Step("an AppRole mount", AUTH_MOUNT),
        Step("dropped, with another team's roles", "", outside=_make_role, loses=_role_id),
    ],
}
STORIES = [Story(name, "vault", steps) for name, steps in _STEPS.items()]
