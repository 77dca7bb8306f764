"""Every story. Each plot is told of the kinds on which providers or stores differ."""

from ... import releases
from ..kinds import GENERIC, GOOGLE, KEYVAULT, KV1, KV2, SECRETSMANAGER, SSM
from ..kubernetes_kinds import (
    BY_MANIFEST,
    IMMUTABLE,
    OTHER_TERRAFORM,
    SECRET,
    SERVER_SIDE,
    TRACELESS,
    UNVERSIONED,
)
from . import aws, azure, google, harmful, kubernetes, ordinary, vault
from .parts import by_json_alone, told

_STORIES = [
    *told(ordinary.literal, KV2, KV1, GOOGLE, SSM, KEYVAULT, SECRET, UNVERSIONED, IMMUTABLE),
    *told(ordinary.variable, KV2, KV1, GOOGLE, SSM, SECRETSMANAGER, SECRET),
    *told(ordinary.keepers, KV2, GENERIC, GOOGLE, SECRETSMANAGER, KEYVAULT, SECRET, IMMUTABLE),
    *told(ordinary.schedule, KV2, KV1, GOOGLE, SECRET),
    *told(ordinary.write_only, KV2, GOOGLE, SSM, KEYVAULT, SECRET, UNVERSIONED),
    *told(ordinary.connection_string, KV2, GENERIC, GOOGLE, SSM, SECRET),
    *told(ordinary.host_in_url, KV2, GOOGLE, SSM, SECRETSMANAGER, KEYVAULT, SECRET),
    *told(ordinary.setting_beside_password, KV2, GENERIC, GOOGLE, SSM, SECRET),
    *told(ordinary.version_in_use, GOOGLE, SSM),
    *told(ordinary.refactor, KV2, KV1, GOOGLE, SECRET),
    *told(ordinary.retire, KV2, GOOGLE, SSM, SECRET),
    *told(ordinary.hand_over, KV2, GOOGLE, SECRET),
    *told(ordinary.imported, KV2, KV1, GOOGLE, SECRET),
    *told(ordinary.rotated_by_design, KV2, GOOGLE, SECRETSMANAGER, KEYVAULT, SECRET, BY_MANIFEST),
    *told(ordinary.catch_up, KV2, GENERIC, GOOGLE, KEYVAULT, SECRET, SERVER_SIDE),
    *by_json_alone(told(ordinary.variable, KV2, GOOGLE, SSM, KEYVAULT, SECRET)),
    *told(harmful.rotated, KV1, SSM, KEYVAULT, SECRET, UNVERSIONED, OTHER_TERRAFORM),
    *told(
        harmful.rotated_refreshed,
        KV1,
        GENERIC,
        SSM,
        KEYVAULT,
        SECRET,
        UNVERSIONED,
        BY_MANIFEST,
        SERVER_SIDE,
    ),
    *told(harmful.rotated_refreshed_variable, KV1, SSM, SECRET),
    *told(harmful.rotated_refreshed_random, GENERIC, KEYVAULT, SECRET, SERVER_SIDE),
    *told(harmful.rotated_and_host, KV2, GENERIC, GOOGLE, SSM, SECRET, BY_MANIFEST),
    *told(harmful.rotated_applied_and_host, KV2, SECRETSMANAGER),
    *told(harmful.rotated_in_url_and_host, KV2, GOOGLE, SECRETSMANAGER, KEYVAULT, SECRET),
    *told(harmful.added_field_and_host, KV2, KV1, GOOGLE, SECRETSMANAGER, SECRET),
    *told(harmful.rotated_and_tag, KV2, SECRET),
    *told(harmful.rotated_applied_and_tag, KV2),
    *told(harmful.allowance_left_in, KV1, GENERIC, SSM, KEYVAULT, SECRET),
    *told(harmful.repointed, SECRETSMANAGER, KEYVAULT),
    *told(harmful.repointed_and_host, GOOGLE),
    *told(harmful.recreated, KV1, SSM, SECRET, IMMUTABLE),
    *told(harmful.recreated_and_host, GOOGLE),
    *told(harmful.recreated_refreshed, GENERIC, SECRET, IMMUTABLE),
    *told(harmful.recreated_refreshed_and_host, GOOGLE),
    *told(harmful.recreated_refreshed_and_tag, KV2),
    *told(harmful.left_the_state, KV2, GOOGLE),
    *told(harmful.generator_lost, KV2, GOOGLE, SECRET),
    *told(harmful.empty_variable, KV2),
    *told(harmful.dropped, KV2, GOOGLE, SECRET, UNVERSIONED),
    *by_json_alone(told(harmful.rotated, KV1, SSM, KEYVAULT, SECRET, SERVER_SIDE)),
    *by_json_alone(told(harmful.rotated_refreshed, SECRET, BY_MANIFEST, SERVER_SIDE)),
    *by_json_alone(told(harmful.rotated_and_host, KV2, GOOGLE, SECRETSMANAGER)),
    *by_json_alone(told(harmful.dropped, KV2)),
    *told(kubernetes.write_only_rotated, SECRET, SERVER_SIDE, TRACELESS),
    *told(kubernetes.no_longer_ignored, SECRET, SERVER_SIDE, TRACELESS),
    *told(kubernetes.made_write_only, SECRET),
    *told(kubernetes.rotated_refreshed, TRACELESS, OTHER_TERRAFORM),
    *vault.STORIES,
    *google.STORIES,
    *aws.STORIES,
    *azure.STORIES,
    *kubernetes.STORIES,
]

if releases.ARE_OLD:
    # Release 3.0 of Vault's provider has only this type, so it takes over the other types' plots.
    _STORIES += [
        story
        for plot in (
            ordinary.literal,
            ordinary.variable,
            ordinary.schedule,
            ordinary.host_in_url,
            ordinary.refactor,
            ordinary.retire,
            ordinary.imported,
            ordinary.rotated_by_design,
            harmful.rotated,
            harmful.rotated_refreshed_variable,
            harmful.rotated_in_url_and_host,
            harmful.added_field_and_host,
            harmful.recreated,
            harmful.left_the_state,
            harmful.generator_lost,
            harmful.empty_variable,
            harmful.dropped,
        )
        for story in told(plot, GENERIC)
    ]
    _STORIES += by_json_alone(told(ordinary.variable, GENERIC) + told(harmful.rotated, GENERIC))

BY_CLOUD = {
    cloud: [story for story in _STORIES if story.cloud == cloud]
    for cloud in ("vault", "gcp", "aws", "azure", "kubernetes")
}
