"""Three stacks whose variables come from files: what a team does after a leak, or in a review."""

import json

from .. import guard, staging, stores, verdicts
from ..failure import require
from ..folder import Folder, Result
from ..incidents import Fixture, Guarded
from ..paths import AZURE_CONTROL, PLUGINS
from ..tfmend import Tfmend

VAULT, SUCCESSOR = "kv-plat-prod", "kv-plat-prod2"
OTHERS = ("orders", "billing")
SETTINGS, VALUES = "prod.tfvars", "prod.secrets.tfvars"
SECRETS = {
    f"{team}-{name}": f'module.secrets["{team}"].azurerm_key_vault_secret.this["{name}"]'
    for team, name in (("shop", "db-password"), ("shop", "api-token"), ("shared", "jwt-key"))
}
DATABASE = SECRETS["shop-db-password"]
REPOINT = ("--repoint", "module.secrets", "--write", "--yes")


class Estate:
    def __init__(self, folder: Folder, fixture: Fixture) -> None:
        staging.spend(folder)
        self.folder = folder
        self.tfmend = Tfmend(folder, fixture)
        self.variables = [f"--var-file={folder.path / name}" for name in (SETTINGS, VALUES)]

    def apply(self, stack: str) -> Result:
        files = [flag.removeprefix("-") for flag in self.variables]
        command = ("terraform", f"-chdir={stack}", "apply", "-auto-approve", "-no-color")
        return self.folder.attempt(*command, *files)

    def apply_others(self) -> None:
        for stack in OTHERS:
            plugins = f"-plugin-dir={PLUGINS['terraform']}"
            self.folder.run("terraform", f"-chdir={stack}", "init", plugins)
            self.apply(stack).exits(0)

    def control(self, *words: str) -> None:
        self.folder.run(AZURE_CONTROL, *words)

    def write_secrets(self, vault: str, generation: str) -> None:
        for name in SECRETS:
            self.control("rotate", vault, name, f"s3cr3t-{name}-{generation}")

    def name_successor(self) -> None:
        self.folder.replace(SETTINGS, f'"{VAULT}"', f'"{SUCCESSOR}"')

    def guard(self, wanted: Guarded, *arguments: str) -> verdicts.Report:
        return guard.check(self.tfmend, wanted, "platform", *arguments, *self.variables)

    def scan(self) -> verdicts.Report:
        scan = self.tfmend.live("scan", "platform", "--format", "json", *self.variables)
        return verdicts.unplanned_report(scan)

    def fix(self, *arguments: str) -> Result:
        return self.tfmend.live("fix", "platform", *self.variables, *arguments)


def forced_repoint(estate: Estate) -> None:
    """The configuration still holds the leaked values, so a repoint removes no danger."""
    rollback = guard.harmful("overwrite", *SECRETS.values())
    estate.write_secrets(VAULT, "v2")
    estate.guard(rollback)
    before = staging.contents(estate.folder)
    verdicts.require_not_cleared(estate.fix(*REPOINT).exits(0))
    require(staging.contents(estate.folder) != before, "the forced repoint wrote nothing")
    estate.scan()
    estate.guard(rollback)


def new_values(estate: Estate) -> None:
    """The team puts the rotated values in the configuration, and at first forgets one."""
    folder = estate.folder
    estate.write_secrets(VAULT, "v2")
    rotated = stores.read(folder, "azure")
    folder.replace(VALUES, "token-v1", "token-v2")
    folder.replace(VALUES, "key-v1", "key-v2")
    one = guard.harmful("overwrite", DATABASE)
    found = guard.harms(estate.guard(one))
    require(found == one.harms, f"values that the vault has already count as harm: {found}")

    folder.replace(VALUES, "password-v1", "password-v2")
    estate.guard(Guarded(0))
    verdicts.require_cleared(estate.fix(*REPOINT).exits(0))
    estate.apply("platform").exits(0)
    require(stores.read(folder, "azure") == rotated, "the apply changed the vault")
    require(not estate.scan()["findings"], "a finding is left after the apply")


def dropped_contents(estate: Estate) -> None:
    """A pipeline applied while the vault was deleted. That recovered it, without its contents."""
    estate.control("delete-vault", VAULT)
    failed = estate.apply("platform").exits(1)
    require("already exists" in failed.text, "the pipeline's apply failed for another reason")
    dropped = {row["address"] for row in estate.scan()["findings"] if row["kind"] == "dropped"}
    missed = {*SECRETS.values(), "azurerm_key_vault_certificate.web"} - dropped
    require(not missed, f"the scan does not call {', '.join(sorted(missed))} dropped")
    estate.guard(Guarded(3))


def tainted_vault(estate: Estate) -> None:
    estate.folder.run("terraform", "-chdir=platform", "taint", "azurerm_key_vault.main")
    estate.scan()
    estate.guard(guard.harmful("destroy", "azurerm_key_vault.main", *SECRETS.values()))


def successor(estate: Estate) -> None:
    """Forgetting a purged vault is not enough: the configuration names one that exists already."""
    estate.control("purge-vault", VAULT)
    estate.control("create-vault", SUCCESSOR, "rg-platform")
    estate.write_secrets(SUCCESSOR, "v1")
    estate.name_successor()
    gone = ("azurerm_key_vault.main", "azurerm_key_vault_certificate.web", "module.secrets")
    forget = [word for address in gone for word in ("--forget", address)]
    verdicts.require_not_cleared(estate.fix(*forget, "--write", "--yes").exits(0))
    estate.guard(Guarded(3))


def removed_secret(estate: Estate) -> None:
    """A change to the platform removes a secret that orders uses, and billing does not."""
    estate.apply_others()
    estate.guard(Guarded(0), *OTHERS)

    estate.folder.replace(SETTINGS, '"db-password", ', "")
    report = estate.guard(guard.harmful("destroy", DATABASE), *OTHERS)
    # The report lists every source anyway, so only the harm itself counts.
    said = json.dumps([row for row in report["apply"]["harms"] if row["address"] == DATABASE])
    require("orders" in said, f"the harm does not name the orders stack: {said}")
    require("billing" not in said, f"the harm names the billing stack: {said}")
    estate.guard(Guarded(0), "--allow", DATABASE)
