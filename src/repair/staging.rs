//! The repairs that are chosen so far. Repairs that need each other come and go together.

use std::collections::{BTreeMap, BTreeSet};

use super::Operation;
use crate::diagnosis::{Diagnosis, Finding, Kind, Remedy, Repair};
use crate::state::Address;
use crate::stores::Role;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Staging {
    /// For a finding's index, the index of its choice.
    chosen: BTreeMap<usize, usize>,
    /// Instances that the operator chose to forget, flagged or not.
    pub forgotten: BTreeSet<Address>,
    /// Instances of the earlier snapshot that the operator chose to put back, though no finding names them.
    pub restored: BTreeSet<Address>,
    pub untainted: BTreeSet<Address>,
    pub operations: Vec<Operation>,
    /// The addresses whose harm in a plan is cured by an edit that no finding has.
    pub cured: BTreeSet<String>,
}

impl Staging {
    /// Stages the recommended repair of each of these findings, but for any whose partners cannot go yet.
    pub fn stage_recommended(&mut self, diagnosis: &Diagnosis, findings: impl IntoIterator<Item = usize>) {
        let mut findings = Vec::from_iter(findings);
        // A push or a rename changes what the other findings rest on, so it goes first and alone.
        let comes_alone =
            |&index: &usize| diagnosis.findings[index].is_pushed() || diagnosis.findings[index].kind == Kind::Renamed;
        if diagnosis.awaits_push() || findings.iter().any(comes_alone) {
            findings.retain(comes_alone);
        }
        // The partner that held the last finding back is likely to hold the next one back too.
        let mut blocker = None;
        for index in findings {
            let remedy = |index: usize| &diagnosis.findings[index].recommended().remedy;
            let is_ready = |index: usize| self.is_settled(diagnosis, index) || remedy(index).changes_state();
            if self.chosen.contains_key(&index) || *remedy(index) == Remedy::Edit {
                continue;
            }
            let is_partner = |&other: &usize| {
                diagnosis.findings[index].together && cause_of(diagnosis, other) == cause_of(diagnosis, index)
            };
            let is_free = matches!(remedy(index), Remedy::Refill(_));
            if !is_free {
                blocker =
                    blocker.filter(is_partner).into_iter().chain(partners(diagnosis, index)).find(|&it| !is_ready(it));
            }
            if is_free || blocker.is_none() {
                self.stage(diagnosis, index, 0);
            }
        }
    }

    /// The same, with the edits to the configuration.
    pub fn stage_with_edits(&mut self, diagnosis: &Diagnosis, findings: &[usize]) {
        self.stage_recommended(diagnosis, findings.iter().copied());
        if diagnosis.awaits_push() {
            return;
        }
        for &index in findings.iter().filter(|&&index| diagnosis.findings[index].recommended().remedy == Remedy::Edit) {
            self.chosen.entry(index).or_insert(0);
        }
    }

    /// Whether the repair that is staged for it lets its partners go.
    pub fn is_settled(&self, diagnosis: &Diagnosis, index: usize) -> bool {
        self.choice(index).is_some_and(|choice| !comes_first(&diagnosis.findings[index].choices[choice].remedy))
    }

    /// Stages one choice, and what it needs. Does nothing for a choice that has no work in it.
    pub fn stage(&mut self, diagnosis: &Diagnosis, index: usize, choice: usize) {
        let finding = &diagnosis.findings[index];
        let Some(chosen) = finding.choices.get(choice).filter(|chosen| chosen.remedy.is_work()) else { return };
        if self.chosen.insert(index, choice) == Some(choice) || comes_first(&chosen.remedy) {
            return;
        }
        for other in adopting_with(diagnosis, &chosen.remedy) {
            if !self.chosen.contains_key(&other) {
                self.stage(diagnosis, other, 0);
            }
        }
        if chosen.repair == Repair::Forget && finding.owns_cause && matches!(finding.kind, Kind::Gone | Kind::Replaced)
        {
            for other in producers(diagnosis, index) {
                self.chosen.extend(diagnosis.findings[other].choice(Repair::Forget).map(|choice| (other, choice)));
            }
        } else if moves_to_successor(chosen.repair) || choice == 0 {
            for other in partners(diagnosis, index)
                .filter(|&other| diagnosis.findings[other].recommended().remedy.changes_state())
            {
                self.chosen.entry(other).or_insert(0);
            }
        }
    }

