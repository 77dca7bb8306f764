"""What a cloud's stores hold, read behind Terraform's back, and what was lost between two looks."""

from collections.abc import Callable, Collection

from ..folder import Folder
from . import aws, azure, gcp, kubernetes, vault
from .holdings import Holdings, Standing, Wanted

READERS: dict[str, Callable[[Folder, Wanted], Holdings]] = {
    "aws": aws.read,
    "azure": azure.read,
    "gcp": gcp.read,
    "kubernetes": kubernetes.read,
    "vault": vault.read,
}


def read(folder: Folder, cloud: str, wanted: Wanted = lambda _: True) -> Holdings:
    found = READERS[cloud](folder, wanted)
    return {name: versions for name, versions in found.items() if versions and wanted(name)}


def losses(before: Holdings, after: Holdings, on_purpose: Collection[str] = ()) -> list[str]:
    found = []
    for name, old in before.items():
        new = after.get(name, [])
        standings = {version.id: version.standing for version in new}
        if any(version.id not in standings for version in old):
            found.append(f"a version of {name} was destroyed")
        elif any(standings[version.id] < version.standing for version in old):
            found.append(f"a version of {name} was disabled or deleted")
        elif name not in on_purpose and not old[-1].is_same_value(new[-1]):
            found.append(f"{name} was overwritten")
    return found


def enabled_again(before: Holdings, after: Holdings) -> list[str]:
    def having(holdings: Holdings, standing: Standing) -> set[tuple[str, str]]:
        return {(name, v.id) for name in holdings for v in holdings[name] if v.standing == standing}

    changed = having(before, Standing.DISABLED) & having(after, Standing.ENABLED)
    return sorted({name for name, _ in changed})
