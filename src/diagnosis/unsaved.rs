//! An apply that could not save its state leaves `errored.tfstate`. That file goes back first, whole or in part.

use foldhash::HashSet;

use super::case::{Case, UnsavedState};
use super::choose::Decision;
use super::draft::{Draft, DraftCause};
use super::fault::Kind;
use super::finding::{Choice, EvidenceLine, Finding, Remedy, Repair, Site};
use super::log::Advice;
use super::object_key::ObjectKey;
use crate::config::Declared;
use crate::evidence::Origin;
use crate::harm::{Basis, Harm, HarmCause, Outlook};
use crate::problem::{Problem, Result};
use crate::state::{Address, Format, Mode, ObjectChange, ObjectDifference, State};
use crate::stores::{Damage, Holder, Role, is_secret_field};
use crate::values::field_kinds::is_surely_named_as_secret;
use crate::words::{in_a_row, sentence};

pub enum PushPlan {
    /// The file is the next version of the state, and takes its place.
    Whole {
        differences: Vec<ObjectDifference>,
        /// Still declared, and not in the file. A colleague may have made them since, so they stay.
        kept: Vec<Address>,
    },
    Merge(Merge),
}

/// For a state that was written after the crash.
#[derive(Default)]
pub struct Merge {
    /// The file's objects that the state lacks.
    pub instances: Vec<usize>,
    /// A sentence for each object of the file that is left out.
    pub conflicts: Vec<String>,
    /// Those of them where only the file has an object or a secret.
    pub at_risk: Vec<(Address, String)>,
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
            next: match self.file.exists() {
                true => "if it is cut short, get it again from the job that crashed. To go on without it, move it away",
                false => "check the file's name",
            }
            .to_owned(),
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
            let in_file = ObjectKey::all_in(file);
            let is_kept = |it: &ObjectDifference| {
                it.change == ObjectChange::Removed
                    && (it.address.mode, &it.deposed) == (Mode::Managed, &None)
                    && case.config.is_some_and(|config| {
                        config.declares(&it.address) != Declared::No
                            && file.find(&config.after_moves(&it.address)).is_none()
                    })
                    && state.find(&it.address).is_some_and(|own| !in_file.contains(&ObjectKey::of_record(state, own)))
            };
            let (kept, differences): (Vec<_>, _) = differences.into_iter().partition(is_kept);
            return Ok((file, PushPlan::Whole { differences, kept: kept.into_iter().map(|it| it.address).collect() }));
        }
        Ok((file, PushPlan::Merge(self.merge(case, file, &differences))))
    }

    /// For a merge that would add nothing.
    pub fn nothing_to_merge(&self, merge: &Merge) -> Problem {
        let what = format!(
            "{} is not newer than the state, and nothing can be merged. {}",
            self.name(),
            merge.conflicts.join(" ")
        );
        let next = match merge.at_risk.is_empty() {
            true => "move that file out of this directory",
            false => "keep that file until you have checked each of those",
        };
        Problem::new(what.trim_end().trim_end_matches('.'), next)
    }

    fn merge(&self, case: Case, file: &State, differences: &[ObjectDifference]) -> Merge {
        let (state, name, objects) = (case.state, self.name(), file.objects());
        let recorded = ObjectKey::all_in(state);
        let mut merge = Merge::default();
        for ObjectDifference { address, deposed, change } in
            differences.iter().filter(|it| it.address.mode == Mode::Managed)
        {
            let Some(&instance) = objects.get(&(address.clone(), deposed.as_deref())) else { continue };
            let is_recorded = recorded.contains(&ObjectKey::of_record(file, instance));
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
            let values = file.attributes(instance);
            let is_precious = |it: &String| {
                (it == "id" && !is_recorded)
                    || is_secret_field(&address.type_name, it, &values)
                    || is_surely_named_as_secret(std::slice::from_ref(it))
            };
            if matches!(change, ObjectChange::Changed(names) if names.iter().any(is_precious)) {
                merge.at_risk.push((address.clone(), why.clone()));
            }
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
        Err(_) if unsaved.state.is_err() => return Vec::new(),
        Err(problem) => return vec![as_note(&problem)],
    };
    let name = unsaved.name();
    let (text, differences, notes) = match plan {
        PushPlan::Merge(merge) if merge.instances.is_empty() => {
            findings.extend(merge.at_risk.iter().map(|(address, why)| of_conflict(case.state, &name, address, why)));
            return vec![as_note(&unsaved.nothing_to_merge(&merge))];
        }
        PushPlan::Whole { differences, .. } => (format!("store {name} as the state"), differences, Vec::new()),
        PushPlan::Merge(Merge { instances, conflicts, .. }) => {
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
            "{name} has no instance that is newer than in the state. Remove the file, as it holds secrets."
        )];
    }
    // Other findings at these addresses come from the outdated state, so they are dropped.
    let addresses = HashSet::from_iter(differences.iter().map(|it| it.address.to_string()));
    findings.retain(|finding| !addresses.contains(&finding.address));
    let mut seen = HashSet::default();
    for difference in differences.iter().filter(|it| seen.insert(&it.address)) {
        findings.push(finding(case.state, &name, &text, difference));
    }
    notes
}

