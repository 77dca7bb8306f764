"""What a provider's apply really does, where its plan looks otherwise.

Each scenario runs `guard`, applies whatever it said, and reads the store. It judges `guard` last,
so that a scenario that no longer does what it claims fails for that reason.
"""

from collections.abc import Callable
from functools import partial

from ... import incidents
from ...case import Case
from ...folder import Folder
from ...incidents import Fixture
from . import aws, azure, google, vault
from .stack import Stack

Play = Callable[[Stack], None]

IN_AN_EMPTY_CLOUD: dict[str, list[Play]] = {
    "vault": [
        vault.value_read_back,
        vault.unread_kv2,
        vault.unread_generic,
        vault.transit_key,
        vault.generic_endpoint,
        vault.not_judged,
        vault.without_refresh,
        vault.purged_without_refresh,
        vault.refresh_only,
    ],
    "aws": [
        aws.forced_replica,
        aws.parameter_description,
        aws.key_alias,
        aws.uuid_version,
        aws.version_handed_over,
        aws.lambda_variable,
        aws.cluster_key,
    ],
    "gcp": [google.version_alias, google.abandoned, google.create_and_forget],
    "azure": [azure.unrecovered_key, azure.unrecovered_secret],
}
IN_AN_INCIDENT: list[tuple[Play, str]] = [
    (azure.certificate_policy, "azure-certificate"),
    (azure.lagging_consumer, "azure-stale-consumer"),
    (azure.second_apply, "azure-stale-consumer"),
    (azure.destroy_while_unlisted, "azure-list-lag-destroy"),
]


def cases() -> list[Case]:
    return [
        *(
            _case(play, incidents.empty(cloud))
            for cloud, plays in IN_AN_EMPTY_CLOUD.items()
            for play in plays
        ),
        *(_case(play, incidents.load(name)) for play, name in IN_AN_INCIDENT),
    ]


def _case(play: Play, fixture: Fixture) -> Case:
    name = play.__name__.replace("_", "-")
    return Case(f"provider-{fixture.cloud}", name, partial(_play, play, fixture), fixture)


def _play(play: Play, fixture: Fixture, folder: Folder) -> None:
    play(Stack(folder, fixture))
