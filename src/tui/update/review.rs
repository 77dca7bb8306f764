//! The review: the only way to a write, an export or a rehearsal.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;

use super::{Acted, require};
use crate::backend::Cancel;
use crate::harm::ApplyStatus;
use crate::problem::Problem;
use crate::quote::sh_command;
use crate::render::export::ExportFormat;
use crate::render::{Line, Tone, diff};
use crate::tui::keys::Action;
use crate::tui::message::Task;
use crate::tui::model::{Deed, Dialog, DialogPurpose, Item, Model, Page, Pane, Reviewed, Reviewing, Sheet, Tab};
use crate::words::{count, sentence};
use crate::workflow::{Destination, Grounds, Permission, Permit, Rehearsed, Review};

impl Model {
    pub(super) fn begin_review(&mut self) -> Acted {
        let scene = self.loaded()?;
        let how = match self.page {
            Page::Findings if scene.repairable > 0 => {
                format!(" {} stages this repair, and {} all.", self.key(Action::Stage), self.key(Action::StageAll))
            }
            _ => String::new(),
        };
        require(!self.staging.is_empty(), format!("Nothing is staged, so there is nothing to review.{how}"))?;
        self.start(Task::Review(scene, self.staging.clone()), None);
        Ok(())
    }

    pub(super) fn begin_undo(&mut self) -> Acted {
        self.may_write()?;
        let entry = self.history.get(self.history_at).ok_or("There is no write to undo.")?;
        self.start(Task::Undo(self.loaded()?, entry.id.clone()), Some(Action::Revert));
        Ok(())
    }

    pub(super) fn open_review(&mut self, reviewed: Arc<Reviewed>) {
        self.show_page(self.page);
        let format = reviewed.formats().next().unwrap_or(ExportFormat::Sh);
        self.review = Some(Reviewing { reviewed: reviewed.clone(), tab: Tab::Diff, format, is_overruled: false });
        self.scrolls.reset(Pane::Review);
        self.begin_rehearsal(reviewed);
    }

    pub(super) fn close_review(&mut self) {
        self.review = None;
        self.scrolls.reset(Pane::Detail);
    }

    pub(super) fn reviewed(&self) -> Acted<Arc<Reviewed>> {
        Ok(self.review.as_ref().ok_or("No review is open.")?.reviewed.clone())
    }

    pub(super) fn show_review_tab(&mut self, tab: Tab) {
        if let Some(review) = self.review.as_mut().filter(|review| review.tab != tab) {
            review.tab = tab;
            self.scrolls.reset(Pane::Review);
        }
    }

    pub(super) fn next_format(&mut self) {
        if let Some(review) = self.review.as_mut().filter(|review| review.tab == Tab::Commands) {
            let mut later =
                review.reviewed.formats().chain(review.reviewed.formats()).skip_while(|it| *it != review.format);
            review.format = later.nth(1).unwrap_or(review.format);
            self.scrolls.reset(Pane::Review);
        }
        self.show_review_tab(Tab::Commands);
    }

    pub(super) fn rehearse(&mut self, retry: Action) -> Acted {
        // A plan keeps a copy of the state in its scratch directory.
        self.may_write()?;
        self.show_review_tab(Tab::Plan);
        let (scene, cancel) = (self.loaded()?, Cancel::default());
        let task = match &self.review {
            Some(review) => Task::Rehearse(scene, review.reviewed.clone(), self.several_stacks(), cancel),
            None => Task::Plan(scene, cancel),
        };
        self.start(task, Some(retry));
        Ok(())
    }

    /// Empty where the screen has only one.
    pub(super) fn several_stacks(&self) -> Vec<PathBuf> {
        if self.overview.is_some() { self.options.sources.clone() } else { Vec::new() }
    }

    /// Starts by itself where a plan can run. Where none can, that is known at once.
    fn begin_rehearsal(&mut self, reviewed: Arc<Reviewed>) {
        let session = &reviewed.review.session;
        let is_settled = self.rehearsed().is_some_and(|it| !matches!(it.decision, Permission::Unproven(_)));
        if is_settled || !reviewed.is_rehearsed() {
            return;
        }
        match (&reviewed.unplannable, self.scene.clone()) {
            (None, Some(scene)) if !self.options.readonly => {
                self.start(
                    Task::Rehearse(scene, reviewed, self.several_stacks(), Cancel::default()),
                    Some(Action::Rehearse),
                );
            }
            (why, _) => {
                let readonly = || {
                    Problem::new("tfmend was started with --readonly", format!("run `{}`", session.invocation.guard()))
                };
                let rehearsed = Rehearsed::unproven(why.clone().unwrap_or_else(readonly));
                self.rehearsal = Some((reviewed, Arc::new(rehearsed)));
            }
        }
    }

