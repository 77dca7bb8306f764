//! From the review to a write, and what follows one.

use std::sync::Arc;

use super::{Acted, require};
use crate::backend::Cancel;
use crate::problem::Problem;
use crate::render::{Line, Tone, verdict};
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action;
use crate::tui::message::{Replanning, Task};
use crate::tui::model::{
    Dialog, DialogPurpose, FindingList, ListRow, Model, OnYes, OpenReview, Page, Reviewed, Sheet, Staged, Tab,
};
use crate::words::{count, in_a_row, sentence};
use crate::workflow::{Destination, Permit, Review};

impl Model {
    pub(super) fn write(&mut self) -> Acted {
        let (permits, reviewed) = (self.permits(Destination::Source)?, self.reviewed()?);
        self.start(Task::Write(self.loaded()?, reviewed, permits, self.rehearsed().cloned()), Some(Action::Write));
        Ok(())
    }

    pub(super) fn permits(&self, destination: Destination) -> Acted<Vec<Permit>> {
        let must_wait =
            if destination == Destination::Source { self.write_awaits_plan() } else { self.is_rehearsing() };
        require(!must_wait, "The plan is still running. Wait for its verdict.")?;
        match self.second_looks.outcome() {
            Some(true) => {}
            Some(false) => {
                return Err(format!("The cloud has changed. Press {} to ask it again.", self.key(Action::Check)));
            }
            None => return Err("tfmend takes a second look at what seems deleted. Try again in a moment.".to_owned()),
        }
        let OpenReview { reviewed, is_overruled, .. } = self.review.as_ref().ok_or("No review is open.")?;
        let permits = reviewed.joint.permits(destination, self.rehearsed().map(|it| &**it), *is_overruled);
        let save = self.key(Action::Save);
        permits.map_err(|problem| format!("{} To export it anyway, press {save}.", sentence(&problem.what)))
    }

    pub(super) fn ask_to_write(&mut self) -> Acted {
        self.may_write()?;
        // The new answer replaces an earlier yes.
        self.writes_if_allowed = false;
        let reviewed = self.reviewed()?;
        let (copy, save) = (self.key(Action::Copy), self.key(Action::Save));
        require(
            reviewed.joint.has_work(),
            if reviewed.joint.total(|review| review.repairs.refills.len()) == 0 {
                format!("The state needs no change. Run what is shown; {copy} copies it.")
            } else {
                format!("First refill the successor. {save} saves the script.")
            },
        )?;
        if let Some(problem) = &reviewed.unwritable {
            return Err(format!("No write is possible: {}. {save} exports the repair instead.", problem.what));
        }
        let is_writable = |review: &Review| review.preview.is_some() || !review.files.is_empty();
        require(
            self.write_awaits_plan() || self.to_write(&reviewed).all(is_writable),
            format!("No write is possible: no plan has made the import. {save} exports the repair instead."),
        )?;
        let objections = self.objections();
        if objections.is_empty() || self.write_awaits_plan() {
            self.confirm_write(&reviewed);
        } else {
            self.prompt(self.overruling(&objections, Destination::Source));
        }
        Ok(())
    }

    /// Where a plan shows new harm, the operator types the address of what is harmed.
    pub(super) fn overruling(&self, objections: &[Problem], destination: Destination) -> DialogPurpose {
        let harmed = self.rehearsed().and_then(|rehearsed| rehearsed.newly_harmed()).map(ToString::to_string);
        DialogPurpose::Overrule {
            destination,
            answer: harmed.unwrap_or_else(|| "yes".to_owned()),
            why: objections.iter().map(|problem| sentence(&problem.what)).collect(),
        }
    }

    fn to_write<'a>(&'a self, reviewed: &'a Reviewed) -> impl Iterator<Item = &'a Review> {
        reviewed.joint.to_write(self.rehearsed().map(|it| &**it))
    }

    pub(super) fn confirm_write(&mut self, reviewed: &Reviewed) {
        self.show_review_tab(Tab::Diff);
        let title = match (reviewed.changes(), self.to_write(reviewed).count()) {
            (0, _) => "Make these edits?",
            (_, 1) => "Write the state?",
            _ => "Write the states?",
        };
        self.open(title, self.write_question(reviewed), Dialog::Question(OnYes::Write));
    }

