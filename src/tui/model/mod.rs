//! All that the screen knows.

mod browser;
mod dialog;
mod findings;
mod job;
mod panes;
mod review;
mod staged;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crossterm::event::Event;
use tui_input::Input;

pub use browser::{Browser, Revealed};
pub use dialog::{Dialog, DialogPurpose, Item, OnYes, Sheet};
pub use findings::{FindingList, ListRow};
pub use job::Job;
pub use panes::{Drawn, DrawnPane, Pane, Scroll, Scrolls};
pub use review::{OpenReview, Reviewed, Tab};
pub use staged::Staged;

use super::estate::EstateScene;
use super::keys::{Action, KeyScope, Keymap};
use super::message::{SideEffect, WholeRehearsal};
use super::scene::Scene;
use super::theme::Theme;
use super::tree::TreeView;
use crate::backend::Entry;
use crate::problem::Problem;
use crate::render::verdict::Verdict;
use crate::render::{Line, report};
use crate::repair::Staging;
use crate::stores::Target;
use crate::workflow::demo::Demo;
use crate::workflow::{Destination, Inputs, JointRehearsal, Permission, SecondLooks};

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
    Plan,
    /// It has no tab: it is opened from another page, and leads back there.
    Secret,
}

pub struct SecretPage {
    pub target: Target,
    pub view: TreeView,
    pub from: Page,
}

/// A page to work out again for a new estate.
pub enum Reopening {
    Secret(Target),
    History,
}

pub struct PastWrite {
    pub stack: usize,
    pub entry: Entry,
}

pub struct Model {
    pub options: ScreenOptions,
    pub estate: Option<Arc<EstateScene>>,
    /// The stack that the resources page shows, and that a key for one stack acts on.
    pub stack: usize,
    /// The stack to which the estate's pane narrows the pages. It may be one that could not be read.
    pub only_stack: Option<usize>,
    /// Whether the list of stacks has the focus.
    pub is_in_stacks: bool,
    pub page: Page,
    pub plan: TreeView,
    pub secret: Option<SecretPage>,
    pub reopens: Option<Reopening>,
    pub findings: FindingList,
    pub browser: Browser,
    pub history: Vec<PastWrite>,
    pub history_at: usize,
    /// The open review, which covers the page.
    pub review: Option<OpenReview>,
    /// The last rehearsal and its review. It is kept here so that its warning survives when the operator leaves the
    /// review.
    pub rehearsal: Option<(Arc<Reviewed>, Arc<JointRehearsal>)>,
    /// The whole plans that are running after the quick plans in `rehearsal`.
    pub whole_rehearsal: Option<WholeRehearsal>,
    /// The operator said yes while the rehearsal ran. The write follows only if the rehearsal allows it.
    pub writes_if_allowed: bool,
    pub staging: Staged,
    /// The staging that was last saved as a file, which quitting does not lose.
    pub exported: Staged,
    pub undo: Vec<Staged>,
    pub redo: Vec<Staged>,
    pub sheet: Option<Sheet>,
    /// The search, while it is being typed.
    pub search: Option<Input>,
    pub whole_ids: bool,
    /// The answer to the last key.
    pub notice: Option<Line>,
    pub job: Option<Job>,
    /// The second looks of the last check. No write or export is permitted until they agree with the first.
    pub second_looks: Arc<SecondLooks>,
    pub jobs_started: u64,
    /// The time since the start, as the event loop last told it.
    pub clock: Duration,
    /// Keys that were typed during a job, and that wait for its result.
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
            estate: None,
            stack: 0,
            only_stack: None,
            is_in_stacks: false,
            plan: TreeView::default(),
            secret: None,
            reopens: None,
            whole_rehearsal: None,
            page: Page::default(),
            findings: FindingList::default(),
            browser: Browser::default(),
            history: Vec::new(),
            history_at: 0,
            review: None,
            rehearsal: None,
            writes_if_allowed: false,
            staging: Staged::default(),
            exported: Staged::default(),
            undo: Vec::new(),
            redo: Vec::new(),
            sheet: None,
            search: None,
            whole_ids: false,
            notice: None,
            job: None,
            second_looks: Arc::default(),
            jobs_started: 0,
            clock: Duration::ZERO,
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