    pub fn unstage(&mut self, diagnosis: &Diagnosis, index: usize) {
        if let Some(choice) = self.chosen.remove(&index) {
            let together = adopting_with(diagnosis, &diagnosis.findings[index].choices[choice].remedy);
            together.for_each(|other| self.unstage(diagnosis, other));
        }
        // What is in a forgotten vault cannot stay without it.
        let owners = producers(diagnosis, index)
            .filter(|&other| diagnosis.findings[other].owns_cause && diagnosis.findings[index].role == Role::Producer);
        for other in
            partners(diagnosis, index).chain(owners.filter(|&other| diagnosis.findings[other].kind == Kind::Gone))
        {
            self.chosen.remove(&other);
        }
    }

    pub fn pushes(&self, diagnosis: &Diagnosis) -> bool {
        self.operations.contains(&Operation::Push)
            || self.chosen().any(|(index, _)| diagnosis.findings[index].kind == Kind::Unsaved)
    }

    pub fn choice(&self, index: usize) -> Option<usize> {
        self.chosen.get(&index).copied()
    }

    /// Each staged finding's index, with its choice's.
    pub fn chosen(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.chosen.iter().map(|(&index, &choice)| (index, choice))
    }

    pub fn len(&self) -> usize {
        self.chosen.len()
            + self.forgotten.len()
            + self.restored.len()
            + self.untainted.len()
            + self.operations.len()
            + self.cured.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A staged repoint or put-back, and a partner of it that is not staged. Writing that would do damage.
    pub fn incomplete<'d>(&self, diagnosis: &'d Diagnosis) -> Option<(&'d Finding, &'d Finding)> {
        let mut moves = self
            .chosen()
            .filter(|&(index, choice)| moves_to_successor(diagnosis.findings[index].choices[choice].repair));
        let mut complete = BTreeSet::new();
        moves.find_map(|(index, _)| {
            (diagnosis.findings[index].together && complete.insert(cause_of(diagnosis, index))).then_some(())?;
            let missing = partners(diagnosis, index).find(|&other| !self.is_settled(diagnosis, other))?;
            Some((&diagnosis.findings[index], &diagnosis.findings[missing]))
        })
    }

    /// What still applies after a new diagnosis. A repair that has turned harmful does not.
    pub fn carried_over(&self, old: &Diagnosis, new: &Diagnosis, is_present: impl Fn(&Address) -> bool) -> Self {
        let by_identity: BTreeMap<_, _> = new
            .findings
            .iter()
            .enumerate()
            .map(|(index, finding)| ((&finding.address, finding.cause_id()), index))
            .collect();
        let mut staging = Self {
            forgotten: self.forgotten.iter().filter(|address| is_present(address)).cloned().collect(),
            untainted: self.untainted.iter().filter(|address| is_present(address)).cloned().collect(),
            operations: self.operations.clone(),
            cured: new
                .outlook
                .harms
                .iter()
                .map(|it| it.address.to_string())
                .filter(|it| self.cured.contains(it))
                .collect(),
            ..Self::default()
        };
        for (index, choice) in self.chosen() {
            let (was, chosen) = (&old.findings[index], &old.findings[index].choices[choice]);
            let Some(&index) = by_identity.get(&(&was.address, was.cause_id())) else { continue };
            if let Some(choice) = new.findings[index]
                .choice(chosen.repair)
                .filter(|&now| chosen.harmful || !new.findings[index].choices[now].harmful)
            {
                staging.stage(new, index, choice);
            }
        }
        staging
    }
}

/// An edit or a refill only prepares the repair of the state.
fn comes_first(remedy: &Remedy) -> bool {
    matches!(remedy, Remedy::Edit | Remedy::Refill(_))
}

fn moves_to_successor(repair: Repair) -> bool {
    matches!(repair, Repair::Repoint | Repair::PutBack | Repair::Adopt)
}

/// The generator's finding, and those of the secrets that it feeds.
fn adopting_with<'d>(diagnosis: &'d Diagnosis, remedy: &'d Remedy) -> impl Iterator<Item = usize> + 'd {
    remedy.adoptions().iter().filter_map(|adoption| diagnosis.adopting.get(&adoption.generator)).flatten().copied()
}

fn cause_of(diagnosis: &Diagnosis, index: usize) -> usize {
    diagnosis.causes.partition_point(|cause| cause.findings.end <= index)
}

fn producers(diagnosis: &Diagnosis, index: usize) -> impl Iterator<Item = usize> + '_ {
    let cause = diagnosis.causes.get(cause_of(diagnosis, index));
    cause
        .into_iter()
        .flat_map(|cause| cause.findings.clone())
        .take_while(|&other| diagnosis.findings[other].role == Role::Producer)
}

/// The findings that must be repaired with this one, itself among them; none if it stands alone.
fn partners(diagnosis: &Diagnosis, index: usize) -> impl Iterator<Item = usize> + '_ {
    let together = diagnosis.findings[index].together;
    producers(diagnosis, index).take_while(move |_| together).filter(|&other| diagnosis.findings[other].together)
}
