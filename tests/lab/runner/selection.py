"""Which cases a run takes."""

from fnmatch import fnmatchcase

from . import incidents, repairs, scenarios
from .case import Case
from .draws import cases as draws
from .failure import Failure
from .pipeline import cases as pipeline

# Every cloud, harm and kind of repair, with few AWS cases: its provider takes seconds to start.
CI = (
    "action.several-stacks",
    "aws-kms-pending-deletion",
    "aws-random-password-dropped",
    "aws-recreated.write",
    "azure-empty-vault-id.write",
    "azure-forbidden",
    "azure-healthy",
    "azure-key-rotated-with-expiry",
    "azure-list-lag-dropped.script",
    "azure-module-not-installed",
    "azure-recreated-other-capitals",
    "azure-rotated-value-in-config.script",
    "azure-stale-consumer",
    "azure-vault-purged.write",
    "azure-vault-soft-deleted",
    "gcp-for-each.script",
    "gcp-key-ring-dropped",
    "gcp-leaked-version-enforced",
    "gcp-old-version-dropped.write",
    "gcp-recreated-new-write-only-value",
    "gcp-version-destroyed.script",
    "kubernetes-dropped.write",
    "kubernetes-healthy",
    "kubernetes-rotated.script",
    "kubernetes-rotated-by-manifest",
    "kubernetes-secret-deleted.write",
    "vault-*",
    "estate.forced-repoint",
    "estate.leaked",
    "estate.refilled-sh",
    "estate.removed-secret",
    "failing-import.terraform-http",
    "import-blocks.tofu-local",
    "old-group",
    "pipeline",
    "pipeline-no-history",
    "provider-aws.lambda-variable",
    "provider-azure.destroy-while-unlisted",
    "provider-azure.lagging-consumer",
    "provider-gcp.version-alias",
    "provider-vault",
    "recipe.gitlab",
    "rehearsal.tofu-http",
    "saved-plan-azure.terraform-local",
    "saved-plan-vault.tofu-local",
    "state-rm",
    "terminal",
)
# These have no incident, but start slow servers or wait.
NOT_IN_CI = (
    "action.matrix",
    "action.size-limit",
    "by-hand.kubernetes",
    "real-backend.consul",
    "real-backend.kubernetes",
    "real-backend.s3-customer-key",
)


def select(patterns: list[str], mode: str | None, ci: bool) -> list[Case]:
    """A pattern that matches nothing is an error, since it would pass silently."""
    cases = [case for incident in incidents.every() for case in repairs.cases(incident, mode)]
    if mode is None:
        cases = draws.cases() + pipeline.cases() + cases + scenarios.cases()
    elif mode == "draw":
        cases = draws.cases()
    elif mode == "pipeline":
        cases = pipeline.cases()
    elif mode == "scenario":
        cases = scenarios.cases()
    if ci:
        cases = [case for case in cases if _in_ci(case)]
    for pattern in patterns:
        if not any(_matches(case, pattern) for case in cases):
            raise Failure(f"no case matches {pattern}; --list names them")
    return [case for case in cases if any(_matches(case, p) for p in patterns or ["*"])]


def _in_ci(case: Case) -> bool:
    """A case without an incident is a short draw, or starts no cloud and takes a few seconds."""
    if case.name in NOT_IN_CI:
        return False
    return case.fixture is None or any(_matches(case, pattern) for pattern in CI)


def _matches(case: Case, pattern: str) -> bool:
    return any(fnmatchcase(name, pattern) for name in (case.subject, case.name, case.folder_name))
