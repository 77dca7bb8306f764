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

const GIVE_A_PLAN: &str = "Or run `terraform plan -out=tfplan`, and then `tfmend guard --plan tfplan`";

/// A private file of variables, which overrules the directory's own files as the workspace does.
pub fn as_file(setting: &PlanSetting) -> Result<Option<Assignment>> {
    let Some(environment) = setting.layout.is_hcp().then(|| setting.source.access.for_requests()) else {
        return Ok(None);
    };
    let unread = |problem: Problem| Problem {
        next: format!("{}. {GIVE_A_PLAN}", problem.next),
        ..problem.about("the workspace's variables")
    };
    let workspace = hcp::workspace(setting.layout, &setting.workspace, &environment).map_err(unread)?;
    let Some(details) = workspace.details().map_err(unread)?.filter(|details| details.runs_remotely) else {
        return Ok(None);
    };
    let mut variables = workspace.variables(&details.id).map_err(unread)?;
    variables.sort_by_key(|variable| variable.is_environment);
    require_same_places(&variables, |name| environment.get(name))?;
    let (mut text, mut seen, mut sensitive) = (String::new(), BTreeSet::new(), Vec::new());
    let declared = config::declared_variables(&setting.layout.root, &Disk);
    for HcpVariable { name, value, is_hcl, is_environment } in &variables {
        let name = if *is_environment { name.strip_prefix("TF_VAR_") } else { Some(&**name) };
        let is_wanted = |name: &&str| is_identifier(name) && declared.as_ref().is_none_or(|all| all.contains(*name));
        match (name.filter(is_wanted).filter(|name| seen.insert(*name)), value) {
            (None, _) => {}
            (Some(name), None) => sensitive.push(name),
            (Some(name), Some(value)) if *is_hcl || (*is_environment && value.starts_with(['[', '{'])) => {
                text += &format!("{name} = {value}\n")
            }
            (Some(name), Some(value)) => text += &format!("{name} = {}\n", hcl_string(value)),
        }
    }
    require_given(setting, sensitive)?;
    let path = setting.private.path().join("workspace.tfvars");
    fs::write(&path, text).map_err(|error| {
        Problem::new(format!("the workspace's variables cannot be saved: {error}"), "free some space")
    })?;
    Ok(Some(Assignment::File { typed: "the workspace's variables".to_owned(), path }))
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
            format!("set the same values here. {GIVE_A_PLAN}"),
        )),
    }
}

fn require_given(setting: &PlanSetting, mut sensitive: Vec<&str>) -> Result<()> {
    let given = setting.source.access.root_variables(&setting.layout.root);
    let gives = |assignment: &Assignment, wanted: &str| match assignment {
        Assignment::Value { name, .. } => name == wanted,
        Assignment::File { path, .. } => config::variables_in_file(path, &Disk).iter().any(|name| name == wanted),
    };
    sensitive
        .retain(|name| !given.environment.contains_key(*name) && !given.assignments.iter().any(|it| gives(it, name)));
    match excerpt(&sensitive.join(", ")) {
        names if names.is_empty() => Ok(()),
        names => Err(Problem::new(
            format!("HCP Terraform gives these sensitive variables only to its own runs: {names}"),
            format!("give the same values with TF_VAR_NAME or --var-file. {GIVE_A_PLAN}"),
        )),
    }
}
