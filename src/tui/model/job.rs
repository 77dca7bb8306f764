//! The one slow task that is under way.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::backend::Cancel;
use crate::tui::keys::Action;

pub struct Job {
    pub number: u64,
    pub label: String,
    pub writes: bool,
    /// Whether its result opens something that takes the keyboard: a review, a list or a dialog.
    pub opens: bool,
    pub cancel: Option<Cancel>,
    /// What starts it again.
    pub retry: Option<Action>,
    /// When it started, by `Model::clock`.
    pub started: Duration,
    /// By a stack's index: what is being done for it, or `None` once that has ended.
    pub steps: BTreeMap<usize, Option<String>>,
}

impl Job {
    pub fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(Cancel::is_cancelled)
    }

    pub fn running(&self) -> impl Iterator<Item = (usize, &str)> {
        self.steps.iter().filter_map(|(stack, step)| Some((*stack, step.as_deref()?)))
    }
}
