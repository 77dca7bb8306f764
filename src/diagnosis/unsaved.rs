//! An apply that could not save its state leaves `errored.tfstate`. That file goes back first, whole or in part.

use foldhash::HashSet;

use super::case::{Case, UnsavedState};
use super::choose::Decision;
use super::draft::{Draft, DraftCause};
use super::fault::Kind;
use super::finding::{Choice, EvidenceLine, Finding, Remedy, Repair, Site};
use crate::config::Declared;
use crate::evidence::Origin;
use crate::harm::{Basis, Harm, HarmCause, Outlook, object_identity};
use crate::problem::{Problem, Result};
use crate::state::{Address, Format, Mode, ObjectChange, ObjectDifference, State};
use crate::stores::{Damage, Holder, Role};
use crate::words::{in_a_row, sentence};

pub enum PushPlan {
    /// The file is the next version of the state, and takes its place.
    Whole(Vec<ObjectDifference>),
    Merge(Merge),
}

/// For a state that was written after the crash.
#[derive(Default)]
pub struct Merge {
    /// The file's objects that the state lacks.
    pub instances: Vec<usize>,
    /// A sentence for each object of the file that is left out.
    pub conflicts: Vec<String>,
}

impl UnsavedState {
    pub fn name(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// With the file's state. An error says why nothing can be pushed.
    pub fn plan(&self, case: Case) -> Result<(&State, PushPlan)> {
        let (state, name) = (case.state, self.name());
        let file = self.state.as_ref().map_err(|problem| Problem {
            what: format!("{name} cannot be read: {}", problem.what),
            next: "keep the file. If it is cut short, get it again from the job that crashed".to_owned(),
            ..problem.clone()
        })?;
        if file.format != Format::Current {
            return Err(Problem::new(
                format!("{name} is not in Terraform's present format"),
                "give the file that the apply left",
            ));
        }
        if file.lineage != state.lineage {
            return Err(Problem::new(
                format!("{name} belongs to another state: its lineage differs"),
                "check the directory and the workspace",
            ));
        }
        let differences = state.differences_to(file);
        if differences.is_empty() && (file.serial <= state.serial || state.outputs_unlike(file).is_empty()) {
            return Err(Problem::new(
                format!("the state has all that {name} has"),
                "remove that file, as it holds secrets",
            ));
        }
        if file.serial > state.serial {
            return Ok((file, PushPlan::Whole(differences)));
        }
        let merge = self.merge(case, file, &differences);
        if merge.instances.is_empty() {
            let (then, now, conflicts) = (file.serial, state.serial, merge.conflicts.join(" "));
            let what = format!(
                "{name} is not newer than the state (serials {then} and {now}), and nothing can be merged. {conflicts}"
            );
            return Err(Problem::new(what.trim_end().trim_end_matches('.'), "move that file out of this directory"));
        }
        Ok((file, PushPlan::Merge(merge)))
    }

    fn merge(&self, case: Case, file: &State, differences: &[ObjectDifference]) -> Merge {
        let (state, name, objects) = (case.state, self.name(), file.objects());
        let recorded = HashSet::from_iter((0..state.instances.len()).filter_map(|it| object_identity(state, it)));
        let mut merge = Merge::default();
        for ObjectDifference { address, deposed, change } in
            differences.iter().filter(|it| it.address.mode == Mode::Managed)
        {
            let Some(&instance) = objects.get(&(address.clone(), deposed.as_deref())) else { continue };
            let is_recorded = object_identity(file, instance).is_some_and(|it| recorded.contains(&it));
            let why = match change {
                ObjectChange::Changed(names) if names.iter().any(|it| it == "id") && !is_recorded => {
                    format!("{name} has another object there. That object may exist, with no state that manages it")
                }
                ObjectChange::Changed(names) => {
                    format!("{name} differs in {}. The state keeps its own", in_a_row(names))
                }
                _ if is_recorded => continue,
                _ if !self.is_still_wanted(case, file, address) => {
                    format!("only {name} has it, and the configuration does not show that it is still wanted")
                }
                _ => {
                    merge.instances.push(instance);
                    continue;
                }
            };
            merge.conflicts.push(format!("Not merged: {address}: {why}."));
        }
        merge
    }

    /// Once the state has moved on, what it lacks may have been destroyed since.
    fn is_still_wanted(&self, case: Case, file: &State, address: &Address) -> bool {
        match case.declares(address) {
            Declared::Unknown => self.is_given || file.serial == case.state.serial,
            declared => declared == Declared::Yes,
        }
    }
}

/// Adds a finding for each instance that a push changes, and returns the notes.
pub fn add_findings(case: Case, findings: &mut Vec<Finding>) -> Vec<String> {
    let Some(unsaved) = case.unsaved else { return Vec::new() };
    let (file, plan) = match unsaved.plan(case) {
        Ok(planned) => planned,
        Err(problem) => return vec![format!("{}. {}", problem.what, sentence(&problem.next))],
    };
    let name = unsaved.name();
    let (text, differences, notes) = match plan {
        PushPlan::Whole(differences) => (format!("store {name} as the state"), differences, Vec::new()),
        PushPlan::Merge(Merge { instances, conflicts }) => {
            let added = |&it: &usize| ObjectDifference {
                address: file.address(it),
                deposed: None,
                change: ObjectChange::Added,
            };
            (format!("add to the state what only {name} has"), instances.iter().map(added).collect(), conflicts)
        }
    };
    let differences = Vec::from_iter(differences.into_iter().filter(|it| it.address.mode == Mode::Managed));
    if differences.is_empty() {
        return vec![format!(
            "{name} differs only in outputs or data sources. The next apply brings those. Remove the file."
        )];
    }
    // Whatever else was found at these addresses was found in a version that is out of date.
    let addresses = HashSet::from_iter(differences.iter().map(|it| it.address.to_string()));
    findings.retain(|finding| !addresses.contains(&finding.address));
    let mut seen = HashSet::default();
    for difference in differences.iter().filter(|it| seen.insert(&it.address)) {
        findings.push(finding(case.state, &name, &text, difference));
    }
    notes
}

/// Their own cures, such as an import, would lead away from the push.
pub fn drop_harms_that_a_push_ends(findings: &[Finding], outlook: &mut Outlook, damages: &mut Vec<Damage>) {
    let pushed = HashSet::from_iter(findings.iter().filter(|it| it.kind == Kind::Unsaved).map(|it| &it.address));
    if pushed.is_empty() {
        return;
    }
    let is_unsaved = |harm: &Harm| matches!(harm.cause, HarmCause::Unsaved { .. });
    // With a plan, an instance must keep one harm, or the apply would pass for safe.
    let named = HashSet::from_iter(outlook.harms.iter().filter(|it| is_unsaved(it)).map(|it| it.address.clone()));
    let is_ended = |harm: &Harm| match outlook.basis {
        Basis::Prediction => pushed.contains(&harm.address.to_string()),
        _ => named.contains(&harm.address) && !is_unsaved(harm),
    };
    let ended = Vec::from_iter(outlook.harms.iter().map(is_ended));
    let (mut of_harms, mut of_damages) = (ended.iter(), ended.iter());
    outlook.harms.retain(|_| of_harms.next() != Some(&true));
    damages.retain(|_| of_damages.next() != Some(&true));
}

fn finding(
    state: &State,
    name: &str,
    text: &str,
    ObjectDifference { address, change, .. }: &ObjectDifference,
) -> Finding {
    let held = state.objects_at(address).next().map(|instance| Site::Held(Holder::Instance(instance)));
    let site = held.unwrap_or_else(|| Site::Missing(address.clone(), None));
    let (says, if_left_alone) = match change {
        ObjectChange::Added => {
            (format!("only {name} has it"), "The next apply makes a second one, or fails on its name.")
        }
        ObjectChange::Removed => {
            (format!("{name} no longer has it"), "The state keeps an object that the apply has removed.")
        }
        ObjectChange::Changed(names) => (
            format!("{name} is newer in {}", in_a_row(names)),
            "The next apply starts from what was there before the crash.",
        ),
    };
    let cause = DraftCause::Named(name.to_owned());
    let draft = Draft {
        evidence: vec![EvidenceLine::new(Origin::State, says)],
        if_left_alone: if_left_alone.to_owned(),
        ..Draft::new(site, Role::Producer, Kind::Unsaved, cause, "an apply could not save its state")
    };
    let choice = Choice { repair: Repair::Push, text: text.to_owned(), harmful: false, remedy: Remedy::Push };
    draft.finish(state, Decision { choices: vec![choice], ..Decision::default() })
}
