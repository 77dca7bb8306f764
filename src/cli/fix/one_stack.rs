//! Previewing, planning and writing the repair of one stack.

use super::{Fix, WantedRepairs, quick_write, write};
use crate::cli::console;
use crate::problem::Result;
use crate::render::export::ExportFormat;
use crate::render::verdict::Verdict;
use crate::render::{Line, NextStep, Tone, diff, report};
use crate::words::sentence;
use crate::workflow::{
    Destination, Estate, Grounds, OtherRehearsal, Permission, Permit, RehearsalOptions, Rehearsed, Review, Session,
};

/// A repair, and what its plans say.
pub struct Prepared {
    pub review: Review,
    rehearsed: Option<Rehearsed>,
    /// What lets it be written or exported, or why it must not be.
    pub permit: Result<Permit>,
}

/// The same before the permit, which has to wait for the cloud's second look.
pub struct PlannedRepair {
    pub review: Review,
    pub rehearsed: Option<Rehearsed>,
}

pub fn run(fix: &Fix, wanted: &WantedRepairs, session: &Session) -> Result<()> {
    let planned = PlannedRepair::of(fix, wanted, session, Estate::NONE, fix.rehearse);
    if let Ok(PlannedRepair { review, rehearsed: Some(quick) }) = &planned
        && quick.is_quick()
        && matches!(quick.decision, Permission::Allowed)
        && let Some(ended) = quick_write::run(fix, review, quick)
    {
        return ended;
    }
    if let Some(corrected) = console::with_progress("Checking the cloud", |say| session.corrected_by_second_look(say)) {
        return run(fix, wanted, &corrected);
    }
    let prepared = planned?.permitted(fix);
    let review = &prepared.review;
    if let Some(format) = fix.emit {
        prepared.tell_about_export(format);
        return console::print_text(&prepared.permit.clone()?.export()?);
    }
    if review.is_already_applied() {
        let text = "The patch is already applied. Nothing was written.".to_owned();
        return console::print(&report::ending(
            &[],
            &Verdict::new(text, vec![NextStep::scan(&session.invocation, &[])]),
        ));
    }
    if review.is_empty() {
        console::print(&[Line::new(Tone::Heading, "There is nothing here to write or to recover."), Line::default()])?;
        return console::print(&review.session.report().lines(false));
    }
    prepared.show(fix)?;
    match (&fix.out, prepared.permit.clone()) {
        _ if !review.has_work() => {
            let verdict = prepared.as_it_is().scanned().verdict();
            ending(Verdict { text: format!("No state was written. {}", verdict.text), ..verdict })
        }
        (_, Err(problem)) if fix.changes_something() => Err(problem),
        (_, Err(problem)) => {
            let text = format!("Do not write this: {}.", problem.what);
            let next = vec![fix.again(&session.invocation, &["--rehearse"])];
            ending(Verdict { text, next, by_hand: vec![sentence(&problem.next)] })
        }
        (Some(path), Ok(permit)) => permit.save(path).map(|written| console::tell(&written.lines)),
        (None, Ok(permit)) if fix.write => {
            // With no evidence, what follows the write does not depend on the history, so it need not wait for the disk.
            let is_independent = session.evidence.checked().is_none()
                && session.evidence.previous.is_none()
                && session.evidence.logs.is_empty();
            let (written, early) = std::thread::scope(|scope| {
                let early = scope.spawn(|| is_independent.then(|| prepared.outcome()));
                (write(&permit, fix.yes), early.join().ok().flatten())
            });
            written?;
            // The state is written: a closed output must not turn that into a failure.
            let _ = ending(early.unwrap_or_else(|| prepared.outcome()).scanned().verdict());
            Ok(())
        }
        (None, Ok(_)) => ending(prepared.dry_run_verdict(fix)),
    }
}

pub fn ending(verdict: Verdict) -> Result<()> {
    console::print(&[vec![Line::default()], report::ending(&[], &verdict)].concat())
}

/// The edits, and then the changes to the state.
pub fn preview(review: &Review) -> Vec<Line> {
    let parts = [review.file_diff().lines(), diff::unified(&review.diff())];
    parts.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&Line::default())
}