/// The instances where a merge leaves an object or a secret only in the file.
pub fn conflicts(case: Case) -> Vec<Address> {
    match case.unsaved.map(|unsaved| unsaved.plan(case)) {
        Some(Ok((_, PushPlan::Merge(merge)))) => merge.at_risk.into_iter().map(|(address, _)| address).collect(),
        _ => Vec::new(),
    }
}

/// What a file that cannot be read has is unknown, so the scan has no full answer.
pub fn open_question(case: Case) -> Option<Advice> {
    let problem = case.unsaved.filter(|unsaved| unsaved.state.is_err())?.plan(case).err()?;
    let verdict =
        Some("An apply could not save its state, and tfmend cannot read what it left. Do not apply yet.".to_owned());
    Some(Advice { text: as_note(&problem), verdict, is_open: true, ..Advice::default() })
}

fn as_note(problem: &Problem) -> String {
    format!("{}. {}", problem.what, sentence(&problem.next))
}

fn of_conflict(state: &State, name: &str, address: &Address, why: &str) -> Finding {
    let site = state.find(address).map_or(Site::Missing(address.clone(), None), |it| Site::Held(Holder::Instance(it)));
    let draft = Draft {
        evidence: vec![EvidenceLine::new(Origin::State, why)],
        if_left_alone: "What the crashed apply made for this instance stays outside the state.".to_owned(),
        ..Draft::new(
            site,
            Role::Producer,
            Kind::Unsaved,
            DraftCause::Named(name.to_owned()),
            "it conflicts with the state",
        )
    };
    let step = format!(
        "check which of the two is in use for {address}. For the file's object, use `tfmend fix --forget` with `--import`. \
         Then move {name} away"
    );
    let text = "the state was written since, so tfmend cannot choose".to_owned();
    let choice = Choice { repair: Repair::Push, text, harmful: false, remedy: Remedy::Blocked(step) };
    draft.finish(state, Decision { choices: vec![choice], ..Decision::default() })
}

/// Drops the harms that the push ends. Their own cures, such as an import, would distract the operator from the push.
pub fn drop_harms_that_a_push_ends(findings: &[Finding], outlook: &mut Outlook, damages: &mut Vec<Damage>) {
    let pushed = HashSet::from_iter(findings.iter().filter(|it| it.is_pushed()).map(|it| &it.address));
    if pushed.is_empty() {
        return;
    }
    let is_unsaved = |harm: &Harm| matches!(harm.cause, HarmCause::Unsaved { .. });
    // With a plan, drop an instance's harms only if its harm of being unsaved remains. Otherwise the apply would look
    // safe.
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
