//! All that the screen knows.

mod browser;
mod dialog;
mod findings;
mod panes;
mod review;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::Event;
use tui_input::Input;

pub use browser::{Browser, Revealed};
pub use dialog::{Deed, Dialog, DialogPurpose, Item, Sheet};
pub use findings::{FindingList, ListRow};
pub use panes::{Drawn, DrawnPane, Pane, Scroll, Scrolls};
pub use review::{Reviewed, Reviewing, Tab};

use super::keys::{Action, KeyScope, Keymap};
use super::message::SideEffect;
use super::overview::Overview;
use super::scene::Scene;
use super::theme::Theme;
use crate::backend::{Cancel, Entry};
use crate::problem::Problem;

use crate::render::{Line, report};
use crate::repair::Staging;
use crate::workflow::demo::Demo;
use crate::workflow::{Destination, Inputs, Rehearsed};

#[derive(Clone)]
pub struct ScreenOptions {
    pub sources: Vec<PathBuf>,
    pub inputs: Arc<Inputs>,
    pub theme: Theme,
    pub keys: Keymap,
    pub readonly: bool,

    pub is_demo: bool,
    /// A temporary folder, whose long name means nothing and is shown as `/scratch`.
    pub scratch: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Page {
    #[default]
    Findings,
    Resources,
    History,
}

/// The one slow task that is under way.
pub struct Job {
    pub number: u64,
    pub label: String,
    pub writes: bool,
    /// Its result takes the keys: a review, a list or a dialog.
    pub opens: bool,
    pub cancel: Option<Cancel>,
    /// What starts it again.
    pub retry: Option<Action>,
}

pub struct Model {
    pub options: ScreenOptions,
    pub scene: Option<Arc<Scene>>,
    /// Where there are several stacks: as they were when last read.
    pub overview: Option<Arc<Overview>>,
    pub page: Page,
    pub findings: FindingList,
    pub browser: Browser,
    pub history: Vec<Entry>,
    pub history_at: usize,
    /// It covers the page.
    pub review: Option<Reviewing>,
    /// With the review that was rehearsed, so that leaving the review does not lose the warning.
    pub rehearsal: Option<(Arc<Reviewed>, Arc<Rehearsed>)>,
    /// The operator said yes while the rehearsal ran. The write follows only if the rehearsal allows it.
    pub writes_if_allowed: bool,
    pub staging: Staging,
    /// The staging that was last saved as a file, which quitting does not lose.
    pub exported: Staging,
    pub undo: Vec<Staging>,
    pub redo: Vec<Staging>,
    pub sheet: Option<Sheet>,
    /// The search, while it is being typed.
    pub search: Option<Input>,
    pub whole_ids: bool,
    /// The answer to the last key.
    pub notice: Option<Line>,
    pub job: Option<Job>,
    pub jobs_started: u64,
    pub ticks: usize,
    /// Typed ahead of the result that it needs.
    pub waiting: VecDeque<Event>,
    /// What was written and saved, for the scrollback.
    pub journal: Vec<Line>,
    /// What the last write to this source said.
    pub written: Vec<Line>,
    pub scrolls: Scrolls,
    pub drawn: Drawn,
    pub effects: Vec<SideEffect>,
    pub is_ending: bool,
    /// What the program fails with, if it ends now.
    pub failure: Option<Problem>,
}

impl ScreenOptions {
    pub fn new(sources: Vec<PathBuf>, inputs: Arc<Inputs>, theme: Theme) -> Self {
        Self { sources, inputs, theme, keys: Keymap::default(), readonly: false, is_demo: false, scratch: None }
    }

