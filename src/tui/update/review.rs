//! The review: its rehearsal and its exports. It is the only way to a write.

use std::sync::Arc;

use clap::ValueEnum;

use super::{Acted, require};
use crate::backend::Cancel;
use crate::problem::Problem;
use crate::quote::sh_command;
use crate::render::export::ExportFormat;
use crate::render::{Line, Tone, diff};
use crate::tui::keys::Action;
use crate::tui::message::{Task, WholeRehearsal};
use crate::tui::model::{Dialog, DialogPurpose, Item, Model, OpenReview, Page, Pane, Reviewed, Sheet, Tab};
use crate::words::sentence;
use crate::workflow::{Destination, JointRehearsal, Permission};

impl Model {
    pub(super) fn begin_review(&mut self) -> Acted {
        let estate = self.loaded()?;
        let how = match self.page {
            Page::Findings if estate.any(|scene| scene.repairable > 0) => {
                format!(" {} stages this repair, and {} all.", self.key(Action::Stage), self.key(Action::StageAll))
            }
            _ => String::new(),
        };
        require(!self.staging.is_empty(), format!("Nothing is staged, so there is nothing to review.{how}"))?;
        self.start(Task::Review(estate, self.staging.0.clone()), None);
        Ok(())
    }

    pub(super) fn begin_undo(&mut self) -> Acted {
        self.may_write()?;
        let write = self.history.get(self.history_at).ok_or("There is no write to undo.")?;
        self.start(Task::Undo(self.loaded()?, write.stack, write.entry.id.clone()), Some(Action::Revert));
        Ok(())
    }

