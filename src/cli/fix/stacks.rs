//! Repairing several stacks, each after those that it depends on. One that fails does not stop the rest.
//!
//! A stack is planned only when its turn has come, as its plan reads what the earlier stacks have written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::one_stack::{self, Prepared};
use super::{Fix, WantedRepairs};
use crate::backend::canonical;
use crate::cli::console;
use crate::problem::{Problem, Result, Touched};
use crate::render::export::{self, ExportFormat};
use crate::render::file_diff::FileDiff;
use crate::render::verdict::Verdict;
use crate::render::{Line, Tone, estate, report};
use crate::repair::{FileChange, Handover};
use crate::words::{count, first_and_others};
use crate::workflow::{EstateStack, Loaded, MultiStateScan, Session};

#[derive(Clone, Copy, PartialEq, Eq)]
enum StackResult {
    Unchanged,
    Previewed,
    Written,
    Failed(Touched),
}

struct Turns<'a> {
    fix: &'a Fix,
    wanted: &'a WantedRepairs,
    /// Each stack as it is now.
    stacks: Vec<EstateStack>,
    /// Of those that have had their turn.
    results: Vec<StackResult>,
    /// The edits so far, by the path that a stack reads them by. Stacks can share a module or a file of variables.
    edits: BTreeMap<PathBuf, BTreeMap<PathBuf, FileChange>>,
    /// Each with its directory.
    scripts: Vec<(String, String)>,
    handover: Option<Handover>,
    exported: String,
}