    /// A yes that came during the rehearsal counts only if the rehearsal has nothing against the repair.
    pub(super) fn note_rehearsal(&mut self, rehearsed: Arc<Rehearsed>) {
        let was_approved = std::mem::take(&mut self.writes_if_allowed);
        let is_whole = self.reviewed().is_ok_and(|it| rehearsed.to_write(&it.review).1.is_some());
        let is_allowed = matches!(rehearsed.decision, Permission::Allowed) && is_whole;
        let was_asking = self.asks_to_write();
        let is_safe = rehearsed.repaired.as_ref().is_some_and(|it| it.diagnosis.outlook.status() == ApplyStatus::Safe);
        self.rehearsal = self.reviewed().ok().map(|reviewed| (reviewed, rehearsed));
        self.review.iter_mut().for_each(|review| review.is_overruled = false);
        if was_asking {
            // The question stays open, so that a yes which is being typed just now still counts.
            let lines = self.reviewed().ok().filter(|_| is_allowed).map(|reviewed| self.write_question(&reviewed));
            self.sheet = self.sheet.take().zip(lines).map(|(sheet, lines)| Sheet { lines, ..sheet });
        }
        if !is_safe && self.sheet.is_none() {
            self.show_review_tab(Tab::Plan);
        }
        if was_approved && is_allowed && !self.is_ending {
            _ = self.write();
        } else if was_approved || (was_asking && !is_allowed) {
            self.say(Tone::Warning, "Nothing was written. Read what the plan says first.");
        }
    }

    pub(super) fn write(&mut self) -> Acted {
        let (permit, reviewed) = (self.permit(Destination::Source)?, self.reviewed()?);
        let planned = self.rehearsed().and_then(|rehearsed| rehearsed.to_write(&reviewed.review).1).cloned();
        self.start(Task::Write(self.loaded()?, Box::new(permit), planned.map(Box::new)), Some(Action::Write));
        Ok(())
    }

    pub(super) fn permit(&self, destination: Destination) -> Acted<Permit> {
        require(!self.is_rehearsing(), "The plan is still running. Wait for its verdict.")?;
        let Reviewing { reviewed, is_overruled, .. } = self.review.as_ref().ok_or("No review is open.")?;
        let grounds = if *is_overruled { Grounds::Overruled } else { Grounds::Plans(self.rehearsed().map(|it| &**it)) };
        let review = if destination == Destination::Source && *is_overruled {
            self.review_to_write(reviewed)
        } else {
            &reviewed.review
        };
        let save = self.key(Action::Save);
        review
            .permit(destination, grounds)
            .map_err(|problem| format!("{} To export it anyway, press {save}.", sentence(&problem.what)))
    }

    /// Asks for the file's name. Where the plans object, it first asks for the typed answer.
    pub(super) fn ask_to_save(&mut self, destination: Destination) -> Acted {
        let objection = self.reviewed()?.review.objection(destination, self.rehearsed().map(|it| &**it));
        match objection.filter(|_| self.review.as_ref().is_some_and(|review| !review.is_overruled)) {
            Some(problem) if !self.is_rehearsing() => self.prompt(self.overruling(&problem, destination)),
            _ => self.prompt(DialogPurpose::Save(destination)),
        }
        Ok(())
    }

    pub(super) fn ask_to_write(&mut self) -> Acted {
        self.may_write()?;
        // The new answer replaces an earlier yes.
        self.writes_if_allowed = false;
        let reviewed = self.reviewed()?;
        let (copy, save) = (self.key(Action::Copy), self.key(Action::Save));
        require(
            reviewed.review.has_work(),
            if reviewed.review.repairs.refills.is_empty() {
                format!("The state needs no change. Run what is shown; {copy} copies it.")
            } else {
                format!("First refill the successor. {save} saves the script.")
            },
        )?;
        if let Some(problem) = &reviewed.unwritable {
            return Err(format!("No write is possible: {}. {save} exports the repair instead.", problem.what));
        }
        require(
            self.is_rehearsing() || self.review_to_write(&reviewed).preview.is_some() || !reviewed.edits.is_empty(),
            format!("No write is possible: no plan has made the import. {save} exports the repair instead."),
        )?;
        match self.objection().filter(|_| !self.is_rehearsing()) {
            Some(problem) => self.prompt(self.overruling(&problem, Destination::Source)),
            None => self.confirm_write(&reviewed),
        }
        Ok(())
    }

    /// Where a plan shows new harm, the operator types the address of what is harmed.
    fn overruling(&self, problem: &Problem, destination: Destination) -> DialogPurpose {
        let sessions = self.rehearsed().and_then(|it| it.repaired.as_ref().zip(it.unrepaired.as_ref()));
        let harmed = sessions.and_then(|(with, without)| {
            with.diagnosis.outlook.harms_beyond(&without.diagnosis.outlook).first().map(|harm| harm.address.to_string())
        });
        DialogPurpose::Overrule {
            destination,
            answer: harmed.unwrap_or_else(|| "yes".to_owned()),
            why: sentence(&problem.what),
        }
    }

