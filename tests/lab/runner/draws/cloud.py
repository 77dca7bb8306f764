"""An empty cloud for a batch of cases, and what its stores hold of each."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from .. import relay, staging, stores
from ..folder import Folder
from ..paths import LAB
from ..stores.holdings import Holdings
from ..stores.kubernetes import Cluster
from ..stores.vault import port_in
from . import providers
from .subjects import TYPES

TAG = re.compile(r"c\d{3}[ru]")
# Above the two minutes for which the AWS provider retries a create, and the lab's waits in Azure.
TERRAFORM_SECONDS = 420
SECOND_PLACES = {
    "aws": f"echo export LAB_SECOND_REGION={providers.REGIONS['second']} >> .lab/env",
    # Its pid lies beside the first one's, so that `incident down` ends both.
    "vault": 'mkdir .lab/second && "$LAB/clouds/vault/start" "$PWD/.lab/second" > /dev/null\n'
    "mv .lab/second/vault.pid .lab/vault-second.pid",
    "kubernetes": "bash -c '. \"$LAB/clouds/kubernetes/steps.sh\" && start_second_cluster'",
}


def owner(text: str) -> str:
    """The tag of the case that an address or an object's name belongs to."""
    found = TAG.search(text)
    return found.group() if found else ""


class Cloud:
    def __init__(self, store: str, folder: Folder) -> None:
        self.store, self.folder = store, folder
        # By version, because a deleted one cannot be read.
        self.values_seen: dict[str, str] = {}
        # The cases' own backends and gates, which stop with the cloud.
        self.servers = ExitStack()

    def providers(self, has_second: bool) -> str:
        second = self.folder.private / "second"
        if self.store == "kubernetes":
            return providers.declared(self.store, has_second, str(Cluster(second).kubeconfig))
        log = second / "vault.log"
        address = f"http://127.0.0.1:{port_in(log)}" if log.exists() else ""
        return providers.declared(self.store, has_second, address)

    def read(self, tags: list[str]) -> dict[str, Holdings]:
        found: dict[str, Holdings] = {tag: {} for tag in tags}
        holdings = stores.read(self.folder, self.store, lambda name: owner(name) in found)
        for name, versions in holdings.items():
            self.values_seen |= {each.id: each.value for each in versions if each.value}
            found[owner(name)][name] = [
                replace(each, value=each.value or self.values_seen.get(each.id))
                for each in versions
            ]
        return found


@contextmanager
def started(store: str, work: Path, relays_providers: bool) -> Iterator[Cloud]:
    blank = Folder(work / "blank")
    blank.write("expected.json", json.dumps({"cloud": store}))
    blank.write("config/providers.tf", providers.declared(store, False, ""))
    blank.write("stage", f"#!/bin/sh -e\n{SECOND_PLACES.get(store, '')}\n").chmod(0o755)
    folder = Folder(work / "merged", TERRAFORM_SECONDS + 90)
    folder.create()
    with ExitStack() as stack:
        stack.callback(staging.stop, folder)
        folder.run(LAB / "incident", "up", blank.path, folder.path)
        staging.load_environment(folder)
        cloud = Cloud(store, folder)
        stack.enter_context(cloud.servers)
        folder.write("providers.tf", cloud.providers(has_second=True))
        if relays_providers:
            stack.enter_context(relay.attached(folder, [providers.NAMES[store], "random"], TYPES))
        yield cloud
