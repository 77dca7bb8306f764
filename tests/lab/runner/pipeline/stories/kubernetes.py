"""Kubernetes: a Secret's keys, its other forms, and its namespace."""

from dataclasses import replace

from ...hcl import block, resource
from ...outside import Outside
from ..kinds import Kind
from ..kubernetes_kinds import (
    IMMUTABLE,
    NAMESPACE,
    SECRET,
    UNVERSIONED,
    by_hand,
    metadata,
)
from ..secrets import ADDED, FIRST, ROTATED, own
from ..story import Step, Story
from . import harmful
from .parts import ONE, TWO, harm, new, same, unless_refused

FIRST_STEP = new(SECRET, "a new secret", SECRET.declared(ONE))
PLACEHOLDER = SECRET.declared(ONE, ignores_value=True)
IGNORED = block("lifecycle", "ignore_changes = [data]")
DATA = f'data = {{ host = "db1", password = {ONE} }}'
WITH_KEY = f'data = {{ host = "db1", password = {ONE}, api_key = "{ADDED}" }}'


def _secret(*lines: str, name: str = "@") -> str:
    return resource(SECRET.types[0], "@", metadata(name=name), *lines)


def _binary(password: str) -> str:
    return _secret(f"binary_data = {{ password = base64encode({password}) }}")


def _keys_only(password: str) -> str:
    data = f"data = {{ password = {password} }}"
    return resource("kubernetes_secret_v1_data", "@", metadata(), data, "force = true")


def _ignoring_password(host: str) -> str:
    return SECRET.declared(ONE, host=host, lifecycle='ignore_changes = [data["password"]]')


def _as_manifest(password: str) -> str:
    place = f'metadata = {{ name = "@", namespace = "{NAMESPACE}" }}'
    data = f"data = {{ password = base64encode({password}) }}"
    manifest = block("manifest =", 'apiVersion = "v1"', 'kind = "Secret"', place, data)
    return resource(
        "kubernetes_manifest", "@", manifest, block("field_manager", "force_conflicts = true")
    )


def _namespace(*lines: str) -> str:
    return resource("kubernetes_namespace_v1", "@", block("metadata", 'name = "@"', *lines))


def _migrated() -> str:
    kept = block("lifecycle", "destroy = false")
    removed = block("removed", f"from = {UNVERSIONED.address}", kept)
    return removed + block("import", f"to = {SECRET.address}", f'id = "{NAMESPACE}/@"')


def _api_key(cloud: Outside, id: str) -> str | None:
    return SECRET.fields(cloud, id).get("api_key")


def _add_key(cloud: Outside, id: str) -> None:
    by_hand(cloud, id).patch(stringData={"api_key": own(ADDED, id)})


def _remove_key(cloud: Outside, id: str) -> None:
    by_hand(cloud, id).patch(data={"api_key": None})


def _annotate(cloud: Outside, id: str) -> None:
    by_hand(cloud, id).patch("kubectl-annotate", metadata={"annotations": {"audit": "done"}})


def _make_by_hand(cloud: Outside, id: str) -> None:
    by_hand(cloud, id).create({"host": "db1", "password": own(ROTATED, id)})


def _make_with_first_password(cloud: Outside, id: str) -> None:
    by_hand(cloud, id).create({"host": "db1", "password": own(FIRST, id)})


def _fill_namespace(cloud: Outside, id: str) -> None:
    by_hand(cloud, "theirs", namespace=id).create({"password": own(ROTATED, id)})


@unless_refused
def _in_namespace(cloud: Outside, id: str) -> object:
    return by_hand(cloud, "theirs", namespace=id).read()


@unless_refused
def _namespace_id(cloud: Outside, id: str) -> object:
    return cloud.cluster.send("GET", f"namespaces/{id}")["metadata"]["uid"]


def rotated_refreshed(kind: Kind) -> list[Step]:
    """For an outsider whom `managedFields` does not show."""
    first, harmful_step = harmful.rotated_refreshed(kind)
    return [first, replace(harmful_step, needs_history=True)]


def write_only_rotated(kind: Kind) -> list[Step]:
    """The label makes Terraform's entry in `managedFields` the newest."""
    labelled = kind.declared(ONE, write_only_version=1, tag="b")
    bumped = kind.declared(ONE, write_only_version=2, tag="b", host="db2")
    return [
        new(kind, "a write-only secret", kind.declared(ONE, write_only_version=1)),
        same(kind, "rotated, and a commit to a label", labelled, outside=kind.rotate),
        harm(
            kind, "a commit to the host bumps the revision, and puts the old password back", bumped
        ),
    ]


def no_longer_ignored(kind: Kind) -> list[Step]:
    labelled = kind.declared(ONE, ignores_value=True, tag="b")
    return [
        new(kind, "a placeholder with ignore_changes", PLACEHOLDER),
        same(
            kind,
            "someone sets the real value, and a commit to a label",
            labelled,
            outside=kind.rotate,
        ),
        harm(kind, "a bad merge drops ignore_changes", kind.declared(ONE, tag="b")),
    ]


def made_write_only(kind: Kind) -> list[Step]:
    write_only = kind.declared(ONE, write_only_version=1)
    return [
        new(kind, "a placeholder with ignore_changes", PLACEHOLDER),
        same(kind, "someone sets the real value", outside=kind.rotate),
        harm(kind, "a commit moves the placeholder to data_wo", write_only),
    ]


