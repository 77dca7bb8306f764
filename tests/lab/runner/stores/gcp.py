"""Secret Manager's secrets, and Cloud KMS's keys."""

import base64

from ..folder import Folder
from . import loopback
from .holdings import Holdings, Standing, Version, Wanted

STANDINGS = {
    "ENABLED": Standing.ENABLED,
    "DISABLED": Standing.DISABLED,
    "DESTROY_SCHEDULED": Standing.RECOVERABLE,
}


def read(folder: Folder, _: Wanted) -> Holdings:
    cloud = loopback.dump(folder, "gcp")
    holdings: Holdings = {}
    for name, row in (cloud["versions"] | cloud["key_versions"]).items():
        if row["state"] != "DESTROYED":
            standing, payload = STANDINGS[row["state"]], cloud["payloads"].get(name)
            value = payload and base64.b64decode(payload).decode("latin-1")
            version = Version(f"{name} {row['createTime']}", standing, value)
            holdings.setdefault(name.rsplit("/", 2)[0], []).append(version)
    return holdings