impl PlannedRepair {
    fn of(fix: &Fix, wanted: &WantedRepairs, session: &Session, estate: Estate, always_plans: bool) -> Result<Self> {
        let part = match wanted {
            WantedRepairs::PatchFile(handover) => Some(WantedRepairs::part_for(handover, session)?),
            WantedRepairs::Selection(_) => None,
        };
        let makes_edits = part.map_or(fix.makes_edits(), |part| !part.edits.is_empty());
        let review_of = |session: &Session| match wanted {
            WantedRepairs::PatchFile(handover) => session.review_part(WantedRepairs::part_for(handover, session)?),
            WantedRepairs::Selection(selection) => {
                let moved = makes_edits.then(|| session.with_moved_blocks(selection)).transpose()?;
                let (session, selection) =
                    moved.as_ref().map_or((session, selection), |(session, rest)| (session, rest));
                let edited = makes_edits.then(|| session.edited(&|address| selection.covers(address))).transpose()?;
                let session = edited.as_ref().unwrap_or(session);
                // An edit or a plan can bring up an adoption that the scan did not have.
                let read = || session.with_values_to_adopt(&|it| selection.names_for_adoption(it), &|_| {});
                let informed = wanted.may_adopt().then(read).flatten();
                let session = informed.as_ref().unwrap_or(session);
                session.review(&selection.stage(session.case(), &session.diagnosis)?)
            }
        };
        let choose = |session: &Session| review_of(session).map(|review| review.with_readers_among(estate.stacks));
        let require_approved = |review: &Review| part.map_or(Ok(()), |part| review.require_edits_of(part));
        let review = choose(session)?;
        if fix.write && (review.preview.is_some() || !review.files.is_empty()) {
            review.writable()?;
        }
        if !fix.rehearses() || review.is_already_applied() {
            require_approved(&review)?;
            return Ok(Self { review, rehearsed: None });
        }
        let choose = &|session: &Session| choose(session).ok();
        // With --rehearse a write waits for the whole plan, and so does each of several stacks.
        let takes_quick_answer = fix.write && !fix.rehearse && estate.stacks.is_empty();
        let options =
            RehearsalOptions { estate: Estate { choose, ..estate }, always_plans, makes_edits, takes_quick_answer };
        let (review, rehearsed) = console::with_progress("Planning", |say| review.rehearse_and_revise(&options, say))?;
        require_approved(&review)?;
        Ok(Self { review, rehearsed })
    }

    pub fn permitted(self, fix: &Fix) -> Prepared {
        let Self { review, rehearsed } = self;
        let destination = match (fix.emit, &fix.out) {
            (Some(format), _) => Destination::Export(format),
            (None, Some(_)) => Destination::Copy,
            (None, None) => Destination::Source,
        };
        let permit = match rehearsed.as_ref().map(|rehearsed| &rehearsed.decision) {
            _ if !fix.rehearses() || review.is_already_applied() => review.permit(destination, Grounds::Overruled),
            Some(Permission::Unproven(why)) if fix.rehearse => Err(why.clone()),
            _ => review.permit(destination, Grounds::Plans(rehearsed.as_ref())),
        };
        Prepared { review, rehearsed, permit }
    }
}

impl Prepared {
    /// With `always_plans`, the stack is planned also where it has nothing to write.
    pub fn of(
        fix: &Fix,
        wanted: &WantedRepairs,
        session: &Session,
        estate: Estate,
        always_plans: bool,
    ) -> Result<Self> {
        Ok(PlannedRepair::of(fix, wanted, session, estate, always_plans)?.permitted(fix))
    }

    /// The plans of the other stacks that read an edited file.
    pub fn others(&self) -> &[OtherRehearsal] {
        self.rehearsed.as_ref().map_or(&[], |rehearsed| &rehearsed.others)
    }

    pub fn to_write(&self) -> &Review {
        self.rehearsed.as_ref().map_or(&self.review, |it| it.to_write(&self.review).0)
    }

    /// The session if nothing is written.
    pub fn as_it_is(&self) -> &Session {
        self.review.session_as_it_is()
    }

    /// The session after the write, with its plan where there is one.
    pub fn outcome(&self) -> Session {
        let repaired = self.rehearsed.as_ref().and_then(|it| it.to_write(&self.review).1);
        repaired.cloned().unwrap_or_else(|| self.to_write().outcome())
    }

    pub fn tell_about_export(&self, format: ExportFormat) {
        console::tell(
            &[self.notes(), self.review.reach(), self.review.left_out_of(format).into_iter().collect(), self.plans()]
                .concat(),
        );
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

    pub fn plans(&self) -> Vec<Line> {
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
