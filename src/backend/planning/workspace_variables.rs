//! HCP Terraform keeps a workspace's variables. A plan without them would silently take the defaults.

use std::collections::BTreeSet;
use std::fs;

use super::setting::PlanSetting;
use crate::backend::complaint::excerpt;
use crate::backend::files::Disk;
use crate::backend::hcp;
use crate::cloud::HcpVariable;
use crate::config::{self, Assignment};
use crate::problem::{Problem, Result};
use crate::state::address::{hcl_string, is_identifier};
use crate::stores::Store;

/// Private files of variables, to go before and after the operator's own options.
#[derive(Default)]
pub struct WorkspaceFiles {
    /// It overrules the directory's own files, as the workspace does.
    pub first: Option<Assignment>,
    /// From the priority sets.
    pub last: Option<Assignment>,
}

pub fn as_files(setting: &PlanSetting) -> Result<WorkspaceFiles> {
    if !setting.layout.is_hcp() {
        return Ok(WorkspaceFiles::default());
    }
    of_workspace(setting).map_err(|problem| Problem {
        next: format!("{}. Or, {}", problem.next, hcp::way_to_a_runs_plan(setting.layout)),
        ..problem
    })
}

fn of_workspace(setting: &PlanSetting) -> Result<WorkspaceFiles> {
    let environment = setting.source.access.for_requests();
    let unread = |problem: Problem| problem.about("the workspace's variables");
    let workspace = hcp::workspace(setting.layout, &setting.workspace, &environment).map_err(unread)?;
    let Some(details) = workspace.details().map_err(unread)?.filter(|details| details.runs_remotely) else {
        return Ok(WorkspaceFiles::default());
    };
    let mut variables = workspace.variables(&details.id).map_err(unread)?;
    variables.sort_by_key(|variable| variable.is_environment);
    require_same_places(&variables, |name| environment.get(name))?;
    let (declared, mut seen) = (config::declared_variables(&setting.layout.root, &Disk), BTreeSet::new());
    let mut named = Vec::new();
    for variable in &variables {
        let name = if variable.is_environment { variable.name.strip_prefix("TF_VAR_") } else { Some(&*variable.name) };
        let is_wanted = |name: &&str| is_identifier(name) && declared.as_ref().is_none_or(|all| all.contains(*name));
        named.extend(name.filter(is_wanted).filter(|name| seen.insert(*name)).map(|name| (name, variable)));
    }
    // Terraform sends the operator's variables with the run, `TF_VAR_NAME` too, and they overrule the workspace's.
    let given = given_names(setting);
    let (mut overruled, kept): (Vec<_>, Vec<_>) = named.into_iter().partition(|(name, _)| given.contains(*name));
    if !overruled.is_empty() {
        let priority = workspace.priority_variables(&details.id).map_err(unread)?;
        overruled.retain(|(_, variable)| variable.value.is_some() && priority.contains(&variable.id));
    }
    require_no_sensitive(&kept)?;
    let last = (!overruled.is_empty()).then(|| as_file(setting, "priority.tfvars", &overruled)).transpose()?;
    Ok(WorkspaceFiles { first: Some(as_file(setting, "workspace.tfvars", &kept)?), last })
}

fn as_file(setting: &PlanSetting, file: &str, variables: &[(&str, &HcpVariable)]) -> Result<Assignment> {
    let mut text = String::new();
    for (name, HcpVariable { value, is_hcl, is_environment, .. }) in variables {
        let value = value.as_deref().unwrap_or_default();
        let is_expression = *is_hcl || (*is_environment && value.starts_with(['[', '{']));
        text += &format!("{name} = {}\n", if is_expression { value.to_owned() } else { hcl_string(value) });
    }
    let path = setting.private.path().join(file);
    fs::write(&path, text).map_err(|error| {
        Problem::new(format!("the workspace's variables cannot be saved: {error}"), "free some space")
    })?;
    Ok(Assignment::File { typed: "the workspace's variables".to_owned(), path })
}

/// The plan runs with this machine's credentials, and must reach what a run would reach.
fn require_same_places<'a>(variables: &[HcpVariable], own: impl Fn(&str) -> Option<&'a str>) -> Result<()> {
    let settings = Store::ALL.iter().flat_map(|store| store.provider_settings());
    let deciding: Vec<_> = settings.filter(|it| it.is_plain()).flat_map(|it| it.variables).collect();
    let differs = |it: &&HcpVariable| {
        it.is_environment
            && deciding.contains(&&&*it.name)
            && it.value.as_deref().is_some_and(|value| own(&it.name) != Some(value))
    };
    match Vec::from_iter(variables.iter().filter(differs).map(|it| &*it.name)).join(", ") {
        names if names.is_empty() => Ok(()),
        names => Err(Problem::new(
            format!("the workspace sets {names} to other values than this shell"),
            "set the same values here",
        )),
    }
}

fn given_names(setting: &PlanSetting) -> BTreeSet<String> {
    let given = setting.source.access.root_variables(&setting.layout.root);
    let names = |assignment: &Assignment| match assignment {
        Assignment::Value { name, .. } => vec![name.clone()],
        Assignment::File { path, .. } => config::variables_in_file(path, &Disk),
    };
    given.environment.keys().cloned().chain(given.assignments.iter().flat_map(names)).collect()
}

fn require_no_sensitive(variables: &[(&str, &HcpVariable)]) -> Result<()> {
    let sensitive: Vec<_> = variables.iter().filter(|(_, it)| it.value.is_none()).map(|(name, _)| *name).collect();
    match excerpt(&sensitive.join(", ")) {
        names if names.is_empty() => Ok(()),
        names => Err(Problem::new(
            format!("HCP Terraform gives these sensitive variables only to its own runs: {names}"),
            "give the same values with TF_VAR_NAME or --var-file",
        )),
    }
}
