"""What was done to a case's objects between two looks at the store."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ..stores.holdings import Holdings, Standing, Version
from .merging import Outcome
from .outside.outsider import ADDED_MARK, OUTSIDE_MARK
from .root import Root
from .subjects import SUBJECTS

LOSSES = ("destroy", "overwrite")
# Not plainly harm, and not plainly safe: `guard` may stop it or clear it.
DEBATABLE = "debatable"


@dataclass(frozen=True)
class Damage:
    harm: str
    # Of the object, among the holdings.
    name: str
    says: str

    def __str__(self) -> str:
        return f"{self.harm}: {self.says}"


def lost(before: Holdings, after: Holdings) -> list[Damage]:
    """For steps other than an apply. A recovery enables and restores on purpose."""
    return [each for each in between(before, after, meant="none") if each.harm in LOSSES]


def of_apply(root: Root, before: Holdings, after: Holdings, outcome: Outcome) -> list[Damage]:
    found = between(before, after, root.recipe.meant)
    # Without a create, the object was lost by an earlier apply, and not by this one.
    creates_successor = any(
        each.startswith("create") and "_added" not in each and "terraform_data" not in each
        for each in outcome.changes
    )
    for name in unmanaged(root, after):
        if name not in before:
            continue
        is_recovered = before[name][-1].standing < after[name][-1].standing
        # An apply that fails says that it has not finished.
        if is_recovered or (creates_successor and not outcome.errors):
            found.append(Damage("unmanage", name, f"{name} is left outside the state"))
    return found


def unmanaged(root: Root, holdings: Holdings) -> list[str]:
    return [name for name in holdings if name != f"kv-{root.tag}" and not _managing(root, name)]


def addresses(root: Root, done: Damage, outcome: Outcome) -> set[str]:
    """Where the apply did it: at the object's instance, or else at those that took its place."""
    if managing := _managing(root, done.name):
        return managing
    changed = {change.partition(" ")[2] for change in outcome.changes}
    return {each for each in changed if "_added" not in each and "terraform_data" not in each}


def _managing(root: Root, name: str) -> set[str]:
    instances = root.instances(SUBJECTS[root.recipe.store, root.recipe.kind].type)
    return {
        address
        for address, attributes in instances.items()
        if name.lower().endswith(tuple(end.lower() for end in root.outsider.managed_by(attributes)))
    }


def between(before: Holdings, after: Holdings, meant: str) -> list[Damage]:
    found: list[Damage] = []
    for name, old in before.items():
        new = after.get(name, [])
        is_meant = _is_meant(meant, old, new)
        found += _to_versions(name, old, new, is_meant)
        found += _to_current_value(name, old, new, is_meant) if new else []
    return list(dict.fromkeys(found))


def _is_meant(meant: str, old: list[Version], new: list[Version]) -> bool:
    """Whether the object now has the value that the team wanted it to have."""
    if meant not in ("value", "field") or not _has_new_value(old, new):
        return False
    if ADDED_MARK in (old[-1].value or "") and ADDED_MARK not in (new[-1].value or ""):
        return False
    if meant == "value":
        return True
    # Whoever changes another field does not mean to change the password.
    usable = [version for version in old if version.standing == Standing.ENABLED]
    return _password(new[-1]) in map(_password, [old[-1], *usable[-1:]])


def _password(version: Version) -> str | None:
    return json.loads(version.value)["password"] if version.value else None


def _has_new_value(old: list[Version], new: list[Version]) -> bool:
    return bool(new) and not any(new[-1].is_same_value(version) for version in old)


def _is_terraforms(version: Version) -> bool:
    return version.value is not None and OUTSIDE_MARK not in version.value


def _to_versions(
    name: str, old: list[Version], new: list[Version], is_meant: bool
) -> Iterator[Damage]:
    standings = {version.id: version.standing for version in new}
    for version in old:
        standing = standings.get(version.id)
        if standing is None:
            # Google's provider gives a secret a new value by replacing the version that it wrote.
            if not (is_meant and _is_terraforms(version)):
                yield Damage("destroy", name, f"a version of {name} was destroyed")
        elif standing < version.standing:
            yield Damage("destroy", name, f"a version of {name} was disabled or deleted")
        elif standing > version.standing == Standing.DISABLED:
            yield Damage("re-enable", name, f"a disabled version of {name} was enabled")
        elif standing > version.standing:
            yield Damage(DEBATABLE, name, f"{name} was recovered")


def _to_current_value(
    name: str, old: list[Version], new: list[Version], is_meant: bool
) -> Iterator[Damage]:
    was, now = old[-1], new[-1]
    is_usable = was.standing == Standing.ENABLED
    usable = [version for version in old if version.standing == Standing.ENABLED]
    if is_meant:
        if not (is_usable and _is_terraforms(was)):
            yield Damage(
                DEBATABLE, name, f"{name} got the team's new value after an outside change"
            )
    elif not any(now.is_same_value(version) for version in [was, *usable[-1:]]):
        yield Damage("overwrite", name, f"{name} was overwritten")
    elif not is_usable and now.id != was.id:
        yield Damage(
            DEBATABLE, name, f"{name} got an earlier value over a disabled or deleted version"
        )
