//! Previewing, planning and writing the repair of one stack.

use super::Fix;
use crate::backend::platform::Hold;
use crate::cli::console;
use crate::problem::{Problem, Result};
use crate::render::export::ExportFormat;
use crate::render::verdict::Verdict;
use crate::render::{Line, Tone, diff, report};
use crate::repair::Selection;
use crate::words::sentence;
use crate::workflow::{Permission, Rehearsed, Review, Revision, Session};

/// A repair, and what its plans say.
pub struct Prepared {
    pub review: Review,
    rehearsed: Option<Rehearsed>,
    /// Why it must not be written or exported.
    pub objection: Option<Problem>,
}

pub fn run(fix: &Fix, selection: &Selection, session: &Session) -> Result<()> {
    let prepared = Prepared::of(fix, selection, session, fix.rehearse)?;
    let review = &prepared.review;
    if let Some(format) = fix.emit {
        return console::print_text(&prepared.export(format)?);
    }
    if review.is_already_applied() {
        let text = "The patch is already applied. Nothing was written.".to_owned();
        return console::print(&report::ending(&[], &Verdict::new(text, vec![session.invocation.tfmend("scan", &[])])));
    }
    if review.is_empty() {
        console::print(&[Line::new(Tone::Heading, "There is nothing here to write or to recover."), Line::default()])?;
        return console::print(&review.session.report().lines(false));
    }
    prepared.show(fix)?;
    let ending = |verdict| console::print(&[vec![Line::default()], report::ending(&[], &verdict)].concat());
    match (&fix.out, prepared.objection.clone()) {
        _ if review.only_recovers() => {
            let verdict = prepared.as_it_is().scanned().verdict();
            ending(Verdict { text: format!("No state was written. {}", verdict.text), ..verdict })
        }
        (_, Some(problem)) if fix.changes_something() => Err(problem),
        (_, Some(problem)) => {
            let text = format!("Do not write this: {}.", problem.what);
            let next = vec![fix.again(&session.invocation, &["--rehearse"])];
            ending(Verdict { text, next, by_hand: vec![sentence(&problem.next)] })
        }
        (Some(path), None) => prepared.to_write().write_copy(path).map(|written| console::tell(&written.lines)),
        (None, None) if fix.write => {
            write(prepared.to_write(), fix.yes)?;
            // The state is written: a closed output must not turn that into a failure.
            let _ = ending(prepared.outcome().scanned().verdict());
            Ok(())
        }
        (None, None) => ending(prepared.dry_run_verdict(fix)),
    }
}

/// The edits, and then the changes to the state.
pub fn preview(review: &Review) -> Vec<Line> {
    let parts = [review.file_diff().lines(), diff::unified(&review.diff())];
    parts.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&Line::default())
}

/// Asks, unless told yes, and writes.
pub fn write(review: &Review, yes: bool) -> Result<()> {
    let question = match (review.writable()?.changes_state(), review.files.is_empty()) {
        (_, true) => "Write this to the state?",
        (true, false) => "Make these edits, and write this to the state?",
        (false, false) => "Make these edits?",
    };
    match if yes { Some(true) } else { console::confirm(question) } {
        Some(true) => {}
        Some(false) => return Err(Problem::new("you did not say yes", "run it again when you are ready")),
        None => {
            return Err(Problem::new(
                "a write needs a yes, and there is no terminal to ask on",
                "read the diff, then add --yes",
            ));
        }
    }
    // Ctrl-C waits until the operator has been told what became of the state.
    let hold = Hold::begin();
    let written = console::with_progress("Writing the state", |_| review.write());
    if let (Err(problem), true) = (&written, hold.is_signal_waiting()) {
        console::fail(problem);
    }
    written.map(|written| console::tell(&written.lines))
}

