"""Secret Manager's secrets, and Cloud KMS's keys."""

from ..folder import Folder
from . import loopback
from .holdings import Holdings, Standing, Version

STANDINGS = {
    "ENABLED": Standing.ENABLED,
    "DISABLED": Standing.DISABLED,
    "DESTROY_SCHEDULED": Standing.RECOVERABLE,
}


def read(folder: Folder) -> Holdings:
    cloud = loopback.dump(folder, "gcp")
    holdings: Holdings = {}
    for name, row in (cloud["versions"] | cloud["key_versions"]).items():
        if row["state"] != "DESTROYED":
            standing, value = STANDINGS[row["state"]], cloud["payloads"].get(name)
            version = Version(f"{name} {row['createTime']}", standing, value)
            holdings.setdefault(name.rsplit("/", 2)[0], []).append(version)
    return holdings
