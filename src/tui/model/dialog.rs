//! The one dialog that can be open.

use std::sync::Arc;

use tui_input::Input;

use crate::diagnosis::Kind;
use crate::render::Line;
use crate::render::comparison::ComparedHolder;
use crate::state::Address;
use crate::tui::keys::Action;
use crate::tui::message::{GivenEvidence, Interrupted};
use crate::workflow::Destination;

pub struct Sheet {
    pub title: String,
    pub lines: Vec<Line>,
    pub dialog: Dialog,
}

pub enum Dialog {
    Text,
    Copied,
    /// The items, and the index of the selected one.
    Menu(Vec<(Line, Item)>, usize),
    Prompt(DialogPurpose, Input),
    Question(OnYes),
    /// Has the action that tries again, if there is one.
    Failure(Option<Action>),
}

#[derive(Clone)]
pub enum Item {
    /// With an index into the estate's findings.
    Repair {
        finding: usize,
        choice: usize,
    },
    Kind(Option<Kind>),
    Evidence(GivenEvidence),
    Prompt(DialogPurpose),
    Save(Destination),
    Compared(Arc<ComparedHolder>),
    Workspace(String),
}

/// What typed text is for.
#[derive(Clone)]
pub enum DialogPurpose {
    Gone,
    Current,
    /// Has the text that the prompt starts with.
    Move(String),
    Operation,
    Log,
    /// A secret, which is not shown while it is typed.
    Value,
    Snapshot,
    Save(Destination),
    /// What must be typed to go on against a rehearsal's objection, and why.
    Overrule {
        destination: Destination,
        answer: String,
        why: Vec<String>,
    },
}

/// What a yes does.
pub enum OnYes {
    Write,
    Restore(Box<Interrupted>),
    Forget(Address),
    /// A stack's index, and the entries for its file of allowances.
    Allow(usize, Vec<String>),
    Quit,
}
