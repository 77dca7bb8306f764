//! Repairing several stacks, each after those that it depends on.
//!
//! Stacks that read one edit form a group, which is written whole or not at all. A group is planned only when its turn
//! has come, as its plans read what the earlier groups have written. One that fails does not stop the rest.

use std::process::ExitCode;

use super::groups::{GroupMember, split_into_groups};
use super::one_stack::Prepared;
use super::{Fix, WantedRepairs, writing};
use crate::backend::text_of;
use crate::cli::console;
use crate::problem::{Problem, Result, Touched};
use crate::render::{Line, Tone};
use crate::repair::FileChange;
use crate::workflow::{
    Estate, EstateStack, JointExport, MultiStateScan, PendingRepairs, Permit, Session, WriteOutcome,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StackResult {
    Waiting,
    Unchanged,
    Previewed,
    Written,
    Declined,
    /// Another stack of its group has failed.
    HeldBack,
    TakenBack,
    Failed(Touched),
}

pub struct Turns<'a> {
    pub fix: &'a Fix,
    wanted: &'a WantedRepairs,
    /// Each stack as it is now.
    pub stacks: Vec<EstateStack>,
    pub results: Vec<StackResult>,
    /// In a write, those that are not written yet. In a dry run, all so far.
    pending: PendingRepairs,
    pub written_edits: Vec<FileChange>,
    /// The stacks that had failed before an edit reached them. It may be what their repair lacked.
    to_try_again: Vec<usize>,
    exports: JointExport,
}

