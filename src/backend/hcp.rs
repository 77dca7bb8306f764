//! What differs for the `cloud` block and the `remote` backend.

use std::sync::OnceLock;

use regex::Regex;

use super::Access;
use super::complaint::{Complaint, excerpt};
use super::layout::{DEFAULT_WORKSPACE, Layout};
use super::lock::LockHolder;
use super::source::Backend;
use crate::cloud::{Environment, HcpDetails, HcpWorkspace};
use crate::problem::{Problem, Result};
use crate::stores::is_made_of;

/// `selected` is the workspace as Terraform's commands know it.
pub fn workspace<'a>(layout: &'a Layout, selected: &str, environment: &'a Environment) -> Result<HcpWorkspace<'a>> {
    let setting = |name, variable| layout.setting(name).or_else(|| environment.get(variable)).map(str::to_owned);
    let host = setting("hostname", "TF_CLOUD_HOSTNAME").unwrap_or_else(|| "app.terraform.io".to_owned());
    let in_block =
        |name| layout.setting(&format!("workspaces/{name}")).or(layout.setting(&format!("workspaces/0/{name}")));
    let selected =
        || (selected != DEFAULT_WORKSPACE).then(|| format!("{}{selected}", in_block("prefix").unwrap_or_default()));
    let names =
        setting("organization", "TF_CLOUD_ORGANIZATION").zip(in_block("name").map(str::to_owned).or_else(selected));
    let unknown = || Problem::new("the backend's host, organization or workspace is not known", "run `terraform init`");
    let (organization, name) = names.filter(|_| is_made_of(&host, "-.:")).ok_or_else(unknown)?;
    Ok(HcpWorkspace { host, organization, name, token: layout.setting("token"), environment, api: OnceLock::new() })
}

/// How to give `guard` a run's own plan, whose JSON holds secrets and so needs admin rights.
pub fn way_to_a_runs_plan(layout: &Layout) -> &'static str {
    if layout.backend() == "cloud" {
        return "with admin rights on the workspace, run `terraform plan -out=tfplan`, and then `tfmend guard --plan tfplan`";
    }
    // The `remote` backend refuses `-out`.
    "with admin rights on the workspace, run `terraform plan`, save the API's `runs/RUN-ID/plan/json-output` as \
     plan.json, and run `tfmend guard --plan plan.json`"
}

impl Access {
    pub(super) fn for_requests(&self) -> Environment {
        Environment::of_process().with(self.environment.clone())
    }
}

impl Backend {
    /// The id that `force-unlock` takes, and what the API says. `None` for another backend.
    fn in_hcp(&self) -> Option<(String, Result<Option<HcpDetails>>)> {
        let environment = self.layout.is_hcp().then(|| self.access.for_requests())?;
        let workspace = workspace(&self.layout, &self.workspace, &environment).ok()?;
        Some((format!("{}/{}", workspace.organization, workspace.name), workspace.details()))
    }

    /// Terraform creates a workspace that the block names, even to read it.
    pub(super) fn require_hcp_workspace(&self) -> Result<()> {
        match self.in_hcp() {
            Some((name, Ok(None))) => Err(Problem::new(
                format!("HCP Terraform has no workspace {}, or your token may not see it", excerpt(&name)),
                "check the name and the token. Do not run Terraform here yet: it would create an empty workspace",
            )),
            _ => Ok(()),
        }
    }

    /// Terraform describes its own attempt as the holder, so only the API knows.
    pub(super) fn hcp_lock_holder(&self) -> Option<(String, String)> {
        let (id, details) = self.in_hcp()?;
        Some((id, details.ok().flatten().and_then(|details| details.locked_by).unwrap_or_default()))
    }

    /// `None` where the workspace is not locked, or that cannot be seen.
    pub(super) fn held_hcp_lock(&self) -> Option<LockHolder> {
        let (id, details) = self.in_hcp()?;
        let details = details.ok()?.filter(|details| details.is_locked)?;
        Some(LockHolder { id, who: details.locked_by.unwrap_or_default(), ..LockHolder::default() })
    }

    /// Terraform keeps the lock on purpose after an upload has failed.
    pub(super) fn after_failed_upload(&self, problem: Problem) -> Problem {
        let (id, certainty) = match self.in_hcp() {
            Some((id, Ok(Some(HcpDetails { is_locked: true, .. })))) => (id, "is"),
            Some((id, Err(_))) => (id, "may be"),
            _ => return problem,
        };
        let unlock = self.unlock_command(&id);
        Problem {
            what: format!("{}\nThe workspace {certainty} still locked by this failed upload", problem.what),
            next: format!("run `{unlock}`. Then check that your token may write state versions"),
            ..problem
        }
    }
}

/// `Ok(true)` if the push was refused only because the workspace has an older version, which reads what this one writes.
pub fn may_ignore_version(complaint: &Complaint) -> Result<bool> {
    let pattern = Regex::new(r"(?s)local\s+\w+\s+version\s+\((\d+)\.(\d+).*?\([^\d)]*(\d+)\.(\d+)").ok();
    let found = pattern
        .filter(|_| complaint.mentions("-ignore-remote-version"))
        .and_then(|it| it.captures(complaint.unmasked()));
    let Some(found) = found else { return Ok(false) };
    let [own, theirs] = [1, 3].map(|first| [first, first + 1].map(|part| found[part].parse::<u32>().unwrap_or(0)));
    if own[0] == theirs[0] && own[0] > 0 && own >= theirs {
        return Ok(true);
    }
    let name = complaint.binary().name();
    Err(Problem::new(
        format!(
            "the workspace uses version {}.{}, and your {name} is {}.{}. A push could drop what the other version stores",
            theirs[0], theirs[1], own[0], own[1]
        ),
        format!("put {name} {}.{} on the PATH, and run this again", theirs[0], theirs[1]),
    ))
}