pub fn run(fix: &Fix, wanted: &WantedRepairs, survey: &MultiStateScan) -> Result<ExitCode> {
    if fix.out.is_some() || fix.emit.is_some_and(|it| !it.has_edits() && it != ExportFormat::Sh) {
        return Err(Problem::new("--out and this --emit work on one stack, and there are several", "give one stack"));
    }
    // An address is wrong only if no stack has it.
    let refusal = |session: &Session| wanted.require_in(session).err();
    let refusals: Vec<_> = survey.sessions.iter().map(refusal).collect();
    if let Some(Some(problem)) = refusals.first().filter(|_| refusals.iter().all(Option::is_some)) {
        return Err(problem.clone());
    }
    survey.unreadable.iter().for_each(|(_, problem)| console::fail(problem));
    let stack = |(session, refusal): (&Session, &Option<_>)| EstateStack {
        session: session.clone(),
        awaits_repair: refusal.is_none(),
    };
    let stacks = survey.sessions.iter().zip(&refusals).map(stack).collect();
    let (results, edits, scripts, handover, exported) = Default::default();
    let mut turns = Turns { fix, wanted, stacks, results, edits, scripts, handover, exported };
    for index in 0..survey.sessions.len() {
        // A later part of a patch file may count on an edit that an earlier one has not made.
        let is_cut_short = matches!(wanted, WantedRepairs::PatchFile(_)) && turns.has_failed();
        let turn = if turns.stacks[index].awaits_repair && !is_cut_short {
            turns.take(index)
        } else {
            Ok(StackResult::Unchanged)
        };
        let result = turn.inspect_err(console::fail).unwrap_or_else(|problem| StackResult::Failed(problem.touched));
        turns.stacks[index].awaits_repair = result == StackResult::Previewed;
        turns.results.push(result);
    }
    let has_failed = !survey.unreadable.is_empty() || turns.has_failed();
    match fix.emit {
        // A part of a repair can do harm without the rest.
        Some(ExportFormat::Patch | ExportFormat::Diff) if turns.has_failed() => {}
        Some(format) => console::print_text(&turns.export_of_all(format))?,
        // A state may be written: a closed output must not turn that into a failure.
        None => _ = console::print(&turns.summary(survey, has_failed)),
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Turns<'_> {
    fn take(&mut self, index: usize) -> Result<StackResult> {
        let (fix, session) = (self.fix, &self.stacks[index].session);
        let label = session.loaded.source.name();
        let heading = [Line::default(), Line::new(Tone::Heading, format!("== {label}"))];
        if fix.emit.is_some() {
            console::tell(&heading)
        } else {
            console::print(&heading)?
        }
        let read = session.loaded.paths_read().iter().filter_map(|path| self.edits.get(path));
        let edits: Vec<_> = read.flat_map(BTreeMap::values).cloned().collect();
        let session = match edits.is_empty() {
            true => session.clone(),
            false if fix.write => session.reloaded()?,
            false => session.inheriting(edits),
        };
        let always_plans = fix.emit.is_none() && !session.diagnosis.is_quiet();
        let prepared = Prepared::of(fix, self.wanted, &session, &self.stacks, always_plans)?;
        let review = &prepared.review;
        self.stacks[index].session = prepared.as_it_is().clone();
        if let Some(format) = fix.emit {
            self.export(&prepared, format)?;
            return Ok(StackResult::Previewed);
        }
        if review.repairs.is_empty() && review.own_files().is_empty() {
            console::print(&[Line::plain("There is nothing here to write.")])?;
            return Ok(StackResult::Unchanged);
        }
        prepared.show(fix)?;
        if review.only_recovers() {
            return Ok(StackResult::Unchanged);
        }
        if !fix.write {
            self.note_edits(&review.files);
            let objection = prepared.permit.as_ref().err().map(|it| format!("! Not yet: {}.", it.what));
            console::print(&Vec::from_iter(objection.map(|text| Line::new(Tone::Danger, text))))?;
            return Ok(StackResult::Previewed);
        }
        one_stack::write(&prepared.permit.clone().map_err(|problem| problem.about(label))?, fix.yes)?;
        self.note_edits(&review.files);
        self.stacks[index].session = prepared.outcome();
        self.note_reached(&prepared, index);
        Ok(StackResult::Written)
    }

    fn has_failed(&self) -> bool {
        self.results.iter().any(|result| matches!(result, StackResult::Failed(_)))
    }

    /// A stack that reads another's outputs may be planned right only once that one is applied.
    fn apply_first(&self) -> Option<String> {
        let failed = self.results.iter().position(|it| matches!(it, StackResult::Failed(_)))?;
        let written = self.results[..failed].iter().rposition(|it| *it == StackResult::Written)?;
        let [reader, supplier] = [failed, written].map(|index| &self.stacks[index].session);
        reader.state().resources.iter().any(|resource| resource.reads_other_state()).then(|| {
            let (reader, guard) = (reader.loaded.source.name(), supplier.invocation.guard());
            format!("{reader} reads another stack's outputs. Run `{guard}`, and then the apply that it names. If the error stays, correct it.")
        })
    }

    fn edited_and_unrepaired(&self) -> Vec<String> {
        let failed = self.stacks.iter().zip(&self.results).filter(|(_, it)| matches!(it, StackResult::Failed(_)));
        let is_edited =
            |loaded: &&Loaded| self.fix.write && loaded.paths_read().iter().any(|it| self.edits.contains_key(it));
        failed.map(|(stack, _)| &*stack.session.loaded).filter(is_edited).map(|it| it.source.name()).collect()
    }

    fn note_edits(&mut self, changes: &[FileChange]) {
        for change in changes {
            let same_way = self.edits.entry(change.read_by_way_of().to_owned()).or_default();
            same_way.insert(change.path.clone(), change.clone());
        }
    }

    /// A stack that has had its turn was planned without these edits, so that plan no longer counts.
    fn note_reached(&mut self, prepared: &Prepared, index: usize) {
        for EstateStack { session, .. } in &mut self.stacks[..index] {
            let is_read = |change: &FileChange| session.loaded.paths_read().contains(change.read_by_way_of());
            if !prepared.review.files.iter().any(is_read) {
                continue;
            }
            let planned = prepared.reached().find(|other| other.loaded.source.is_same_state(&session.loaded.source));
            *session = planned.cloned().unwrap_or_else(|| session.without_plan());
        }
    }

    fn export(&mut self, prepared: &Prepared, format: ExportFormat) -> Result<()> {
        let (review, text) = (&prepared.review, prepared.export(format)?);
        self.note_edits(&review.files);
        match (format, review.session.loaded.source.directory()) {
            (ExportFormat::Diff, _) => {}
            (ExportFormat::Patch, _) => {
                let mut own = prepared.permit.clone()?.handover()?;
                let parts = std::mem::take(&mut own.stacks).into_iter().filter(|part| !part.is_empty());
                self.handover.get_or_insert(own).stacks.extend(parts);
            }
            (ExportFormat::Sh, Some(directory)) => self.scripts.push((directory.to_string_lossy().into_owned(), text)),
            (ExportFormat::Sh, None) => {
                return Err(Problem::new("a script for several stacks needs their directories", "give one stack"));
            }
            _ => self.exported += &format!("{text}\n"),
        }
        Ok(())
    }

    fn export_of_all(&self, format: ExportFormat) -> String {
        match format {
            ExportFormat::Diff => {
                let changes: Vec<_> = self.edits.values().flat_map(BTreeMap::values).cloned().collect();
                let diff = FileDiff::to_apply(&changes, &canonical(Path::new(".")));
                console::tell(&Vec::from_iter(diff.advice()));
                diff.text
            }
            ExportFormat::Patch => self.handover.as_ref().map(Handover::text).unwrap_or_default(),
            ExportFormat::Sh if !self.scripts.is_empty() => export::joined(&self.scripts),
            _ => self.exported.clone(),
        }
    }

    /// Says exactly which stacks were changed, and what follows.
    fn summary(&self, survey: &MultiStateScan, has_failed: bool) -> Vec<Line> {
        let result = |(stack, result): (&EstateStack, &StackResult)| {
            let (tone, text) = match result {
                StackResult::Unchanged => (Tone::Plain, "not changed"),
                StackResult::Previewed => (Tone::Plain, "not changed: this was a dry run"),
                StackResult::Written => (Tone::Good, "changed"),
                StackResult::Failed(Touched::No) => (Tone::Danger, "not changed: see its error"),
                StackResult::Failed(_) => (Tone::Danger, "may be changed: see its error"),
            };
            (stack.session.loaded.source.name(), tone, text)
        };
        let unread = survey
            .unreadable
            .iter()
            .map(|(label, _)| (label.clone(), Tone::Danger, "not changed: it could not be read"));
        let rows: Vec<_> = self.stacks.iter().zip(&self.results).map(result).chain(unread).collect();
        let width = rows.iter().map(|(label, ..)| label.chars().count()).max().unwrap_or(0);
        let rows = rows.iter().map(|(label, tone, text)| Line::plain(format!("{label:width$}  ")).with(*tone, text));
        let gap = || vec![Line::default()];
        [gap(), rows.collect(), gap(), report::ending(&[], &self.verdict(survey, has_failed))].concat()
    }

    fn verdict(&self, survey: &MultiStateScan, has_failed: bool) -> Verdict {
        let (whole, mut report) = (survey.whole.clone().unwrap_or_default(), survey.report());
        report.states = self.stacks.iter().map(|stack| stack.session.scanned()).collect();
        let number = |wanted| self.results.iter().filter(|result| **result == wanted).count();
        let changed = format!(
            "tfmend changed {} of {}.",
            number(StackResult::Written),
            count(self.stacks.len() + survey.unreadable.len(), "stack")
        );
        if has_failed {
            let exposed = first_and_others(&self.edited_and_unrepaired(), "stack").map(|names| {
                format!(
                    " The edit is made for {names} too, where the repair failed. To take it back, run `{}`.",
                    whole.undo()
                )
            });
            let text = format!("{changed} Do not apply yet.{}", exposed.unwrap_or_default());
            let next = vec![self.fix.again(&whole, if self.fix.write { &["--write"] } else { &[] })];
            let correct = || "Correct the error that is shown above.".to_owned();
            Verdict { text, next, by_hand: vec![self.apply_first().unwrap_or_else(correct)] }
        } else if number(StackResult::Previewed) > 0 {
            Verdict {
                text: "This was a dry run, so nothing was written.".to_owned(),
                next: vec![self.fix.again(&whole, &["--write"])],
                by_hand: Vec::new(),
            }
        } else {
            let verdict = estate::after_repair(&report, &whole);
            Verdict { text: format!("{changed} {}", verdict.text), ..verdict }
        }
    }
}
