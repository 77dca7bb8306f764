"""The lab's real cluster, which keeps a state in a Secret and its lock in a Lease."""

import contextlib
from collections.abc import Iterator

from ..folder import Folder
from ..paths import LAB
from ..stores.kubernetes import Cluster


@contextlib.contextmanager
def backend(folder: Folder) -> Iterator[str]:
    """The servers stop with the case, as an incident's do."""
    folder.run(LAB / "clouds" / "kubernetes" / "start", folder.private)
    kubeconfig = Cluster(folder.private).kubeconfig
    yield f'backend "kubernetes" {{\nsecret_suffix = "app"\nconfig_path = "{kubeconfig}"\n}}'