    pub(super) fn write_question(&self, reviewed: &Reviewed) -> Vec<Line> {
        let changed = self.to_write(reviewed).filter(|it| it.preview.is_some() || !it.repairs.imports.is_empty());
        let sources = Vec::from_iter(changed.map(|review| &review.session.loaded.source));
        let source = match sources[..] {
            [only] if reviewed.joint.survey.whole.is_none() => only.describe(),
            _ => in_a_row(&Vec::from_iter(sources.iter().map(|source| source.name()))),
        };
        let changes = count(reviewed.changes(), "change");
        let what = match (reviewed.changes(), reviewed.edited_files()) {
            (_, 0) => format!("{changes} to {source}"),
            (0, files) => format!("Edits to {}", count(files, "file")),
            (_, files) => format!("{changes} to {source}, and edits to {}", count(files, "file")),
        };
        let mut lines = vec![Line::plain(format!("{what}, after a backup."))];
        if let harmful @ 1.. = reviewed.joint.total(|review| review.repairs.dangers.len()) {
            lines.push(Line::new(Tone::Danger, format!("You staged {}.", count(harmful, "HARMFUL repair"))));
        }
        if self.write_awaits_plan() {
            lines.push(Line::plain("The plan is still running. The write follows only if the plan shows no new harm."));
        } else {
            lines.extend(self.objections().iter().map(|problem| Line::new(Tone::Danger, sentence(&problem.what))));
            let mut planned =
                self.rehearsed().into_iter().flat_map(|it| &it.members).filter_map(|it| it.repaired.as_ref());
            if let Some(harm) = planned.find_map(|session| verdict::danger(&session.diagnosis)) {
                lines.push(Line::new(Tone::Warning, format!("After this write, an apply would still {harm}.")));
            }
            if self.rehearsed().is_some_and(|rehearsed| rehearsed.is_quick()) {
                lines.push(Line::plain("A quick plan allows this. Only the whole plan says whether to apply."));
            }
            lines.extend(self.to_write(reviewed).filter_map(Review::imports_left_out));
        }
        if reviewed.joint.total(|review| review.repairs.recover.len()) > 0 {
            lines.push(Line::new(Tone::Warning, "This recovers nothing: that command is yours to run."));
        }
        lines
    }

    pub fn asks_to_write(&self) -> bool {
        matches!(self.sheet, Some(Sheet { dialog: Dialog::Question(OnYes::Write), .. }))
    }

    pub(super) fn note_write(&mut self, lines: Vec<Line>, estate: Arc<EstateScene>) {
        let (replanning, cancel) = match (self.whole_rehearsal.take(), self.rehearsed()) {
            (Some(whole), _) => (Replanning::AfterWhole(whole.clone()), whole.cancel),
            // The operator stopped the whole plan, so it runs now. That is needless if they overruled a refusal by the
            // quick plan.
            (_, Some(quick)) if quick.is_quick() && self.objections().is_empty() => {
                (Replanning::AfterQuick(quick.clone()), Cancel::default())
            }
            (_, Some(it)) if it.is_quick() || it.members.iter().any(|it| it.repaired.is_some()) => {
                (Replanning::Missing, Cancel::default())
            }
            _ => (Replanning::None, Cancel::default()),
        };
        let reviewed = self.reviewed();
        self.journal.extend(lines.clone());
        (self.written, self.staging, self.findings) = (lines, Staged::default(), FindingList::default());
        self.only_stack = None;
        self.show_estate(estate.clone());
        self.show_page(Page::Findings);
        self.arrange_findings(Some(ListRow::Verdict));
        // A single local file need not be read again: the model already has what was written.
        let is_one_file = !estate.has_several() && estate.scenes[0].session.loaded.source.file().is_some();
        let has_more_to_do = !is_one_file || !matches!(replanning, Replanning::None);
        if let Some(reviewed) = reviewed.ok().filter(|_| has_more_to_do && !self.is_ending) {
            self.start(Task::AfterWrite(estate, reviewed, replanning, cancel), Some(Action::Reload));
        }
    }

    /// A whole plan that ends after the write may object to it.
    pub(super) fn note_settled(&mut self, estate: Arc<EstateScene>) {
        let objections = estate.scenes.iter().filter_map(|scene| scene.session.evidence.late_objection.as_ref());
        let told = |what| Line::new(Tone::Danger, format!("The whole plan objects to this write: {what}."));
        let mut lines = Vec::from_iter(objections.map(told));
        self.show_estate(estate);
        if lines.is_empty() {
            return;
        }
        let (history, revert) = (self.key(Action::Third), self.key(Action::Revert));
        lines.push(Line::plain(format!("Do not apply. To undo the write, press {history}, and then {revert}.")));
        self.arrange_findings(Some(ListRow::Verdict));
        self.open("The write has made something worse", lines, Dialog::Text);
    }
}
