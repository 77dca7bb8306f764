//! The review: the only way to a write, an export or a rehearsal.

use std::sync::Arc;

use clap::ValueEnum;

use super::{Acted, require};
use crate::backend::Cancel;
use crate::diagnosis::words::count;
use crate::render::export::Format;
use crate::render::quote::sh_command;
use crate::render::{Line, Tone, diff};
use crate::tui::keys::Action;
use crate::tui::message::Task;
use crate::tui::model::{Deed, Dialog, Item, Model, Page, Pane, Purpose, Reviewed, Reviewing, Sheet, Tab};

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
        self.review = Some(Reviewing { reviewed, tab: Tab::Diff, format: Format::Sh });
        self.scrolls.reset(Pane::Review);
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
            let mut later = Format::ALL.into_iter().skip_while(|format| *format != review.format);
            review.format = later.nth(1).unwrap_or(Format::Sh);
            self.scrolls.reset(Pane::Review);
        }
        self.show_review_tab(Tab::Commands);
    }

    pub(super) fn rehearse(&mut self) -> Acted {
        // A rehearsal keeps copies of the state in its scratch directory.
        self.may_write()?;
        self.show_review_tab(Tab::Plan);
        require(!self.options.is_demo, "The demo runs no Terraform, so it cannot rehearse.")?;
        let task = Task::Rehearse(self.reviewed()?, self.options.plan_arguments.clone(), Cancel::default());
        self.start(task, Some(Action::Rehearse));
        Ok(())
    }

    pub(super) fn ask_to_write(&mut self) -> Acted {
        self.may_write()?;
        let reviewed = self.reviewed()?;
        let (copy, save) = (self.key(Action::Copy), self.key(Action::Save));
        require(
            !reviewed.review.only_recovers(),
            format!("The state needs no change. Run what is shown; {copy} copies it."),
        )?;
        if let Some(problem) = &reviewed.unwritable {
            return Err(format!("No write is possible: {}. {save} exports the repair instead.", problem.what));
        }
        match self.rehearsed().and_then(|rehearsed| rehearsed.endangered.first()) {
            Some(address) => self.prompt(Purpose::Endangered(address.to_string())),
            None => self.confirm_write(&reviewed),
        }
        Ok(())
    }

    pub(super) fn confirm_write(&mut self, reviewed: &Reviewed) {
        let (session, repairs) = (&reviewed.review.session, &reviewed.review.repairs);
        let (changes, source) = (count(reviewed.changes(), "change"), session.loaded.source.describe());
        let mut lines = vec![Line::plain(format!("{changes} to {source}, after a backup."))];
        let harmful =
            reviewed.checks.iter().filter(|check| check.spans().iter().any(|(tone, _)| *tone == Tone::Danger));
        let warnings = [
            (
                Tone::Danger,
                Some(harmful.count()).filter(|&n| n > 0).map(|n| format!("You staged {}.", count(n, "HARMFUL repair"))),
            ),
            (Tone::Danger, self.rehearsed().and_then(|it| it.objection()).map(|it| format!("Rehearsed: {}.", it.what))),
            (
                Tone::Warning,
                (!repairs.recover.is_empty()).then(|| "This recovers nothing: that command is yours to run.".into()),
            ),
        ];
        lines.extend(warnings.into_iter().filter_map(|(tone, text)| Some(Line::new(tone, text?))));
        self.show_review_tab(Tab::Diff);
        self.open("Write the state?", lines, Dialog::Question(Deed::Write));
    }

    pub fn asks_to_write(&self) -> bool {
        matches!(self.sheet, Some(Sheet { dialog: Dialog::Question(Deed::Write), .. }))
    }

    pub(super) fn offer_exports(&mut self) -> Acted {
        let reviewed = self.reviewed()?;
        require(reviewed.undoes.is_none(), "An undo can only be written.")?;
        let item = |name: &str, about: String, format| {
            (
                Line::new(Tone::Heading, format!("{name:<8}  ")).with(Tone::Plain, about),
                Item::Prompt(Purpose::Save(format)),
            )
        };
        let about = |format: Format| format.to_possible_value().and_then(|value| Some(value.get_help()?.to_string()));
        let mut items = Vec::from(Format::ALL.map(|it| item(it.names().0, about(it).unwrap_or_default(), Some(it))));
        // A state that is pushed by hand would pass by the name that a write asks for.
        let is_safe = self.rehearsed().is_none_or(|rehearsed| rehearsed.endangered.is_empty());
        if !self.options.readonly && reviewed.changes() > 0 && is_safe {
            items.push(item("state", "The patched state, as a new file. It holds secrets".to_owned(), None));
        }
        let shown = Format::ALL.iter().position(|format| self.review.as_ref().is_some_and(|it| it.format == *format));
        self.open("Save as a file; the state stays as it is", Vec::new(), Dialog::Menu(items, shown.unwrap_or(0)));
        Ok(())
    }

    /// What the open tab shows. Of a diff with recover commands, just those.
    pub(super) fn review_text(&self) -> Option<String> {
        let Reviewing { reviewed, tab, format } = self.review.as_ref()?;
        let recover = &reviewed.review.repairs.recover;
        let lines: Vec<_> = match tab {
            Tab::Commands => return Some(reviewed.export(*format)?.text.clone()),
            Tab::Diff if !recover.is_empty() => recover.iter().map(|command| sh_command(command)).collect(),
            Tab::Diff => diff::unified(&reviewed.diff).iter().map(Line::to_string).collect(),
            Tab::Plan => self.rehearsed()?.lines().iter().map(Line::to_string).collect(),
        };
        Some(lines.join("\n"))
    }
}
