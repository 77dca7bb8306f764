//! Repairing several stacks, each after those that it depends on.
//!
//! Stacks that read one edit form a group, which is written whole or not at all. A group is planned only when its turn
//! has come, as its plans read what the earlier groups have written. One that fails does not stop the rest.

use std::process::ExitCode;

use super::exports::Exports;
use super::one_stack::Prepared;
use super::{Fix, WantedRepairs, writing};
use crate::cli::console;
use crate::problem::{Problem, Result, Touched};
use crate::render::export::ExportFormat;
use crate::render::{Line, Tone};
use crate::repair::FileChange;
use crate::workflow::{Estate, EstateStack, MultiStateScan, PendingRepairs, Session, WriteOutcome};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StackResult {
    Waiting,
    Unchanged,
    Previewed,
    Written,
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
    /// In a write, those of the present group. In a dry run, all so far.
    pending: PendingRepairs,
    pub written_edits: Vec<FileChange>,
    /// The stacks that had failed before an edit reached them. It may be what their repair lacked.
    to_try_again: Vec<usize>,
    exports: Exports,
}

/// A stack of the present group, by its place in the run.
type GroupMember = (usize, Prepared);

pub fn run(fix: &Fix, wanted: &WantedRepairs, survey: &MultiStateScan) -> Result<ExitCode> {
    if fix.out.is_some() || fix.emit.is_some_and(|it| !it.has_edits() && it != ExportFormat::Sh) {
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
    (0..survey.sessions.len()).for_each(|first| turns.take_group(first));
    turns.try_again();
    match fix.emit {
        // A part of a repair can do harm without the rest.
        Some(ExportFormat::Patch | ExportFormat::Diff) if turns.has_failed() => {}
        Some(format) => console::print_text(&turns.exports.text(format, &turns.pending))?,
        // A state may be written: a closed output must not turn that into a failure.
        None => _ = console::print(&turns.summary(survey)),
    }
    Ok(if turns.has_failed() || !survey.unreadable.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Turns<'_> {
    pub fn has_failed(&self) -> bool {
        self.results.iter().any(|result| matches!(result, StackResult::Failed(_)))
    }

    /// The group reaches from `first` to the last stack that reads one of its edits.
    fn take_group(&mut self, first: usize) {
        let is_patch_file = matches!(self.wanted, WantedRepairs::PatchFile(_));
        let (mut members, mut last) = (Vec::new(), if is_patch_file { self.stacks.len() - 1 } else { first });
        for index in first.. {
            if index > last {
                break;
            }
            if self.results[index] != StackResult::Waiting {
                continue;
            }
            self.stacks[index].awaits_repair = false;
            match self.prepare(index, &members) {
                Ok(prepared) => {
                    let edits = prepared.review.own_files();
                    let readers = self.readers_of(&edits).filter(|&it| self.results[it] == StackResult::Waiting);
                    last = readers.fold(last, usize::max);
                    members.push((index, prepared));
                }
                Err(problem) => {
                    console::fail(&problem);
                    self.results[index] = StackResult::Failed(problem.touched);
                    if self.fix.write && (is_patch_file || self.reads_pending_edit(index)) {
                        return self.hold_back(&members);
                    }
                }
            }
        }
        if self.fix.write {
            self.write(&members);
        }
    }

    /// Works out the stack's repair, plans it and shows it.
    fn prepare(&mut self, index: usize, earlier: &[GroupMember]) -> Result<Prepared> {
        let (fix, name) = (self.fix, self.stacks[index].session.loaded.source.name());
        let heading = [Line::default(), Line::new(Tone::Heading, format!("== {name}"))];
        if fix.emit.is_some() {
            console::tell(&heading)
        } else {
            console::print(&heading)?
        }
        let session = self.pending.assumed_by(&self.stacks[index].session);
        let always_plans = fix.emit.is_none() && !session.diagnosis.is_quiet();
        let estate = Estate { stacks: &self.stacks, pending: &self.pending, ..Estate::NONE };
        let prepared = Prepared::of(fix, self.wanted, &session, estate, always_plans)?;
        if !session.loaded.source.assumes_anything() {
            self.stacks[index].session = prepared.as_it_is().clone();
        }
        let has_work = prepared.review.has_own_work();
        match fix.emit {
            Some(format) => self.exports.add(&prepared, format)?,
            None if prepared.review.repairs.is_empty() && !has_work => {
                console::print(&[Line::plain("There is nothing here to write.")])?;
            }
            None => prepared.show(fix)?,
        }
        match require_permitted(&prepared, earlier) {
            Err(problem) if fix.changes_something() => return Err(problem.about(name)),
            Err(problem) => console::print(&[Line::new(Tone::Danger, format!("! Not yet: {}.", problem.what))])?,
            Ok(()) => {}
        }
        self.results[index] = if has_work { StackResult::Previewed } else { StackResult::Unchanged };
        if has_work {
            self.pending.add(prepared.to_write());
        }
        if !fix.write {
            self.note_failed_readers(&prepared.review.own_files());
        }
        Ok(prepared)
    }

    fn write(&mut self, members: &[GroupMember]) {
        let writers: Vec<_> = members.iter().filter(|(_, prepared)| prepared.review.has_own_work()).collect();
        let permits: Vec<_> = writers.iter().filter_map(|(_, prepared)| prepared.permit.clone().ok()).collect();
        self.pending = PendingRepairs::NONE;
        if permits.is_empty() {
            return;
        }
        if let Err(problem) = writing::require_yes(&permits, self.fix.yes) {
            console::fail(&problem);
            return writers.iter().for_each(|(index, _)| self.results[*index] = StackResult::Failed(Touched::No));
        }
        for ((index, _), outcome) in writers.iter().zip(writing::write_all(&permits)) {
            self.results[*index] = match outcome {
                WriteOutcome::Written(_) => StackResult::Written,
                WriteOutcome::Failed(problem) => StackResult::Failed(problem.touched),
                WriteOutcome::TakenBack => StackResult::TakenBack,
                WriteOutcome::NotTried => StackResult::HeldBack,
            };
        }
        let is_whole = writers.iter().all(|(index, _)| self.results[*index] == StackResult::Written);
        for (index, prepared) in members {
            match self.results[*index] {
                StackResult::Written => self.note_written(*index, prepared),
                StackResult::Unchanged if is_whole => self.stacks[*index].session = prepared.outcome(),
                StackResult::Failed(Touched::Yes | Touched::Maybe) => {
                    self.written_edits.extend(prepared.review.own_files());
                }
                _ => {}
            }
            if is_whole {
                self.note_failed_readers(&prepared.review.own_files());
            }
        }
    }

    /// Another reader's earlier plan lacks these edits, so it no longer counts.
    fn note_written(&mut self, index: usize, prepared: &Prepared) {
        let edits = prepared.review.own_files();
        for reader in Vec::from_iter(self.readers_of(&edits)) {
            let session = &mut self.stacks[reader].session;
            let mut planned = prepared.others().iter().filter_map(|other| other.rehearsed.repaired.as_ref());
            let own = planned.find(|other| other.loaded.source.is_same_state(&session.loaded.source));
            *session = own.cloned().unwrap_or_else(|| session.without_plan());
        }
        self.stacks[index].session = prepared.outcome();
        self.written_edits.extend(edits);
    }

    fn hold_back(&mut self, members: &[GroupMember]) {
        let is_patch_file = matches!(self.wanted, WantedRepairs::PatchFile(_));
        for index in 0..self.stacks.len() {
            let is_held = match self.results[index] {
                StackResult::Previewed => members.iter().any(|(member, _)| *member == index),
                StackResult::Waiting => is_patch_file || self.reads_pending_edit(index),
                _ => false,
            };
            if is_held {
                (self.results[index], self.stacks[index].awaits_repair) = (StackResult::HeldBack, false);
            }
        }
        self.pending = PendingRepairs::NONE;
    }

    fn note_failed_readers(&mut self, edits: &[FileChange]) {
        let failed = self.readers_of(edits).filter(|&it| self.results[it] == StackResult::Failed(Touched::No));
        self.to_try_again.extend(Vec::from_iter(failed));
    }

    /// An export is carried out in the stacks' order, so there a second turn would not help.
    fn try_again(&mut self) {
        if self.fix.emit.is_some() || matches!(self.wanted, WantedRepairs::PatchFile(_)) {
            return;
        }
        for index in std::collections::BTreeSet::from_iter(std::mem::take(&mut self.to_try_again)) {
            let Ok(session) = self.stacks[index].session.reloaded() else { continue };
            let name = session.loaded.source.name();
            let text = format!("A later edit has changed the configuration of {name}, so it gets a second turn.");
            let _ = console::print(&[Line::default(), Line::plain(text)]);
            (self.stacks[index].session, self.results[index]) = (session, StackResult::Waiting);
            self.take_group(index);
        }
    }

    fn readers_of(&self, edits: &[FileChange]) -> impl Iterator<Item = usize> {
        let reads = |session: &Session| edits.iter().any(|change| session.loaded.reads(change));
        let all = if edits.is_empty() { 0 } else { self.stacks.len() };
        (0..all).filter(move |&index| reads(&self.stacks[index].session))
    }

    fn reads_pending_edit(&self, index: usize) -> bool {
        !self.pending.edits_read_by(&self.stacks[index].session.loaded).is_empty()
    }
}

/// Its own plans must allow the repair. So must the plan of the stack as it is, which an earlier member has made.
fn require_permitted(prepared: &Prepared, earlier: &[GroupMember]) -> Result<()> {
    if prepared.review.has_own_work() {
        prepared.permit.as_ref().map_err(Problem::clone)?;
    }
    let mut plans = earlier.iter().flat_map(|(_, member)| member.others()).peekable();
    let Some(repaired) = plans.peek().map(|_| prepared.outcome()).filter(|it| it.evidence.planned.is_some()) else {
        return Ok(());
    };
    plans.try_for_each(|other| other.require_no_worse(&prepared.review, &repaired))
}