    fn review_to_write<'a>(&'a self, reviewed: &'a Reviewed) -> &'a Review {
        self.rehearsed().map_or(&reviewed.review, |rehearsed| rehearsed.to_write(&reviewed.review).0)
    }

    pub(super) fn confirm_write(&mut self, reviewed: &Reviewed) {
        self.show_review_tab(Tab::Diff);
        let title = if reviewed.changes() == 0 { "Make these edits?" } else { "Write the state?" };
        self.open(title, self.write_question(reviewed), Dialog::Question(Deed::Write));
    }

    fn write_question(&self, reviewed: &Reviewed) -> Vec<Line> {
        let (session, repairs) = (&reviewed.review.session, &reviewed.review.repairs);
        let (changes, source) = (count(reviewed.changes(), "change"), session.loaded.source.describe());
        let what = match (reviewed.changes(), reviewed.review.files.len()) {
            (_, 0) => format!("{changes} to {source}"),
            (0, files) => format!("Edits to {}", count(files, "file")),
            (_, files) => format!("{changes} to {source}, and edits to {}", count(files, "file")),
        };
        let mut lines = vec![Line::plain(format!("{what}, after a backup."))];
        let harmful =
            reviewed.checks.iter().filter(|check| check.spans().iter().any(|(tone, _)| *tone == Tone::Danger));
        let warnings = [
            (
                Tone::Danger,
                Some(harmful.count()).filter(|&n| n > 0).map(|n| format!("You staged {}.", count(n, "HARMFUL repair"))),
            ),
            (Tone::Danger, self.objection().filter(|_| !self.is_rehearsing()).map(|it| sentence(&it.what))),
            (
                Tone::Plain,
                self.is_rehearsing()
                    .then(|| "The plan is still running. The write follows only if the plan shows no new harm.".into()),
            ),
            (
                Tone::Warning,
                (!repairs.recover.is_empty()).then(|| "This recovers nothing: that command is yours to run.".into()),
            ),
        ];
        lines.extend(warnings.into_iter().filter_map(|(tone, text)| Some(Line::new(tone, text?))));
        lines.extend(self.review_to_write(reviewed).imports_left_out().filter(|_| !self.is_rehearsing()));
        lines
    }

    pub fn asks_to_write(&self) -> bool {
        matches!(self.sheet, Some(Sheet { dialog: Dialog::Question(Deed::Write), .. }))
    }

    pub(super) fn offer_exports(&mut self) -> Acted {
        let reviewed = self.reviewed()?;
        require(reviewed.undoes.is_none(), "An undo can only be written.")?;
        if let Some(Permission::Refused(problem)) = self.rehearsed().map(|rehearsed| &rehearsed.decision) {
            return Err(format!("No export is possible: {}.", problem.what));
        }
        let item = |name: &str, about: String, destination| {
            (Line::new(Tone::Heading, format!("{name:<8}  ")).with(Tone::Plain, about), Item::Save(destination))
        };
        let about =
            |format: ExportFormat| format.to_possible_value().and_then(|value| Some(value.get_help()?.to_string()));
        let mut items = Vec::from_iter(
            reviewed.formats().map(|it| item(it.names().0, about(it).unwrap_or_default(), Destination::Export(it))),
        );
        // A state that is pushed by hand would pass by the typed answer that a write asks for.
        if !self.options.readonly
            && reviewed.review.preview.is_some()
            && reviewed.edits.is_empty()
            && self.objection().is_none()
        {
            items.push(item(
                "state",
                "The patched state, as a new file. It holds secrets".to_owned(),
                Destination::Copy,
            ));
        }
        let shown = reviewed.formats().position(|format| self.review.as_ref().is_some_and(|it| it.format == format));
        let warning = self.objection().map(|problem| Line::new(Tone::Danger, sentence(&problem.what)));
        self.open(
            "Save as a file; the state stays as it is",
            Vec::from_iter(warning),
            Dialog::Menu(items, shown.unwrap_or(0)),
        );
        Ok(())
    }

    /// What the open tab shows. Of a diff with recover commands, just those.
    pub(super) fn review_text(&self) -> Acted<Option<String>> {
        let Some(Reviewing { reviewed, tab, format, .. }) = &self.review else { return Ok(None) };
        let export = |format| self.permit(Destination::Export(format))?.export().map_err(|it| it.what).map(Some);
        let recover = &reviewed.review.repairs.recover;
        let lines: Vec<_> = match tab {
            Tab::Commands if reviewed.export(*format).is_none() => Vec::new(),
            Tab::Commands => return export(*format),
            Tab::Diff if !recover.is_empty() => recover.iter().map(|command| sh_command(command)).collect(),
            Tab::Diff => diff::unified(&reviewed.diff).iter().map(Line::to_string).collect(),
            Tab::Edits => return export(ExportFormat::Diff),
            Tab::Plan => self.rehearsed().iter().flat_map(|it| it.lines()).map(|line| line.to_string()).collect(),
        };
        Ok(Some(lines.join("\n")))
    }
}