    pub fn of_demo(demo: &Demo, theme: Theme) -> Self {
        let scratch = demo.directory.parent().map(|folder| folder.display().to_string());
        Self { is_demo: true, scratch, ..Self::new(vec![demo.directory.clone()], Arc::new(demo.inputs.clone()), theme) }
    }
}

impl Model {
    pub fn new(options: ScreenOptions) -> Self {
        Self {
            options,
            scene: None,
            overview: None,
            page: Page::default(),
            findings: FindingList::default(),
            browser: Browser::default(),
            history: Vec::new(),
            history_at: 0,
            review: None,
            rehearsal: None,
            writes_if_allowed: false,
            staging: Staging::default(),
            exported: Staging::default(),
            undo: Vec::new(),
            redo: Vec::new(),
            sheet: None,
            search: None,
            whole_ids: false,
            notice: None,
            job: None,
            jobs_started: 0,
            ticks: 0,
            waiting: VecDeque::new(),
            journal: Vec::new(),
            written: Vec::new(),
            scrolls: Scrolls::default(),
            drawn: Drawn::default(),
            effects: Vec::new(),
            is_ending: false,
            failure: None,
        }
    }

    /// `None` while text is typed.
    pub fn scope(&self) -> Option<KeyScope> {
        Some(match (self.sheet.as_ref().map(|sheet| &sheet.dialog), self.page) {
            (Some(Dialog::Prompt(..)), _) => return None,
            (Some(Dialog::Text | Dialog::Copied), _) => KeyScope::Text,
            (Some(Dialog::Menu(..)), _) => KeyScope::Menu,
            (Some(Dialog::Question(_)), _) => KeyScope::Question,
            (Some(Dialog::Failure(_)), _) => KeyScope::Failure,
            _ if self.search.is_some() => return None,
            _ if self.review.is_some() => KeyScope::Review,
            (_, Page::Findings) => KeyScope::Findings,
            (_, Page::Resources) => KeyScope::Resources,
            (_, Page::History) => KeyScope::History,
        })
    }

    /// The text of the open prompt, if that asks for a file.
    pub fn typed_path(&self) -> Option<&str> {
        match &self.sheet.as_ref()?.dialog {
            Dialog::Prompt(DialogPurpose::Log | DialogPurpose::Snapshot | DialogPurpose::Save(_), input) => {
                Some(input.value())
            }
            _ => None,
        }
    }

    /// The key to name when telling the operator what to press.
    pub fn key(&self, action: Action) -> &str {
        self.options.keys.keys(action).first().map_or("", String::as_str)
    }

    /// The rehearsal of the repair that is under review.
    pub fn rehearsed(&self) -> Option<&Arc<Rehearsed>> {
        let (reviewed, rehearsed) = self.rehearsal.as_ref()?;
        reviewed.is_same_repair(&self.review.as_ref()?.reviewed).then_some(rehearsed)
    }

    /// Why the repair under review must not be written or exported without a typed answer.
    pub fn objection(&self) -> Option<Problem> {
        self.review.as_ref()?.reviewed.review.objection(Destination::Source, Some(self.rehearsed()?))
    }

    pub fn is_rehearsing(&self) -> bool {
        self.review.is_some() && self.job.as_ref().is_some_and(|job| job.cancel.is_some())
    }

    /// The verdict's commands, without those for which the screen has keys, and those that must wait for a repair.
    pub fn next_commands<'s>(&self, scene: &'s Scene) -> impl Iterator<Item = &'s str> + use<'s> {
        let steps = scene.verdict.next.iter().take_while(|step| !step.is_tfmends() || scene.repairable == 0);
        steps.filter(|step| !step.is_tfmends()).map(|step| &*step.command)
    }

    /// The operator has left, and no write or rehearsal is running.
    pub fn is_over(&self) -> bool {
        self.is_ending && self.job.as_ref().is_none_or(|job| !job.writes && job.cancel.is_none())
    }

    /// What stays in the scrollback.
    pub fn farewell(&self) -> Vec<Line> {
        if self.options.is_demo {
            return vec![Line::plain("That was the demo. Next: run tfmend in a Terraform directory.")];
        }
        let Some(scene) = self.scene.as_ref().filter(|_| self.failure.is_none()) else { return self.journal.clone() };
        let journal = if self.journal.is_empty() { &[Line::plain("Nothing was written.")][..] } else { &self.journal };
        [journal, &[Line::default()], &report::ending(&scene.notes, &scene.verdict)].concat()
    }
}
