"""The commands of each recipe in `docs/examples`, run as its service runs them."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import yaml

from .. import incidents, staging
from ..backends.serving import serve
from ..case import Case
from ..failure import require
from ..folder import Folder, Result
from ..paths import LAB, PLUGINS, PROJECT
from ..services import github, release
from ..services.actions import Job

EXAMPLES = PROJECT / "docs" / "examples"
COMMIT = "c3" * 20
SECRET = """resource "vault_generic_secret" "db" {
  path      = "secret/db"
  data_json = jsonencode({ password = "s3cr3t-db-7f1c" })
}
"""
OTHER = 'resource "terraform_data" "other" {}\n'


@dataclass(frozen=True)
class Checkout:
    folder: Folder
    # The URL of the release's files.
    server: str

    def shell(self, lines: list[str], env: dict[str, str], program: str = "dash") -> Result:
        addresses = {"TFMEND_INSTALLER": f"{self.server}/install", "TFMEND_RELEASE": self.server}
        result = self.folder.attempt(program, "-c", "\n".join(lines), env=addresses | env)
        require("s3cr3t" not in result.text, "the job's log shows a secret")
        return result

    def gitlab_job(self, job: dict[str, Any], env: dict[str, str]) -> Result:
        image = job["image"]
        has_shell = image == "alpine:3" or image["entrypoint"] == [""]
        require(has_shell, "the image's entrypoint would get the script")
        return self.shell(["set -e", *job.get("before_script", []), *job["script"]], env)

    def has(self, address: str) -> bool:
        return address in self.folder.run("terraform", "state", "list").out.split()

    def install(self) -> None:
        installer = PROJECT / "release" / "install"
        self.folder.run("sh", installer, self.server, self.folder.private / "bin")


def cases() -> list[Case]:
    vault = incidents.fixture(LAB / "empty" / "vault")
    in_vault = (github_push, github_pull_request, gitlab, atlantis, plan_json, nightly_scan)
    plays = [(play, vault) for play in in_vault]
    plays.append((azure_pipelines, incidents.load("azure-rotated-value-in-config")))
    return [
        Case("recipe", play.__name__.replace("_", "-"), partial(_play, play), fixture)
        for play, fixture in plays
    ]


def _play(play: Callable[[Checkout], None], folder: Folder) -> None:
    staging.spend(folder)
    folder.env["TF_CLI_ARGS_init"] = f"-plugin-dir={PLUGINS['terraform']}"
    with release.published(folder) as server:
        play(Checkout(folder, server))


def _recipe(name: str) -> Any:
    return yaml.safe_load((EXAMPLES / name).read_text())


def _allowances_in(stopped: Result) -> str:
    entries = re.findall(r"--allow\s+(\S+@\w+)", stopped.out)
    require(entries, "guard prints no entry for .tfmend-allow")
    return "".join(f"{entry}\n" for entry in entries)


def _applies_only_what_is_safe(checkout: Checkout, passes: Callable[[], bool]) -> None:
    checkout.folder.write("main.tf", SECRET)
    require(passes() and checkout.has("vault_generic_secret.db"), "a new secret was not applied")
    checkout.folder.write("main.tf", OTHER)
    require(not passes(), "the deletion of a secret passes")
    require(checkout.has("vault_generic_secret.db"), "the deletion of a secret was applied")


def github_push(checkout: Checkout) -> None:
    steps = _recipe("github.yml")["jobs"]["apply"]["steps"]
    job = partial(Job, checkout.folder, checkout.server, checkout.server, COMMIT, "push")
    _applies_only_what_is_safe(checkout, lambda: job().run(steps))


def github_pull_request(checkout: Checkout) -> None:
    plan = _recipe("github-pull-request.yml")["jobs"]["plan"]
    pull_request, stacks = github.PullRequest(COMMIT), plan["strategy"]["matrix"]["stack"]
    checkout.folder.write(f"{stacks[0]}/main.tf", SECRET)
    checkout.folder.write(f"{stacks[1]}/main.tf", "not Terraform")
    with serve(pull_request.answer) as api:
        job = partial(Job, checkout.folder, api, checkout.server, COMMIT)
        jobs = [job(index=index, matrix={"stack": stack}) for index, stack in enumerate(stacks)]
        passed = [job.run(plan["steps"]) for job in jobs]
    require(passed == [True, False], f"the jobs' results are {passed}")
    [comment] = pull_request.comments.values()
    for stack, verdict in zip(stacks, ("safe to apply", "**could not run**"), strict=True):
        require(f"<code>{stack}</code> | {verdict}" in comment.body, f"no `{verdict}` for {stack}")


def gitlab(checkout: Checkout) -> None:
    job = _recipe("gitlab.yml")["apply"]
    _applies_only_what_is_safe(checkout, lambda: checkout.gitlab_job(job, {}).code == 0)


def atlantis(checkout: Checkout) -> None:
    """In a named workspace. The built-in steps are played as Atlantis runs them."""
    folder, workflow = checkout.folder, _recipe("atlantis.yml")["workflows"]["guarded"]
    built_in = {
        "init": "terraform init -input=false",
        "plan": 'terraform plan -input=false -refresh -out "$PLANFILE"',
        "show": 'terraform show -json "$PLANFILE" > "$SHOWFILE"',
        "apply": 'terraform apply -input=false "$PLANFILE"',
    }
    files = {"PLANFILE": "staging.tfplan", "SHOWFILE": "staging.json"}
    env = {name: str(folder.path / file) for name, file in files.items()} | {"WORKSPACE": "staging"}

    def passes(stage: str) -> bool:
        steps = workflow[stage]["steps"]
        lines = [built_in[step] if isinstance(step, str) else step["run"] for step in steps]
        return all(checkout.shell([line], env).code == 0 for line in lines)

    checkout.install()
    folder.run("terraform", "workspace", "new", "staging")
    _applies_only_what_is_safe(checkout, lambda: passes("plan") and passes("apply"))
    require(not passes("apply"), "a plan that was stopped can be applied all the same")
    folder.write("main.tf", SECRET.replace("  path ", "  delete_all_versions = true\n  path "))
    require(passes("plan"), "a change of a setting is stopped")
    folder.run("vault", "kv", "put", "secret/db", "password=s3cr3t-rotated-a94e")
    require(not passes("apply"), "the apply rolls back a rotation that came after the plan")


def plan_json(checkout: Checkout) -> None:
    folder, recipe = checkout.folder, _recipe("plan-json.yml")
    programs = folder.private / "no-terraform"
    folder.write(".lab/no-terraform/terraform", "#!/bin/sh\nexit 127\n").chmod(0o755)

    def policy() -> Result:
        checkout.gitlab_job(recipe["plan"], {}).exits(0)
        elsewhere = folder.private / "policy"
        shutil.rmtree(elsewhere, ignore_errors=True)
        other = folder.on_another_machine(elsewhere)
        for name in recipe["plan"]["artifacts"]["paths"]:
            if (folder.path / name).exists():
                shutil.copy(folder.path / name, elsewhere)
        without_terraform = {"PATH": f"{programs}:{folder.env['PATH']}"}
        return Checkout(other, checkout.server).gitlab_job(recipe["policy"], without_terraform)

    folder.write("main.tf", SECRET)
    policy().exits(0)
    folder.run("terraform", "apply", "tfplan")
    folder.write("main.tf", OTHER)
    folder.write(".tfmend-allow", _allowances_in(policy().exits(2)))
    policy().exits(0)


def nightly_scan(checkout: Checkout) -> None:
    folder = checkout.folder
    checkout.install()
    folder.write("envs/prod/main.tf", SECRET)
    folder.run("terraform", "-chdir=envs/prod", "init")
    folder.run("terraform", "-chdir=envs/prod", "apply", "-auto-approve")
    script = [(EXAMPLES / "nightly-scan.sh").read_text()]
    checkout.shell(script, {}).exits(0)
    unchecked = checkout.shell(script, {"VAULT_TOKEN": "expired"}).exits(0)
    require("could not be checked" in unchecked.out, "a refused check is not told")
    folder.run("vault", "kv", "metadata", "delete", "secret/db")
    require(
        "vault_generic_secret.db: gone" in checkout.shell(script, {}).exits(2).out, "no finding"
    )


def azure_pipelines(checkout: Checkout) -> None:
    """The provider may use no `az` login, so only the recipe's own variables sign it in."""
    folder, task = checkout.folder, _recipe("azure-pipelines.yml")["steps"][0]["inputs"]
    require(task["addSpnToEnvironment"], "the script does not get the service connection")
    connection = {
        "servicePrincipalId": folder.env.pop("ARM_CLIENT_ID"),
        "tenantId": folder.env.pop("ARM_TENANT_ID"),
        "AGENT_TEMPDIRECTORY": str(folder.private),
    }
    secret = {"servicePrincipalKey": folder.env.pop("ARM_CLIENT_SECRET")}
    federated = {"idToken": "lab-federated-token"}
    del folder.env["ARM_SUBSCRIPTION_ID"]
    before = (folder.path / "terraform.tfstate").read_bytes()
    stopped = checkout.shell([task["inlineScript"]], connection | secret, "bash").exits(2)
    require((folder.path / "terraform.tfstate").read_bytes() == before, "the harm was applied")
    folder.write(".tfmend-allow", _allowances_in(stopped))
    checkout.shell([task["inlineScript"]], connection | federated, "bash").exits(0)
    require((folder.path / "terraform.tfstate").read_bytes() != before, "nothing was applied")
