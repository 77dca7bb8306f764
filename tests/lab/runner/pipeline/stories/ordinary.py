"""Ordinary work on any kind of secret. Unless a step says so, only Terraform writes the secret."""

import json

from ...hcl import block, resource
from ...outside import Outside
from ..kinds import KV2, SECRETSMANAGER, SSM, Kind
from ..secrets import FIRST, ROTATED, SECOND, THIRD, own
from ..story import Step
from .parts import ONE, RANDOM, THREE, TWO, VARIABLE, generator, new, same, url


def _tagged(kind: Kind, commit: str) -> list[Step]:
    return [same(kind, "a tag or description changes", commit)] if kind.has_tags else []


def _moved(kind: Kind, old: str, now: str) -> str:
    """In each address, `{}` stands for the type."""
    pairs = [(old.format(type), now.format(type)) for type in kind.types]
    return "".join(block("moved", f"from = {start}", f"to = {end}") for start, end in pairs)


def literal(kind: Kind) -> list[Step]:
    return [
        new(kind, "a new secret", kind.declared(ONE)),
        new(kind, "a second value", kind.declared(TWO)),
        new(kind, "a third value", kind.declared(THREE)),
        new(kind, "that commit is reverted", kind.declared(TWO), is_debatable=True),
    ]


def variable(kind: Kind) -> list[Step]:
    return [
        new(kind, "a new secret from TF_VAR", VARIABLE + kind.declared("var.@"), variable=FIRST),
        new(kind, "a second value in TF_VAR", variable=SECOND),
        new(kind, "a third value in TF_VAR", variable=THIRD),
        *_tagged(kind, VARIABLE + kind.declared("var.@", tag="b")),
    ]


def keepers(kind: Kind) -> list[Step]:
    # Without this, the aws provider fails on a secret_string that is known only after the apply.
    lifecycle = "replace_triggered_by = [random_password.@]" if kind is SECRETSMANAGER else ""

    def commit(keeper: str, tag: str = "a") -> str:
        return generator(keeper) + kind.declared(RANDOM, lifecycle=lifecycle, tag=tag)

    return [
        new(kind, "a new random password", commit("1")),
        new(kind, "its keepers change", commit("2")),
        new(kind, "its keepers change again", commit("3")),
        *_tagged(kind, commit("3", tag="b")),
    ]


def schedule(kind: Kind) -> list[Step]:
    commit = block('variable "@"', "type = string")
    commit += resource("terraform_data", "@", "triggers_replace = var.@")
    commit += generator("terraform_data.@.id") + kind.declared(RANDOM)
    return [
        new(kind, "a password that rotates on a schedule", commit, variable="q1"),
        new(kind, "its time comes, with no commit", variable="q2"),
        same(kind, "a scheduled refresh, and a run with nothing to do", refresh=True),
        new(kind, "its time comes again", variable="q3"),
    ]


def write_only(kind: Kind) -> list[Step]:
    def commit(version: int, tag: str = "a") -> str:
        ephemeral = block('variable "@"', "type = string", "ephemeral = true")
        return ephemeral + kind.declared("var.@", write_only_version=version, tag=tag)

    steps = [
        new(kind, "a write-only secret", commit(1), variable=FIRST),
        new(kind, "a new value and a version bump", commit(2), variable=SECOND),
        new(kind, "another bump", commit(3), variable=THIRD),
    ]
    # These two providers fail on a changed tag, because they send an empty value with it.
    return steps if kind in (KV2, SSM) else steps + _tagged(kind, commit(3, tag="b"))


def connection_string(kind: Kind) -> list[Step]:
    def commit(server: str, keeper: str) -> str:
        database = resource("terraform_data", "@", f'triggers_replace = "{server}"')
        value = '"postgres://app:${urlencode(random_password.@.result)}/${terraform_data.@.id}"'
        return database + generator(keeper) + kind.declared(value)

    return [
        new(kind, "a value computed from two resources", commit("a", "1")),
        new(kind, "the database is replaced", commit("b", "1")),
        new(kind, "the password in it is replaced", commit("b", "2")),
        new(kind, "both are replaced", commit("c", "3")),
    ]