    pub(super) fn open_review(&mut self, reviewed: Arc<Reviewed>) {
        self.show_page(self.page);
        let format = reviewed.formats().next().unwrap_or(ExportFormat::Sh);
        self.review = Some(OpenReview { reviewed: reviewed.clone(), tab: Tab::Diff, format, is_overruled: false });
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

    pub(super) fn rehearse(&mut self) -> Acted {
        // A plan writes a copy of the state to its scratch directory, which `--readonly` forbids.
        self.may_write()?;
        let reviewed = self.reviewed()?;
        require(reviewed.is_rehearsed(), "There is no repair here for a plan to judge.")?;
        self.show_review_tab(Tab::Plan);
        // A quick plan must not take the place of a whole one that has refused.
        let earlier = self.rehearsed().filter(|it| matches!(it.decision(), Permission::Refused(_))).cloned();
        self.start(
            Task::Rehearse(self.loaded()?, reviewed, earlier, self.second_looks.clone(), Cancel::default()),
            Some(Action::Rehearse),
        );
        Ok(())
    }

    /// Starts the review's plans without a key press, or records at once why none can run.
    fn begin_rehearsal(&mut self, reviewed: Arc<Reviewed>) {
        let Some(estate) = self.estate.clone().filter(|_| reviewed.is_rehearsed()) else { return };
        match self.rehearsed().cloned() {
            Some(quick) if quick.is_quick() => self.begin_whole_rehearsal(reviewed, quick),
            Some(known) if !matches!(known.decision(), Permission::Unproven(_)) => {}
            _ if reviewed.unplannable.is_none() && !self.options.readonly => {
                self.start(
                    Task::Rehearse(estate, reviewed, None, self.second_looks.clone(), Cancel::default()),
                    Some(Action::Rehearse),
                );
            }
            _ => {
                let guard = reviewed.joint.members[0].review.session.invocation.guard();
                let readonly = || Problem::new("tfmend was started with --readonly", format!("run `{guard}`"));
                let unproven = reviewed.joint.unproven(reviewed.unplannable.clone().unwrap_or_else(readonly));
                self.rehearsal = Some((reviewed, Arc::new(unproven)));
            }
        }
    }

    fn begin_whole_rehearsal(&mut self, reviewed: Arc<Reviewed>, quick: Arc<JointRehearsal>) {
        let Some(estate) = self.estate.clone().filter(|_| !self.is_ending) else { return };
        let whole = WholeRehearsal::default();
        self.whole_rehearsal = Some(whole.clone());
        self.start(Task::RehearseWhole(estate, reviewed, quick, whole), Some(Action::Rehearse));
    }

    pub(super) fn stop_whole_rehearsal(&mut self) {
        self.whole_rehearsal.take().iter().for_each(|whole| whole.cancel.cancel());
    }

    /// What an earlier plan has shown stays: stopping a plan must not lift a refusal.
    pub(super) fn note_stopped_plan(&mut self) {
        (self.writes_if_allowed, self.whole_rehearsal) = (false, None);
        let stays = self.rehearsed().is_some_and(|it| it.is_quick() || matches!(it.decision(), Permission::Refused(_)));
        if let Some(reviewed) = self.reviewed().ok().filter(|_| !stays) {
            let declined =
                Problem::new("you stopped the plan", format!("press {} to plan again", self.key(Action::Rehearse)));
            self.rehearsal = Some((reviewed.clone(), Arc::new(reviewed.joint.unproven(declined))));
        }
        self.say(Tone::Warning, "The plan was stopped. Nothing was written.");
    }

    /// A yes that came during the rehearsal counts only if the rehearsal has nothing against the repair.
    pub(super) fn note_rehearsal(&mut self, rehearsed: Arc<JointRehearsal>) {
        let (was_approved, was_asking) = (std::mem::take(&mut self.writes_if_allowed), self.asks_to_write());
        self.whole_rehearsal = None;
        let Ok(reviewed) = self.reviewed() else { return };
        let mut to_write = reviewed.joint.to_write(Some(&rehearsed));
        let is_complete = to_write.all(|review| review.repairs.imports.is_empty());
        let is_allowed = matches!(rehearsed.decision(), Permission::Allowed) && is_complete;
        self.rehearsal = Some((reviewed.clone(), rehearsed.clone()));
        self.review.iter_mut().for_each(|review| review.is_overruled = false);
        if rehearsed.is_quick() {
            self.begin_whole_rehearsal(reviewed.clone(), rehearsed.clone());
        }
        if was_asking {
            // The question stays open, so that a yes which is being typed just now still counts.
            let lines = is_allowed.then(|| self.write_question(&reviewed));
            self.sheet = self.sheet.take().zip(lines).map(|(sheet, lines)| Sheet { lines, ..sheet });
        }
        if rehearsed.needs_reading() && self.sheet.is_none() {
            self.show_review_tab(Tab::Plan);
        }
        if was_approved && is_allowed && !self.is_ending {
            _ = self.write();
        } else if was_approved || (was_asking && !is_allowed) {
            self.say(Tone::Warning, "Nothing was written. Read what the plan says first.");
        }
    }

    /// Asks for the file's name. Where the plans object, it first asks for the typed answer.
    pub(super) fn ask_to_save(&mut self, destination: Destination) -> Acted {
        let objections = self.reviewed()?.joint.objections(destination, self.rehearsed().map(|it| &**it));
        let is_overruled = self.review.as_ref().is_some_and(|review| review.is_overruled);
        match objections.is_empty() || is_overruled || self.is_rehearsing() {
            true => self.prompt(DialogPurpose::Save(destination)),
            false => self.prompt(self.overruling(&objections, destination)),
        }
        Ok(())
    }

    pub(super) fn offer_exports(&mut self) -> Acted {
        let reviewed = self.reviewed()?;
        require(reviewed.undoes.is_none(), "An undo can only be written.")?;
        if let Some(Permission::Refused(problem)) = self.rehearsed().map(|rehearsed| rehearsed.decision()) {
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
        // Saving the state is not offered if a plan objects. Pushing that file by hand would bypass the typed answer.
        if !self.options.readonly
            && matches!(&reviewed.joint.members[..], [only] if only.review.preview.is_some())
            && reviewed.edits.is_empty()
            && self.objections().is_empty()
        {
            items.push(item(
                "state",
                "The patched state, as a new file. It holds secrets".to_owned(),
                Destination::Copy,
            ));
        }
        let shown = reviewed.formats().position(|format| self.review.as_ref().is_some_and(|it| it.format == format));
        let warning = self.objections().into_iter().map(|problem| Line::new(Tone::Danger, sentence(&problem.what)));
        self.open(
            "Save as a file; the state stays as it is",
            Vec::from_iter(warning),
            Dialog::Menu(items, shown.unwrap_or(0)),
        );
        Ok(())
    }

    /// What the open tab shows. Of a diff with recover commands, just those.
    pub(super) fn review_text(&self) -> Acted<Option<String>> {
        let Some(OpenReview { reviewed, tab, format, .. }) = &self.review else { return Ok(None) };
        let export = |format| {
            reviewed.joint.export(&self.permits(Destination::Export(format))?, format).map_err(|it| it.what).map(Some)
        };
        let mut recover = Vec::from_iter(reviewed.joint.reviews().flat_map(|review| &review.repairs.recover));
        recover.dedup();
        let lines: Vec<_> = match tab {
            Tab::Commands if reviewed.export(*format).is_none() => Vec::new(),
            Tab::Commands => return export(*format),
            Tab::Diff if !recover.is_empty() => recover.iter().map(|command| sh_command(command)).collect(),
            Tab::Diff => diff::unified(&reviewed.diff).iter().map(Line::to_string).collect(),
            Tab::Edits => return export(ExportFormat::Diff),
            Tab::Plan => self
                .rehearsed()
                .iter()
                .flat_map(|it| reviewed.joint.lines_of(it))
                .map(|line| line.to_string())
                .collect(),
        };
        Ok(Some(lines.join("\n")))
    }
}
