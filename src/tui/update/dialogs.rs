//! Answering menus, prompts, questions and failures.

use std::sync::Arc;

use super::{Acted, require};
use crate::backend::Source;
use crate::render::{Line, Tone};
use crate::tui::keys::Action;
use crate::tui::message::{GivenEvidence, Task};
use crate::tui::model::{Dialog, DialogPurpose, Item, Model, OnYes, Sheet, Tab};
use crate::values::SecretText;
use crate::words::count;
use crate::workflow::{Destination, Inputs};

impl Model {
    fn take_dialog(&mut self) -> Option<Dialog> {
        self.sheet.take().map(|sheet| sheet.dialog)
    }

    pub(super) fn agree(&mut self) -> Acted {
        let is_harmless = matches!(self.sheet, Some(Sheet { dialog: Dialog::Question(OnYes::Quit), .. }));
        let early = format!("That {} came before this question. Read it, then answer.", self.key(Action::Yes));
        require(self.drawn.question || is_harmless, early)?;
        match self.take_dialog() {
            Some(Dialog::Question(OnYes::Write)) if self.write_awaits_plan() => self.writes_if_allowed = true,
            Some(Dialog::Question(OnYes::Write)) => self.write()?,
            Some(Dialog::Question(OnYes::Restore(interrupted))) => {
                self.start(Task::Restore(interrupted, self.options.inputs.clone()), Some(Action::Reload));
            }
            Some(Dialog::Question(OnYes::Forget(address))) => {
                let stack = self.stack;
                self.restage(|staged| _ = staged.0[stack].forgotten.insert(address));
            }
            Some(Dialog::Question(OnYes::Allow(stack, entries))) => {
                self.start(Task::Allow(self.loaded()?, stack, entries), None);
            }
            Some(Dialog::Question(OnYes::Quit)) => self.end(),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn retry(&mut self) -> Acted {
        match self.take_dialog() {
            Some(Dialog::Failure(Some(action))) => self.act(action),
            _ => Ok(()),
        }
    }

    pub(super) fn pick(&mut self) -> Acted {
        let Some(Dialog::Menu(items, at)) = self.take_dialog() else { return Ok(()) };
        match items.into_iter().nth(at).map(|(_, item)| item) {
            Some(Item::Repair { finding, choice }) => self.choose(finding, choice)?,
            Some(Item::Kind(kind)) => {
                self.findings.kind = kind;
                self.arrange_findings(None);
            }
            Some(Item::Evidence(given)) => self.add_evidence(given)?,
            Some(Item::Prompt(purpose)) => self.prompt(purpose),
            Some(Item::Save(destination)) => self.ask_to_save(destination)?,
            Some(Item::Compared(holder)) => self.pick_compared(&holder)?,
            Some(Item::Workspace(name)) => self.switch_to(name)?,
            None => {}
        }
        Ok(())
    }

    pub(super) fn prompt(&mut self, purpose: DialogPurpose) {
        let (title, text, proposed) = match &purpose {
            DialogPurpose::Gone => ("What is permanently deleted?", "A vault's name, a reference, or an address.", ""),
            DialogPurpose::Current => {
                ("What is current?", "A reference with its version, or a vault's resource id.", "")
            }
            DialogPurpose::Move(start) => {
                ("What is the successor?", "Type OLD=NEW, with the names of two vaults, mounts or secrets.", &**start)
            }
            DialogPurpose::Operation => (
                "Stage a change by hand",
                "Type one of: rename OLD=NEW, import ADDRESS=ID, set ADDRESS:PATH=VALUE, replace-provider OLD=NEW.",
                "",
            ),
            DialogPurpose::Log => ("Read a log", "Paste Terraform's errors now, or type the name of a file.", ""),
            DialogPurpose::Value => ("Who holds this value?", "Type or paste it. It is not shown, and not saved.", ""),
            DialogPurpose::Snapshot => {
                ("Read an earlier version", "The name of its file, or `backend` to fetch one.", "")
            }
            DialogPurpose::Save(Destination::Export(format)) => {
                ("Save as", "An existing file is never replaced.", format.names().1)
            }
            DialogPurpose::Save(_) => {
                ("Save the patched state as", "It holds secrets; only you can read it.", "patched.tfstate")
            }
            DialogPurpose::Overrule { destination: Destination::Source, .. } => {
                ("This write may lead to a loss", "To write anyway, type:", "")
            }
            DialogPurpose::Overrule { .. } => ("This export may lead to a loss", "To export anyway, type:", ""),
        };
        let mut lines = vec![Line::plain(text)];
        if let DialogPurpose::Overrule { answer, why, .. } = &purpose {
            lines.splice(0..0, why.iter().map(|why| Line::new(Tone::Danger, why)));
            lines.push(Line::new(Tone::Heading, answer).indented(2));
            self.show_review_tab(Tab::Plan);
        }
        let is_for_one = matches!(purpose, DialogPurpose::Operation | DialogPurpose::Snapshot);
        let stack = self.estate.as_ref().filter(|it| it.has_several() && is_for_one).map(|it| &it.names[self.stack]);
        let (title, input) = (stack.map_or(title.to_owned(), |name| format!("{title}, in {name}")), proposed.into());
        self.open(title, lines, Dialog::Prompt(purpose, input));
    }

    pub(super) fn submit(&mut self) -> Acted {
        let Some(Sheet { dialog: Dialog::Prompt(purpose, input), .. }) = &self.sheet else { return Ok(()) };
        let (purpose, typed) = (purpose.clone(), input.value().trim().to_owned());
        require(!typed.is_empty(), "Type something first, or press esc.")?;
        require(
            !matches!(&purpose, DialogPurpose::Overrule { answer, .. } if *answer != typed),
            "That is not the text above.",
        )?;
        self.sheet = None;
        match purpose {
            DialogPurpose::Gone => self.add_evidence(GivenEvidence::Gone(typed))?,
            DialogPurpose::Current => self.add_evidence(GivenEvidence::Current(typed))?,
            DialogPurpose::Move(_) => self.add_evidence(GivenEvidence::Move(typed))?,
            DialogPurpose::Operation => self.stage_operation(&typed)?,
            DialogPurpose::Log => self.add_evidence(GivenEvidence::LogFile(typed.into()))?,
            DialogPurpose::Value => {
                self.start(Task::Holders(self.loaded()?, SecretText::new(typed)), Some(Action::Holders));
            }
            DialogPurpose::Snapshot => self.add_evidence(GivenEvidence::Snapshot(typed.into()))?,
            DialogPurpose::Save(destination) => {
                let task = Task::Save(self.reviewed()?, self.permits(destination)?, destination, typed.into());
                self.start(task, Some(Action::Save));
            }
            DialogPurpose::Overrule { destination, .. } => {
                self.review.iter_mut().for_each(|review| review.is_overruled = true);
                match destination {
                    Destination::Source => self.confirm_write(&*self.reviewed()?),
                    _ => self.prompt(DialogPurpose::Save(destination)),
                }
            }
        }
        Ok(())
    }

    pub(super) fn offer_workspaces(&mut self, names: Vec<String>) {
        let current = self.scene().and_then(|scene| scene.session.loaded.source.workspace());
        if names.iter().all(|name| Some(&**name) == current) {
            return self.say(Tone::Warning, "This source has no other workspace.");
        }
        let at = names.iter().position(|name| Some(&**name) == current);
        let item = |(index, name): (usize, String)| {
            (
                Line::plain(&name).with(Tone::Muted, if Some(index) == at { "  (open)" } else { "" }),
                Item::Workspace(name),
            )
        };
        let items = names.into_iter().enumerate().map(item).collect();
        let mut lines = vec![Line::new(Tone::Muted, "Terraform's own selection stays as it is.")];
        if !self.staging.is_empty() {
            lines.push(Line::new(
                Tone::Warning,
                format!("Switching drops {}.", count(self.staging.len(), "staged repair")),
            ));
        }
        self.open("Open which workspace?", lines, Dialog::Menu(items, at.unwrap_or(0)));
    }

    fn switch_to(&mut self, workspace: String) -> Acted {
        let (estate, scene) = (self.loaded()?, self.open_scene()?);
        let (source, given) = (&scene.session.loaded.source, &*self.options.inputs);
        require(source.workspace() != Some(&workspace), "That workspace is open already.")?;
        let is_wanted =
            |other: &Source| other.directory() == source.directory() && other.workspace() == Some(&workspace);
        if let Some(stack) = estate.scenes.iter().position(|scene| is_wanted(&scene.session.loaded.source)) {
            self.narrow_to(stack + 1);
            return Ok(());
        }
        // A file is the state of one workspace, and its directory leads to the others.
        let is_file =
            source.file().is_some_and(|file| self.options.sources.iter().any(|it| it.file_name() == file.file_name()));
        let directory = source.directory().filter(|_| is_file);
        // Logs, snapshots and statements were about the other state.
        let mut inputs = Inputs {
            gone: Vec::new(),
            current: Vec::new(),
            moves: Vec::new(),
            logs: Vec::new(),
            previous: None,
            saved: None,
            save_to: None,
            plan: None,
            ..given.clone()
        };
        (inputs.access.workspace, inputs.access.all_workspaces) = (Some(workspace), false);
        let specs = directory.map_or_else(|| self.options.sources.clone(), |directory| vec![directory.to_owned()]);
        self.start(Task::Open(specs, Arc::new(inputs)), Some(Action::Workspace));
        Ok(())
    }
}
