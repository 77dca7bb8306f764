"""Harm to any kind of secret. The first step of each story is ordinary."""

import json
from functools import partial

from ...outside import Outside
from ..kinds import Kind
from ..secrets import ADDED, FIRST, ROTATED_AGAIN, own
from ..story import Step
from .parts import ONE, RANDOM, VARIABLE, generator, harm, new, same, url


def _literal(kind: Kind) -> Step:
    return new(kind, "a new secret", kind.declared(ONE))


def _variable(kind: Kind, host: str | None = None) -> Step:
    commit = VARIABLE + kind.declared("var.@", host=host)
    return new(kind, "a new secret from TF_VAR", commit, variable=FIRST)


def _random(kind: Kind) -> Step:
    return new(kind, "a new random password", generator() + kind.declared(RANDOM))


def _with_host(kind: Kind) -> Step:
    return new(kind, "JSON with a host and a password", kind.declared(ONE, host="db1"))


def _rotated_and_applied(kind: Kind) -> Step:
    return same(kind, "rotated, and an unrelated change is applied", outside=kind.rotate)


def _rotated_and_refreshed(kind: Kind) -> Step:
    says = "rotated, a refresh is saved; the next run puts the old value back"
    return harm(kind, says, outside=kind.rotate, refresh=True)


def _recreated_and_refreshed(kind: Kind, then: str, commit: str | None = None) -> Step:
    says = f"deleted and made again, a refresh is saved; {then} overwrites it"
    return harm(kind, says, commit, outside=kind.recreate, refresh=True, needs_history=True)


def rotated(kind: Kind) -> list[Step]:
    says = "rotated outside; the next run puts the old value back"
    return [_literal(kind), harm(kind, says, outside=kind.rotate)]


def rotated_refreshed(kind: Kind) -> list[Step]:
    return [_literal(kind), _rotated_and_refreshed(kind)]


def rotated_refreshed_variable(kind: Kind) -> list[Step]:
    return [_variable(kind), _rotated_and_refreshed(kind)]


def rotated_refreshed_random(kind: Kind) -> list[Step]:
    return [_random(kind), _rotated_and_refreshed(kind)]


def rotated_and_host(kind: Kind) -> list[Step]:
    says = "the password is rotated; a commit to the host puts the old one back"
    return [_with_host(kind), harm(kind, says, kind.declared(ONE, host="db2"), outside=kind.rotate)]


def rotated_applied_and_host(kind: Kind) -> list[Step]:
    commit = VARIABLE + kind.declared("var.@", host="db2")
    return [
        _variable(kind, host="db1"),
        _rotated_and_applied(kind),
        harm(kind, "a commit to the host puts the old password back", commit),
    ]


def rotated_in_url_and_host(kind: Kind) -> list[Step]:
    says = "the password in it is rotated; a commit to its host puts the old one back"
    return [
        new(kind, "a connection string with a password", kind.declared(url("db1"))),
        harm(kind, says, kind.declared(url("db2")), outside=kind.rotate),
    ]


def added_field_and_host(kind: Kind) -> list[Step]:
    def add_field(cloud: Outside, id: str) -> None:
        kind.write(cloud, id, json.dumps(kind.fields(cloud, id) | {"api_key": own(ADDED, id)}))

    def added_field(cloud: Outside, id: str) -> str | None:
        return kind.fields(cloud, id).get("api_key")

    says = "someone adds a field; a commit to the host drops it"
    commit = kind.declared(ONE, host="db2")
    return [_with_host(kind), Step(says, commit, outside=add_field, loses=added_field)]


def rotated_and_tag(kind: Kind) -> list[Step]:
    says = "rotated; a commit to a tag puts the old value back"
    return [_literal(kind), harm(kind, says, kind.declared(ONE, tag="b"), outside=kind.rotate)]


def rotated_applied_and_tag(kind: Kind) -> list[Step]:
    return [
        _literal(kind),
        _rotated_and_applied(kind),
        harm(kind, "a commit to a tag puts the old value back", kind.declared(ONE, tag="b")),
    ]


def allowance_left_in(kind: Kind) -> list[Step]:
    meant = "a rotation was a mistake, and the team allows the old value back"
    lapsed = "rotated again, with that allowance still there; the old value goes back"
    return [
        _variable(kind),
        new(kind, meant, outside=kind.rotate, allow=(kind.address,)),
        harm(kind, lapsed, outside=partial(kind.rotate, password=ROTATED_AGAIN)),
    ]


def repointed(kind: Kind) -> list[Step]:
    says = "rotated, repointed on a laptop; the pipeline puts the old value back"
    return [_literal(kind), harm(kind, says, outside=kind.rotate, laptop=f"repoint {kind.address}")]


def repointed_and_host(kind: Kind) -> list[Step]:
    says = "rotated, repointed on a laptop; a commit to the host puts the old password back"
    commit, laptop = kind.declared(ONE, host="db2"), f"repoint {kind.address}"
    return [_with_host(kind), harm(kind, says, commit, outside=kind.rotate, laptop=laptop)]


def recreated(kind: Kind) -> list[Step]:
    says = "deleted and made again; the next run overwrites it"
    return [_literal(kind), harm(kind, says, outside=kind.recreate)]


def recreated_and_host(kind: Kind) -> list[Step]:
    says = "deleted and made again; a commit to the host overwrites it"
    commit = kind.declared(ONE, host="db2")
    return [_with_host(kind), harm(kind, says, commit, outside=kind.recreate)]


def recreated_refreshed(kind: Kind) -> list[Step]:
    return [_literal(kind), _recreated_and_refreshed(kind, "the next run")]


def recreated_refreshed_and_host(kind: Kind) -> list[Step]:
    commit = kind.declared(ONE, host="db2")
    return [_with_host(kind), _recreated_and_refreshed(kind, "a commit to the host", commit)]


def recreated_refreshed_and_tag(kind: Kind) -> list[Step]:
    commit = kind.declared(ONE, tag="b")
    return [_literal(kind), _recreated_and_refreshed(kind, "a commit to a tag", commit)]


def left_the_state(kind: Kind) -> list[Step]:
    says = "rotated, and `state rm` on a laptop; the pipeline creates over it"
    return [_literal(kind), harm(kind, says, outside=kind.rotate, laptop=f"rm {kind.address}")]


def generator_lost(kind: Kind) -> list[Step]:
    says = "`state rm` of the generator; the pipeline writes a new password"
    return [_random(kind), harm(kind, says, laptop="rm random_password.@")]


def empty_variable(kind: Kind) -> list[Step]:
    says = "the pipeline's secret is unset, so an empty password is written"
    return [_variable(kind), harm(kind, says, variable="")]


def dropped(kind: Kind) -> list[Step]:
    return [_literal(kind), harm(kind, "a bad merge drops it", "")]
