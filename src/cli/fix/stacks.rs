//! Repairing several stacks, each after those that it depends on. One that fails does not stop the rest.
//!
//! A stack is planned only when its turn has come, as its plan reads what the earlier stacks have written.

use std::process::ExitCode;

use super::Fix;
use super::one_stack::{self, Prepared};
use crate::cli::console;
use crate::problem::{Problem, Result, Touched};
use crate::render::export::{self, ExportFormat};
use crate::render::verdict::Verdict;
use crate::render::{Line, Tone, estate, report};
use crate::repair::{FileChange, Selection};
use crate::words::count;
use crate::workflow::{MultiStateScan, Session};

#[derive(Clone, Copy, PartialEq, Eq)]
enum StackResult {
    Unchanged,
    Previewed,
    Written,
    Failed(Touched),
}

struct Turns<'a> {
    fix: &'a Fix,
    selection: &'a Selection,
    /// Each stack that has had its turn, as it is now.
    done: Vec<(Session, StackResult)>,
    /// The edits so far. Stacks can share a module or a file of variables.
    edits: Vec<FileChange>,
    /// Each with its directory.
    scripts: Vec<(String, String)>,
    exported: String,
}

pub fn run(fix: &Fix, selection: &Selection, survey: &MultiStateScan) -> Result<ExitCode> {
    if fix.from.is_some() || fix.out.is_some() || fix.emit.is_some_and(|it| !it.has_edits() && it != ExportFormat::Sh) {
        return Err(Problem::new(
            "--from, --out and this --emit work on one stack, and there are several",
            "give one stack",
        ));
    }
    // An address is wrong only if no stack has it.
    let refusal = |session: &Session| selection.stage(session.case(), &session.diagnosis).err();
    let refusals: Vec<_> = survey.sessions.iter().map(refusal).collect();
    if let Some(Some(problem)) = refusals.first().filter(|_| refusals.iter().all(Option::is_some)) {
        return Err(problem.clone());
    }
    survey.unreadable.iter().for_each(|(_, problem)| console::fail(problem));
    let mut turns =
        Turns { fix, selection, done: Vec::new(), edits: Vec::new(), scripts: Vec::new(), exported: String::new() };
    for (session, refusal) in survey.sessions.iter().zip(refusals) {
        let turn = if refusal.is_some() { Ok((session.clone(), StackResult::Unchanged)) } else { turns.take(session) };
        turns.done.push(turn.unwrap_or_else(|problem| {
            console::fail(&problem);
            (session.clone(), StackResult::Failed(problem.touched))
        }));
    }
    let has_failed =
        !survey.unreadable.is_empty() || turns.done.iter().any(|(_, it)| matches!(it, StackResult::Failed(_)));
    match fix.emit {
        Some(_) => console::print_text(&turns.exported)?,
        // A state may be written: a closed output must not turn that into a failure.
        None => _ = console::print(&turns.summary(survey, has_failed)),
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Turns<'_> {
    fn take(&mut self, session: &Session) -> Result<(Session, StackResult)> {
        let (fix, label) = (self.fix, session.loaded.source.label());
        let heading = [Line::default(), Line::new(Tone::Heading, format!("== {label}"))];
        if fix.emit.is_some() {
            console::tell(&heading)
        } else {
            console::print(&heading)?
        }
        let session = match self.edits.is_empty() {
            true => session.clone(),
            false if fix.write => session.reloaded()?,
            false => session.assuming(self.edits.clone()),
        };
        let prepared =
            Prepared::of(fix, self.selection, &session, fix.emit.is_none() && !session.diagnosis.is_quiet())?;
        let (review, as_it_is) = (&prepared.review, prepared.as_it_is().clone());
        if let Some(format) = fix.emit {
            self.export(&prepared, format)?;
            return Ok((as_it_is, StackResult::Previewed));
        }
        if review.repairs.is_empty() && (review.files.is_empty() || review.files == self.edits) {
            console::print(&[Line::plain("There is nothing here to write.")])?;
            return Ok((as_it_is, StackResult::Unchanged));
        }
        prepared.show(fix)?;
        if review.only_recovers() {
            return Ok((as_it_is, StackResult::Unchanged));
        }
        if !fix.write {
            self.edits.clone_from(&review.files);
            let objection =
                prepared.objection.iter().map(|it| Line::new(Tone::Danger, format!("! Not yet: {}.", it.what)));
            return console::print(&objection.collect::<Vec<_>>()).map(|()| (as_it_is, StackResult::Previewed));
        }
        prepared.objection.clone().map_or(Ok(()), |problem| Err(problem.about(label)))?;
        one_stack::write(prepared.to_write(), fix.yes)?;
        self.edits.extend(review.files.iter().cloned());
        Ok((prepared.outcome(), StackResult::Written))
    }

    fn export(&mut self, prepared: &Prepared, format: ExportFormat) -> Result<()> {
        let (review, text) = (&prepared.review, prepared.export(format)?);
        self.edits.clone_from(&review.files);
        match (format, review.session.loaded.source.directory()) {
            // Each stack's diff has the earlier stacks' edits too.
            (ExportFormat::Diff, _) => self.exported = text,
            (ExportFormat::Sh, Some(directory)) => {
                self.scripts.push((directory.to_string_lossy().into_owned(), text));
                self.exported = export::joined(&self.scripts);
            }
            (ExportFormat::Sh, None) => {
                return Err(Problem::new("a script for several stacks needs their directories", "give one stack"));
            }
            _ => self.exported += &format!("{text}\n"),
        }
        Ok(())
    }

    /// Says exactly which stacks were changed, and what follows.
    fn summary(&self, survey: &MultiStateScan, has_failed: bool) -> Vec<Line> {
        let result = |(session, result): &(Session, StackResult)| match result {
            StackResult::Unchanged => (session.loaded.source.label(), Tone::Plain, "not changed"),
            StackResult::Previewed => (session.loaded.source.label(), Tone::Plain, "not changed: this was a dry run"),
            StackResult::Written => (session.loaded.source.label(), Tone::Good, "changed"),
            StackResult::Failed(Touched::No) => {
                (session.loaded.source.label(), Tone::Danger, "not changed: see its error")
            }
            StackResult::Failed(_) => (session.loaded.source.label(), Tone::Danger, "may be changed: see its error"),
        };
        let unread = survey
            .unreadable
            .iter()
            .map(|(label, _)| (label.clone(), Tone::Danger, "not changed: it could not be read"));
        let rows: Vec<_> = self.done.iter().map(result).chain(unread).collect();
        let width = rows.iter().map(|(label, ..)| label.chars().count()).max().unwrap_or(0);
        let rows = rows.iter().map(|(label, tone, text)| Line::plain(format!("{label:width$}  ")).with(*tone, text));
        let gap = || vec![Line::default()];
        [gap(), rows.collect(), gap(), report::ending(&[], &self.verdict(survey, has_failed))].concat()
    }

    fn verdict(&self, survey: &MultiStateScan, has_failed: bool) -> Verdict {
        let (whole, mut report) = (survey.whole.clone().unwrap_or_default(), survey.report());
        report.states = self.done.iter().map(|(session, _)| session.scanned()).collect();
        let number = |wanted| self.done.iter().filter(|(_, result)| *result == wanted).count();
        let changed = format!(
            "tfmend changed {} of {}.",
            number(StackResult::Written),
            count(self.done.len() + survey.unreadable.len(), "stack")
        );
        if has_failed {
            let text = format!("{changed} Do not apply yet.");
            let next = vec![self.fix.again(&whole, if self.fix.write { &["--write"] } else { &[] })];
            Verdict { text, next, by_hand: vec!["Correct the error that is shown above.".to_owned()] }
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