def host_in_url(kind: Kind) -> list[Step]:
    return [
        new(kind, "a connection string with a password", kind.declared(url("db1"))),
        Step("a commit changes its host", kind.declared(url("db2")), changes=kind.value),
        Step("and again", kind.declared(url("db3")), changes=kind.value),
    ]


def setting_beside_password(kind: Kind) -> list[Step]:
    def commit(host: str) -> str:
        return VARIABLE + kind.declared("var.@", host=host)

    return [
        new(kind, "JSON with a host and a password from TF_VAR", commit("db1"), variable=FIRST),
        Step("a commit changes the host to db2", commit("db2"), changes=kind.value),
        Step("a commit changes the host to db3", commit("db3"), changes=kind.value),
        Step("a commit changes the host back to db2", commit("db2"), changes=kind.value),
    ]


def version_in_use(kind: Kind) -> list[Step]:
    address = kind.address
    reference = f'"${{{address}.arn}}:${{{address}.version}}"' if kind is SSM else f"{address}.id"
    consumer = resource("terraform_data", "@", f"input = {reference}")
    return [
        new(kind, "a secret whose version a deployment uses", kind.declared(ONE) + consumer),
        new(kind, "a second value", kind.declared(TWO) + consumer),
        new(kind, "a third value", kind.declared(THREE) + consumer),
    ]


def refactor(kind: Kind) -> list[Step]:
    renamed = kind.declared(ONE, label="@_new") + _moved(kind, "{}.@", "{}.@_new")
    call = block('module "@"', 'source = "./@"') + _moved(kind, "{}.@_new", "module.@.{}.@")
    return [
        new(kind, "a new secret", kind.declared(ONE)),
        same(kind, "renamed with a moved block", renamed),
        same(kind, "moved into a module", {"@.tf": call, "@/main.tf": kind.declared(ONE)}),
        new(kind, "a new value there", {"@.tf": call, "@/main.tf": kind.declared(TWO)}),
    ]


def retire(kind: Kind) -> list[Step]:
    return [
        new(kind, "a new secret", kind.declared(ONE)),
        new(kind, "a literal gives way to a random password", generator() + kind.declared(RANDOM)),
        new(kind, "deleted on purpose", "", allow=tuple(f"{type}.@" for type in kind.types)),
    ]


def hand_over(kind: Kind) -> list[Step]:
    kept = block("lifecycle", "destroy = false")
    removed = "".join(block("removed", f"from = {type}.@", kept) for type in kind.types)
    return [
        new(kind, "a new secret", kind.declared(ONE)),
        same(kind, "handed to another team with a removed block", removed),
    ]


def imported(kind: Kind) -> list[Step]:
    def make_by_hand(cloud: Outside, id: str) -> None:
        as_json = json.dumps({"host": "db1", "password": own(FIRST, id)})
        kind.write(cloud, id, as_json if kind.is_always_json else own(FIRST, id))

    pairs = zip(kind.types, kind.import_ids, strict=True)
    imports = "".join(block("import", f"to = {type}.@", f'id = "{id}"') for type, id in pairs)
    says = "an import block, with the live value in the configuration"
    return [
        same(kind, says, imports + kind.declared(ONE), outside=make_by_hand),
        same(kind, "the import block is removed", kind.declared(ONE)),
        new(kind, "a second value", kind.declared(TWO)),
        new(kind, "a third value", kind.declared(THREE)),
    ]


def rotated_by_design(kind: Kind) -> list[Step]:
    says = "someone sets the real value, and an unrelated change is applied"
    steps = [
        new(kind, "a placeholder with ignore_changes", kind.declared(ONE, ignores_value=True)),
        same(kind, says, outside=kind.rotate),
    ]
    if kind is KV2:
        # Its provider would send the placeholder with the tag, which is harm.
        return steps
    return steps + _tagged(kind, kind.declared(ONE, ignores_value=True, tag="b"))


def catch_up(kind: Kind) -> list[Step]:
    says = "someone rotates it, and puts the same value in TF_VAR"
    return [
        new(kind, "a new secret from TF_VAR", VARIABLE + kind.declared("var.@"), variable=FIRST),
        same(kind, says, variable=ROTATED, outside=kind.rotate),
        new(kind, "later the team gives it a new value", variable=THIRD),
    ]