impl Prepared {
    /// With `always_plans`, the stack is planned also where it has nothing to write.
    pub fn of(fix: &Fix, selection: &Selection, session: &Session, always_plans: bool) -> Result<Self> {
        let choose = |session: &Session| {
            let edited = fix.makes_edits().then(|| session.edited(&|address| selection.covers(address)));
            let session = edited.as_ref().unwrap_or(session);
            match &fix.from {
                Some(path) => session.review_file(path),
                None => session.review(&selection.stage(session.case(), &session.diagnosis)?),
            }
        };
        let review = choose(session)?;
        if fix.write && (review.preview.is_some() || !review.files.is_empty()) {
            review.writable()?;
        }
        if !fix.rehearses() || review.is_already_applied() {
            return Ok(Self { review, rehearsed: None, objection: None });
        }
        // A patch file is fixed, and may have come on standard input.
        let choose_again = &|session: &Session| fix.from.is_none().then(|| choose(session).ok()).flatten();
        let revision = Revision { choose_again, always_plans, makes_edits: fix.makes_edits() };
        let (review, rehearsed) = console::with_progress("Planning", |say| review.rehearse_and_revise(&revision, say))?;
        let objection = rehearsed.as_ref().and_then(|rehearsed| match &rehearsed.decision {
            Permission::Unproven(why) if fix.rehearse => Some(why.clone()),
            // A patch file does nothing until tfmend writes it, and a diff changes no state.
            Permission::Unproven(_) if matches!(fix.emit, Some(ExportFormat::Patch | ExportFormat::Diff)) => None,
            _ => rehearsed.objection(&review),
        });
        Ok(Self { review, rehearsed, objection })
    }

    pub fn to_write(&self) -> &Review {
        self.rehearsed.as_ref().map_or(&self.review, |it| it.to_write(&self.review).0)
    }

    /// The session if nothing is written.
    pub fn as_it_is(&self) -> &Session {
        self.review.session.unedited.as_deref().unwrap_or(&self.review.session)
    }

    /// The session after the write, with its plan where there is one.
    pub fn outcome(&self) -> Session {
        let repaired = self.rehearsed.as_ref().and_then(|it| it.to_write(&self.review).1);
        repaired.cloned().unwrap_or_else(|| self.to_write().outcome())
    }

    pub fn export(&self, format: ExportFormat) -> Result<String> {
        console::tell(&[self.notes(), self.review.left_out_of(format).into_iter().collect(), self.plans()].concat());
        self.objection.clone().map_or_else(|| Ok(self.review.export(format)), Err)
    }

    pub fn show(&self, fix: &Fix) -> Result<()> {
        let review = self.to_write();
        // Where no plan can run at all, the checks say this.
        let left_out =
            review.imports_left_out().filter(|_| fix.changes_something() && review.session.invocation.can_plan);
        console::print(
            &[preview(review), vec![Line::default()], review.checks(), self.plans(), Vec::from_iter(left_out)].concat(),
        )?;
        console::tell(&self.notes());
        Ok(())
    }

    fn plans(&self) -> Vec<Line> {
        self.rehearsed.as_ref().map_or_else(Vec::new, |it| [vec![Line::default()], it.lines()].concat())
    }

    fn notes(&self) -> Vec<Line> {
        let notes = self.review.session.report().notes();
        notes.iter().map(|note| Line::new(Tone::Heading, "Note: ").with(Tone::Plain, note)).collect()
    }

    fn dry_run_verdict(&self, fix: &Fix) -> Verdict {
        let (review, mut text) = (self.to_write(), "This was a dry run, so nothing was written.".to_owned());
        let invocation = &review.session.invocation;
        if fix.rehearse {
            text += &format!(" This is what a write would lead to. {}", self.outcome().scanned().verdict().text);
        }
        let can_write = review.preview.is_some() || !review.files.is_empty() || invocation.can_plan;
        Verdict {
            text,
            next: vec![fix.again(invocation, if can_write { invocation.writing } else { &["--emit", "sh"] })],
            by_hand: Vec::new(),
        }
    }
}