    /// Which keys apply now. `None` while the operator types text.
    pub fn scope(&self) -> Option<KeyScope> {
        Some(match (self.sheet.as_ref().map(|sheet| &sheet.dialog), self.page) {
            (Some(Dialog::Prompt(..)), _) => return None,
            (Some(Dialog::Text | Dialog::Copied), _) => KeyScope::Text,
            (Some(Dialog::Menu(..)), _) => KeyScope::Menu,
            (Some(Dialog::Question(_)), _) => KeyScope::Question,
            (Some(Dialog::Failure(_)), _) => KeyScope::Failure,
            _ if self.search.is_some() => return None,
            _ if self.review.is_some() => KeyScope::Review,
            _ if self.is_in_stacks => KeyScope::Stacks,
            (_, Page::Plan) => KeyScope::Plan,
            (_, Page::Secret) => KeyScope::Secret,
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

    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.estate.as_ref()?.scenes.get(self.stack)
    }

    pub fn shows_stack(&self, stack: usize) -> bool {
        self.only_stack.is_none_or(|only| only == stack)
    }

    /// Each with its index.
    pub fn shown_scenes<'e>(
        &self,
        estate: &'e EstateScene,
    ) -> impl Iterator<Item = (usize, &'e Scene)> + Clone + use<'e> {
        let all = estate.scenes.iter().map(|scene| &**scene).enumerate();
        all.skip(self.only_stack.unwrap_or(0)).take(if self.only_stack.is_some() { 1 } else { usize::MAX })
    }

    /// Call it only once the state is read.
    pub fn staging_of_stack(&self) -> &Staging {
        &self.staging.0[self.stack]
    }

    /// The tree of the open page, if that is one.
    pub fn tree(&self) -> Option<&TreeView> {
        match self.page {
            Page::Plan => Some(&self.plan),
            Page::Secret => self.secret.as_ref().map(|page| &page.view),
            _ => None,
        }
    }

    /// The rehearsal of the repair that is under review.
    pub fn rehearsed(&self) -> Option<&Arc<JointRehearsal>> {
        let (reviewed, rehearsed) = self.rehearsal.as_ref()?;
        let open = &self.review.as_ref()?.reviewed;
        (Arc::ptr_eq(reviewed, open) || reviewed.joint.is_same_repair(&open.joint)).then_some(rehearsed)
    }

    /// The rehearsal to show. It is `None` while a new plan is about to replace it.
    pub fn shown_rehearsal(&self) -> Option<&Arc<JointRehearsal>> {
        self.rehearsed().filter(|_| !self.is_rehearsing() || self.whole_rehearsal.is_some())
    }

    /// Why the repair under review must not be written or exported without a typed answer.
    pub fn objections(&self) -> Vec<Problem> {
        let known = self.review.as_ref().zip(self.rehearsed());
        known.map(|(review, it)| review.reviewed.joint.objections(Destination::Source, Some(it))).unwrap_or_default()
    }

    pub fn is_rehearsing(&self) -> bool {
        self.review.is_some() && self.job.as_ref().is_some_and(|job| job.cancel.is_some())
    }

    /// A write need not wait for the whole plan where the quick one allows it.
    pub fn write_awaits_plan(&self) -> bool {
        self.is_rehearsing() && !self.shown_rehearsal().is_some_and(|it| matches!(it.decision(), Permission::Allowed))
    }

    /// The verdict on the stacks that are shown.
    pub fn verdict<'e>(&self, estate: &'e EstateScene) -> &'e Verdict {
        self.only_stack.and_then(|stack| estate.scenes.get(stack)).map_or(&estate.verdict, |scene| &scene.verdict)
    }

    /// The verdict's commands, without those for which the screen has keys, and those that must wait for a repair.
    pub fn next_commands<'e>(&self, estate: &'e EstateScene) -> impl Iterator<Item = &'e str> + use<'e> {
        let has_repairs = estate.any(|scene| scene.repairable > 0);
        let steps = self.verdict(estate).next.iter().take_while(move |step| !step.is_tfmends() || !has_repairs);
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
        let Some(estate) = self.estate.as_ref().filter(|_| self.failure.is_none()) else { return self.journal.clone() };
        let journal = if self.journal.is_empty() { &[Line::plain("Nothing was written.")][..] } else { &self.journal };
        [journal, &[Line::default()], &report::ending(&estate.notes, &estate.verdict)].concat()
    }
}