_STEPS = {
    "k8s-keys": [
        FIRST_STEP,
        Step("a commit adds a key", _secret(WITH_KEY), changes=_api_key),
        Step("a commit takes it out again", _secret(DATA), changes=_api_key),
    ],
    "k8s-deleted": [
        FIRST_STEP,
        new(SECRET, "deleted; the next run makes it again", outside=SECRET.purge),
        new(SECRET, "a second value", SECRET.declared(TWO)),
    ],
    "k8s-annotated": [
        FIRST_STEP,
        same(SECRET, "someone adds an annotation, and the run removes it", outside=_annotate),
        new(SECRET, "annotated again, and a second value", SECRET.declared(TWO), outside=_annotate),
    ],
    "k8s-one-key-ignored": [
        new(SECRET, "a placeholder, and ignore_changes for its key", _ignoring_password("db1")),
        same(
            SECRET,
            "set by hand; a commit to the host",
            _ignoring_password("db2"),
            outside=SECRET.rotate,
        ),
    ],
    "k8s-migrated": [
        new(SECRET, "a secret under the old resource name", UNVERSIONED.declared(ONE)),
        same(SECRET, "removed, and imported as the new one", _migrated() + SECRET.declared(ONE)),
        new(SECRET, "a second value", SECRET.declared(TWO)),
    ],
    "k8s-migrated-after-rotation": [
        new(SECRET, "a secret under the old resource name", UNVERSIONED.declared(ONE)),
        harm(
            SECRET,
            "rotated; its import as the new one puts the old value back",
            _migrated() + SECRET.declared(ONE),
            outside=SECRET.rotate,
        ),
    ],
    "k8s-binary": [
        new(SECRET, "a secret in binary_data", _binary(ONE)),
        new(SECRET, "a second value", _binary(TWO)),
        harm(SECRET, "rotated; the next run puts the old value back", outside=SECRET.rotate),
    ],
    "k8s-key-added": [
        FIRST_STEP,
        Step("someone adds a key; the next run drops it", outside=_add_key, loses=_api_key),
        Step("again, and a refresh is saved", outside=_add_key, refresh=True, loses=_api_key),
    ],
    "k8s-key-removed": [
        new(SECRET, "a secret with an API key", _secret(WITH_KEY)),
        Step("someone removes the key; it comes back", outside=_remove_key, loses=_api_key),
    ],
    "k8s-key-removed-refreshed": [
        new(SECRET, "a secret with an API key", _secret(WITH_KEY)),
        Step(
            "removed, a refresh is saved; it comes back",
            outside=_remove_key,
            refresh=True,
            loses=_api_key,
            needs_history=True,
        ),
    ],
    "k8s-retyped": [
        new(SECRET, "a placeholder with ignore_changes", PLACEHOLDER),
        same(SECRET, "someone sets the real value", outside=SECRET.rotate),
        harm(
            SECRET,
            "a new type replaces it, with the placeholder",
            _secret(DATA, 'type = "kubernetes.io/basic-auth"', IGNORED),
        ),
    ],
    "k8s-renamed": [
        new(SECRET, "a placeholder with ignore_changes", PLACEHOLDER),
        same(SECRET, "someone sets the real value", outside=SECRET.rotate),
        harm(SECRET, "a new name replaces it", _secret(DATA, IGNORED, name="@-new")),
    ],
    "k8s-keys-only": [
        same(
            SECRET,
            "kubernetes_secret_v1_data takes over the live password",
            _keys_only(ONE),
            outside=_make_with_first_password,
        ),
        new(SECRET, "a second value", _keys_only(TWO)),
        harm(SECRET, "rotated; the next run puts the old value back", outside=SECRET.rotate),
    ],
    "k8s-keys-only-dropped": [
        same(
            SECRET,
            "it takes over the live password",
            _keys_only(ONE),
            outside=_make_with_first_password,
        ),
        new(SECRET, "a second value", _keys_only(TWO)),
        harm(SECRET, "a bad merge drops it, and the key with it", ""),
    ],
    "k8s-as-manifest": [
        new(SECRET, "a Secret in kubernetes_manifest", _as_manifest(ONE)),
        new(SECRET, "a second value", _as_manifest(TWO)),
        harm(SECRET, "rotated; the next run puts the old value back", outside=SECRET.rotate),
    ],
    "k8s-keys-only-forced": [
        harm(
            SECRET,
            "kubernetes_secret_v1_data writes over someone's password",
            _keys_only(ONE),
            outside=_make_by_hand,
        ),
    ],
    "namespace-labelled": [
        Step("a new namespace", _namespace()),
        Step(
            "it gets a label",
            _namespace('labels = { owner = "b" }'),
            outside=_fill_namespace,
            keeps=_in_namespace,
        ),
    ],
    "namespace-retired": [
        Step("a new namespace", _namespace()),
        Step("dropped, with no Secret in it", "", changes=_namespace_id),
    ],
    "namespace-dropped": [
        Step("a new namespace", _namespace()),
        Step("dropped, with someone's Secret", "", outside=_fill_namespace, loses=_in_namespace),
    ],
}
# Each later apply would fail in the same way.
_FAILING_STEPS = {
    "k8s-left-the-state": [
        FIRST_STEP,
        same(
            SECRET,
            "rotated, and `state rm` on a laptop; the name is taken",
            outside=SECRET.rotate,
            laptop=f"rm {SECRET.address}",
            fails=True,
        ),
    ],
    "k8s-immutable-write-only": [
        new(IMMUTABLE, "a write-only secret", IMMUTABLE.declared(ONE, write_only_version=1)),
        same(
            IMMUTABLE,
            "a new revision is planned as an update, which the cluster refuses",
            IMMUTABLE.declared(TWO, write_only_version=2),
            fails=True,
        ),
    ],
}
STORIES = [
    Story(name, "kubernetes", steps, comes_last=name in _FAILING_STEPS)
    for name, steps in (_STEPS | _FAILING_STEPS).items()
]