pub fn run(fix: &Fix, wanted: &WantedRepairs, survey: &MultiStateScan) -> Result<ExitCode> {
    if fix.out.is_some() || fix.emit.is_some_and(|it| !JointExport::can_be(it)) {
        return Err(Problem::new("--out and this --emit work on one stack, and there are several", "give one stack"));
    }
    // An address is wrong only if no stack has it.
    let refusals: Vec<_> = survey.sessions.iter().map(|session| wanted.require_in(session).err()).collect();
    if let Some(Some(problem)) = refusals.first().filter(|_| refusals.iter().all(Option::is_some)) {
        return Err(problem.clone());
    }
    survey.unreadable.iter().for_each(|(_, problem)| console::fail(problem));
    let (stacks, results, pending, written_edits, to_try_again, exports) = Default::default();
    let mut turns = Turns { fix, wanted, stacks, results, pending, written_edits, to_try_again, exports };
    for (session, refusal) in survey.sessions.iter().zip(&refusals) {
        turns.stacks.push(EstateStack { session: session.clone(), awaits_repair: refusal.is_none() });
        turns.results.push(if refusal.is_none() { StackResult::Waiting } else { StackResult::Unchanged });
    }
    (0..survey.sessions.len()).for_each(|first| turns.take_from(first));
    turns.try_again();
    match fix.emit {
        // A part of a repair can do harm without the rest.
        Some(format) if format.has_edits() && turns.has_failed() => {}
        Some(format) => {
            let (text, advice) = turns.exports.text(format, &turns.pending);
            console::tell(&Vec::from_iter(advice));
            console::print_text(&text)?;
        }
        // A state may be written: a closed output must not turn that into a failure.
        None => _ = console::print(&turns.summary(survey)),
    }
    Ok(if turns.has_failed() || !survey.unreadable.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Turns<'_> {
    pub fn has_failed(&self) -> bool {
        self.results.iter().any(|result| matches!(result, StackResult::Failed(_) | StackResult::Declined))
    }

    /// Prepares the stacks from `first` to the last that reads one of their edits, and writes them.
    fn take_from(&mut self, first: usize) {
        let (mut members, mut index) = (Vec::new(), first);
        let mut last = if self.wanted.is_patch_file() { self.stacks.len() - 1 } else { first };
        while index <= last {
            if self.results[index] == StackResult::Waiting {
                self.stacks[index].awaits_repair = false;
                match self.prepare(index, &members) {
                    Ok(member) => {
                        last = member
                            .reached
                            .iter()
                            .copied()
                            .filter(|&it| self.results[it] == StackResult::Waiting)
                            .fold(last, usize::max);
                        members.push(member);
                    }
                    Err(problem) => {
                        console::fail(&problem);
                        self.results[index] = StackResult::Failed(problem.touched);
                    }
                }
            }
            index += 1;
        }
        if self.fix.write {
            self.pending = PendingRepairs::NONE;
            let groups = if self.wanted.is_patch_file() { vec![members] } else { split_into_groups(members) };
            groups.iter().for_each(|group| self.write(group));
        }
    }

    /// Works out the stack's repair, plans it and shows it.
    fn prepare(&mut self, index: usize, earlier: &[GroupMember]) -> Result<GroupMember> {
        let (fix, name) = (self.fix, self.stacks[index].session.loaded.source.name());
        let heading = [Line::default(), Line::new(Tone::Heading, format!("== {name}"))];
        let session = self.pending.assumed_by(&self.stacks[index].session);
        let always_plans = fix.emit.is_none() && !session.diagnosis.is_quiet();
        let estate = Estate { stacks: &self.stacks, pending: &self.pending, ..Estate::NONE };
        let prepared = Prepared::of(fix, self.wanted, &session, estate, always_plans).map_err(|it| it.about(&name))?;
        if !session.loaded.source.assumes_anything() {
            self.stacks[index].session = prepared.as_it_is().clone();
        }
        let has_work = prepared.review.has_own_work();
        let permit = permit_among(&prepared, earlier).map_err(|problem| problem.about(name));
        match fix.emit {
            Some(format) => {
                console::tell(&heading);
                prepared.tell_about_export(format);
                self.exports.add(&prepared.permit.clone()?, format)?;
            }
            // The summary has a line for it.
            None if prepared.review.repairs.is_empty() && !has_work => {}
            None if !has_work && !prepared.review.repairs.patch.is_empty() => {
                console::print(&[&heading[..], &[Line::plain("The patch is already applied.")]].concat())?;
            }
            None => console::print(&heading).and_then(|()| prepared.show(fix))?,
        }
        if let (Err(problem), false) = (&permit, fix.changes_something()) {
            console::print(&[Line::new(Tone::Danger, format!("! Not yet: {}.", problem.what))])?;
        }
        let permit = if fix.changes_something() { permit? } else { None };
        self.results[index] = if has_work { StackResult::Previewed } else { StackResult::Unchanged };
        if has_work {
            self.pending.add(prepared.to_write());
        }
        let edits = prepared.review.edited_files();
        if !fix.write {
            self.note_failed_readers(&edits);
        }
        let planned = prepared.others().iter().filter_map(|other| other.rehearsed.repaired.as_ref());
        let place_of = |other: &Session| {
            self.stacks.iter().position(|stack| stack.session.loaded.source.is_same_state(&other.loaded.source))
        };
        let reached = self.readers_of(&edits).chain(planned.filter_map(place_of)).collect();
        Ok(GroupMember { index, prepared, permit, edits, reached })
    }

    fn write(&mut self, group: &[GroupMember]) {
        let (writers, permits): (Vec<_>, Vec<_>) =
            group.iter().filter_map(|member| Some((member.index, member.permit.clone()?))).unzip();
        let results = if permits.is_empty() || self.lacks_a_stack(group) {
            vec![StackResult::HeldBack; permits.len()]
        } else if let Err(problem) = writing::require_yes(&permits, self.fix.yes) {
            console::fail(&problem);
            vec![StackResult::Declined; permits.len()]
        } else {
            writing::write_all(&permits).into_iter().map(StackResult::from).collect()
        };
        let is_whole = results.iter().all(|result| *result == StackResult::Written);
        writers.into_iter().zip(results).for_each(|(index, result)| self.results[index] = result);
        for member in group {
            let is_made = |change: &&FileChange| text_of(&change.path).is_ok_and(|text| text != change.before);
            self.written_edits.extend(member.edits.iter().filter(is_made).cloned());
            if is_whole {
                self.note_written(member);
            } else if let Ok(session) = self.stacks[member.index].session.reloaded() {
                self.stacks[member.index].session = session;
            }
        }
    }

    /// Whether a stack that reads the group's edits has failed, and no plan has shown that it is safe without its repair.
    fn lacks_a_stack(&self, group: &[GroupMember]) -> bool {
        if self.wanted.is_patch_file() {
            return self.has_failed();
        }
        group.iter().any(|member| {
            let is_unrepaired = |reader: usize| {
                matches!(
                    self.results[reader],
                    StackResult::Failed(_) | StackResult::Declined | StackResult::HeldBack | StackResult::TakenBack
                )
            };
            // One that failed before this member's turn was planned with the edit, and with no repair.
            let was_planned_so = |reader: usize| {
                self.fix.rehearses()
                    && reader < member.index
                    && self.results[reader] == StackResult::Failed(Touched::No)
            };
            member.reached.iter().any(|&reader| is_unrepaired(reader) && !was_planned_so(reader))
        })
    }

    /// Another reader's earlier plan lacks these edits, so it no longer counts.
    fn note_written(&mut self, GroupMember { index, prepared, edits, reached, .. }: &GroupMember) {
        for &reader in reached {
            let session = &mut self.stacks[reader].session;
            let mut planned = prepared.others().iter().filter_map(|other| other.rehearsed.repaired.as_ref());
            let own = planned.find(|other| other.loaded.source.is_same_state(&session.loaded.source));
            *session = own.cloned().unwrap_or_else(|| session.without_plan());
        }
        self.stacks[*index].session = prepared.outcome();
        self.note_failed_readers(edits);
    }

    fn note_failed_readers(&mut self, edits: &[FileChange]) {
        let failed = self.readers_of(edits).filter(|&it| self.results[it] == StackResult::Failed(Touched::No));
        self.to_try_again.extend(Vec::from_iter(failed));
    }

    /// An export is carried out in the stacks' order, so there a second turn would not help.
    fn try_again(&mut self) {
        if self.fix.emit.is_some() || self.wanted.is_patch_file() {
            return;
        }
        for index in std::collections::BTreeSet::from_iter(std::mem::take(&mut self.to_try_again)) {
            let Ok(session) = self.stacks[index].session.reloaded() else { continue };
            let name = session.loaded.source.name();
            let text = format!("A later edit has changed the configuration of {name}, so it gets a second turn.");
            let _ = console::print(&[Line::default(), Line::plain(text)]);
            (self.stacks[index].session, self.results[index]) = (session, StackResult::Waiting);
            self.take_from(index);
        }
    }

    fn readers_of(&self, edits: &[FileChange]) -> impl Iterator<Item = usize> {
        let reads = |session: &Session| edits.iter().any(|change| session.loaded.reads(change));
        let all = if edits.is_empty() { 0 } else { self.stacks.len() };
        (0..all).filter(move |&index| reads(&self.stacks[index].session))
    }
}

impl From<WriteOutcome> for StackResult {
    fn from(outcome: WriteOutcome) -> Self {
        match outcome {
            WriteOutcome::Written(_) => Self::Written,
            WriteOutcome::Failed(problem) => Self::Failed(problem.touched),
            WriteOutcome::TakenBack => Self::TakenBack,
            WriteOutcome::NotTried => Self::HeldBack,
        }
    }
}

/// `None` where it has nothing to write. The plan of the stack as it is, which an earlier member has made, counts too.
fn permit_among(prepared: &Prepared, earlier: &[GroupMember]) -> Result<Option<Permit>> {
    let plans = Vec::from_iter(earlier.iter().flat_map(|member| member.prepared.others()));
    if !plans.is_empty() {
        let repaired = prepared.outcome();
        plans.iter().try_for_each(|other| other.require_no_worse(&prepared.review, &repaired))?;
    }
    prepared.review.has_own_work().then(|| prepared.permit.clone()).transpose()
}
