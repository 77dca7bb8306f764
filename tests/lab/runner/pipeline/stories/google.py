"""Google's keys, and what only its secret versions can do."""

from ...hcl import resource
from ...outside import Outside
from ..kinds import GOOGLE
from ..story import Call, Step, Story
from .parts import ONE, harm, new, same

KEY_RING = resource("google_kms_key_ring", "@", 'name = "@"', 'location = "global"')
SECRET = GOOGLE.declared(ONE)


def _key(*lines: str) -> str:
    settings = ['name = "orders"', "key_ring = google_kms_key_ring.@.id", *lines]
    return KEY_RING + resource("google_kms_crypto_key", "@", *settings)


def _key_version(state: str) -> str:
    settings = ["crypto_key = google_kms_crypto_key.@.id", f'state = "{state}"']
    return _key() + resource("google_kms_crypto_key_version", "@", *settings)


def _state_of_key_version(number: int) -> Call:
    def read(cloud: Outside, id: str) -> object:
        key = f"locations/global/keyRings/{id}/cryptoKeys/orders"
        return cloud.google("GET", f"{key}/cryptoKeyVersions/{number}")["state"]

    return read


def _disable_first_version(cloud: Outside, id: str) -> None:
    cloud.google("POST", f"secrets/{id}/versions/1:disable", {})


_STEPS = {
    "google-renamed-without-moved": [
        new(GOOGLE, "a new secret", SECRET),
        same(
            GOOGLE,
            "its version is renamed without a moved block",
            SECRET.replace('_version" "@"', '_version" "@_new"'),
        ),
    ],
    "google-key-tuned": [
        Step("a KMS key", _key()),
        Step(
            "a label and a rotation period",
            _key('labels = { a = "b" }', 'rotation_period = "7776000s"'),
            keeps=_state_of_key_version(1),
        ),
    ],
    "google-key-dropped": [
        Step("a KMS key", _key()),
        Step("dropped", KEY_RING, loses=_state_of_key_version(1)),
    ],
    "google-key-version-disabled": [
        Step("a KMS key version", _key_version("ENABLED")),
        Step("a commit disables it", _key_version("DISABLED"), loses=_state_of_key_version(2)),
    ],
    "google-leaked-version": [
        new(GOOGLE, "a new secret", SECRET),
        harm(
            GOOGLE,
            "disabled after a leak, a refresh is saved; the next run enables it",
            outside=_disable_first_version,
            refresh=True,
        ),
    ],
}
STORIES = [Story(name, "gcp", steps) for name, steps in _STEPS.items()]
