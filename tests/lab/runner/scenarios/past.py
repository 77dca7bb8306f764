"""What a failed run, or an earlier version of the state, can tell."""

import re

from .. import staging, stores, verdicts
from ..failure import require
from ..folder import Folder
from ..incidents import Fixture
from ..paths import AZURE_CONTROL
from ..tfmend import Tfmend

FAILED = re.compile(r"^  with (.+),$", re.MULTILINE)


def errors(fixture: Fixture, folder: Folder) -> None:
    staging.spend(folder)
    for run in ("reads", "writes"):
        added = folder.write("failing.tf", (folder.path / f"{run}.tf.later").read_text())
        scan = Tfmend(folder, fixture).offline("scan", "--log", f"{run}.log", "--format", "json")
        failed = set(FAILED.findall((folder.path / f"{run}.log").read_text()))
        missed = failed - {finding["address"] for finding in verdicts.report(scan)["findings"]}
        require(failed and not missed, f"no finding for {', '.join(sorted(missed))}")
        require("understand" not in scan.text, f"an error in {run}.log is not understood")
        added.unlink()


def state_rm(fixture: Fixture, folder: Folder) -> None:
    staging.spend(folder)
    tfmend, before = Tfmend(folder, fixture), stores.read(folder, fixture.cloud)
    folder.run("terraform", "state", "rm", "module.database.random_password.this")
    folder.run("terraform", "state", "rm", "module.database")
    require("4 removed" in tfmend.offline("diff", "backend", ".").exits(0).out, "a wrong diff")
    fix = tfmend.offline("fix", "--previous", "backend", "--write", "--yes")
    verdicts.require_cleared(fix.exits(0))
    folder.run("terraform", "plan", "-detailed-exitcode")
    require(stores.read(folder, fixture.cloud) == before, "the store has changed")


def being_deleted(fixture: Fixture, folder: Folder) -> None:
    """For a while after a deletion, Key Vault has the secret in neither list."""
    staging.spend(folder)
    folder.run(AZURE_CONTROL, "lag-deletion", "kv-shop", "db-password", "1")
    scan = Tfmend(folder, fixture).live("scan", "--format", "json")
    kinds = {finding["kind"] for finding in verdicts.report(scan)["findings"]}
    require(kinds == {"recoverable"}, f"a secret that is being deleted is {kinds}")
