//! From a message to a changed model and the effects that it asks for. Nothing here does I/O.

mod actions;
mod dialogs;
mod edits;
mod evidence;
mod findings;
mod help;
mod input;
mod movement;
mod outcomes;
mod resources;
mod review;
mod stacks;
mod trees;
mod versions;
mod writing;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::estate::EstateScene;
use super::keys::Action;
use super::message::{Message, SideEffect, Task};
use super::model::{Dialog, Drawn, Job, Model, Pane, Sheet};
use super::scene::Scene;
use crate::problem::{Problem, Touched};
use crate::render::{Line, Tone};

/// The error says why a key cannot act.
type Acted<T = ()> = Result<T, String>;

impl Model {
    pub fn begin(&mut self) -> Vec<SideEffect> {
        self.reload();
        std::mem::take(&mut self.effects)
    }

    pub fn update(&mut self, message: Message) -> Vec<SideEffect> {
        let is_current = |number| self.job.as_ref().is_some_and(|job| job.number == number);
        match message {
            Message::Input(event) => self.receive(event),
            Message::Progress(number, label) if is_current(number) => {
                self.job.iter_mut().for_each(|job| job.label.clone_from(&label));
            }
            Message::Finished(number, outcome) if is_current(number) => self.finish(outcome),
            Message::StackProgress(number, stack, step) if is_current(number) => {
                self.job.iter_mut().for_each(|job| _ = job.steps.insert(stack, step.clone()));
            }
            Message::Progress(..) | Message::StackProgress(..) | Message::Finished(..) | Message::Tick => {}
            Message::Listed(rows, selected) => self.listed(rows, selected),
            Message::Completed(typed, paths) => self.complete(&typed, &paths),
            Message::Edited(outcome) => self.note_editor(outcome),
            Message::Notice(text) => self.say(Tone::Warning, text),
            Message::SecondLook(looks) => self.note_second_look(&looks),
            Message::Terminate => self.end(),
            Message::Crashed => {
                let touched = if self.job.take().is_some_and(|job| job.writes) { Touched::Maybe } else { Touched::No };
                let next = "see `tfmend history`, and report the message above";
                self.failure = Some(Problem::new("tfmend has hit a bug", next).touched(touched));
                self.end();
            }
        }
        self.reopen();
        self.catch_up();
        std::mem::take(&mut self.effects)
    }

    /// Takes note of what a frame showed.
    pub fn shown(&mut self, drawn: Drawn) {
        drawn.panes.iter().for_each(|pane| self.scrolls.set(pane.pane, pane.scroll));
        self.drawn = drawn;
    }

    fn end(&mut self) {
        self.is_ending = true;
        self.sheet = None;
        self.waiting.clear();
        self.job.iter().flat_map(|job| &job.cancel).for_each(|cancel| cancel.cancel());
        self.stop_whole_rehearsal();
    }

    fn start(&mut self, task: Task, retry: Option<Action>) {
        self.jobs_started += 1;
        let (number, label) = (self.jobs_started, task.label().to_owned());
        let (writes, opens, cancel) = (task.writes(), task.opens(), task.cancel());
        self.job =
            Some(Job { number, label, writes, opens, cancel, retry, started: self.clock, steps: BTreeMap::new() });
        self.effects.push(SideEffect::Run(number, task));
    }

    fn reload(&mut self) {
        let open = || Task::Open(self.options.sources.clone(), self.options.inputs.clone());
        self.start(self.estate.clone().map_or_else(open, Task::Reload), Some(Action::Reload));
    }

    fn loaded(&self) -> Acted<Arc<EstateScene>> {
        self.estate.clone().ok_or_else(|| "The state has not been read.".to_owned())
    }

    /// The stack that a key for one stack acts on.
    fn open_scene(&self) -> Acted<Arc<Scene>> {
        let estate = self.loaded()?;
        require(self.only_stack.is_none_or(|stack| stack < estate.scenes.len()), "This stack could not be read.")?;
        Ok(estate.scenes[self.stack].clone())
    }

    fn may_write(&self) -> Acted {
        require(!self.options.readonly, "tfmend was started with --readonly, so it writes no state and no copy of one.")
    }

    fn open(&mut self, title: impl Into<String>, lines: Vec<Line>, dialog: Dialog) {
        self.sheet = Some(Sheet { title: title.into(), lines, dialog });
        self.drawn.question = false;
        self.scrolls.reset(Pane::Sheet);
    }

    fn say(&mut self, tone: Tone, text: impl AsRef<str>) {
        self.notice = Some(Line::new(tone, text));
    }
}

fn require(condition: bool, otherwise: impl Into<String>) -> Acted {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}
