//! What reaches `update`, and what it asks to have done.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::Event;

use super::index::Query;
use super::model::Reviewed;
use super::overview::Overview;
use super::scene::Scene;
use crate::backend::{Cancel, Entry, Source, StoredVersion};
use crate::problem::{Problem, Result};
use crate::render::Line;
use crate::render::comparison::ComparedHolder;
use crate::repair::Staging;
use crate::state::Address;
use crate::values::SecretText;
use crate::workflow::{Inputs, Permit, Rehearsed, Session};

pub enum Message {
    Input(Event),
    /// These two carry their job's number, as it may have been given up.
    Progress(u64, String),
    Finished(u64, Result<TaskResult>),
    /// The resources' rows, and the one to select.
    Listed(Vec<usize>, usize),
    /// What was typed into a prompt, and the paths that begin so.
    Completed(String, Vec<String>),
    /// The operator's editor has ended.
    Edited(Result<()>),
    /// Something that work under way must tell at once.
    Notice(String),
    Tick,
    /// A signal, or the terminal is gone.
    Terminate,
    /// A thread panicked.
    Crashed,
}

pub enum SideEffect {
    Run(u64, Task),
    /// With the address to select.
    List(Arc<Scene>, Query, Option<String>),
    /// Freeing a large state takes longer than a frame may.
    Discard(Arc<Scene>),
    Copy(String),
    /// The start of a path.
    Complete(String),
    Suspend,
    /// Stops waiting for the backend to answer a write.
    GiveUp,
    /// A file and a line for the operator's editor. The state is read again afterwards.
    Edit(PathBuf, usize),
}

pub enum Task {
    /// The sources, and the stack among them to show; without one, the first that has a finding.
    Open(Vec<PathBuf>, Option<String>, Arc<Inputs>),
    Stacks(Vec<PathBuf>, Arc<Scene>),
    Reload(Arc<Scene>),
    ReloadAfterWrite(Arc<Scene>),
    Check(Arc<Scene>),
    Learn(Arc<Scene>, Lesson),
    Review(Arc<Scene>, Staging),
    Plan(Arc<Scene>, Cancel),
    Rehearse(Arc<Scene>, Arc<Reviewed>, Vec<PathBuf>, Cancel),
    /// With the session after the write, where it was planned.
    Write(Arc<Scene>, Box<Permit>, Option<Box<Session>>),
    /// An export, or without a format the patched state.
    Save(Box<Permit>, PathBuf),
    History(Arc<Scene>),
    /// With the entry's id.
    Undo(Arc<Scene>, String),
    Restore(Box<Interrupted>, Arc<Inputs>),
    Versions(Arc<Scene>),
    Compare(Arc<Scene>),
    Workspaces(Arc<Scene>),
    Dependents(Arc<Scene>, usize),
    /// With the stacks, where there are several.
    Holders(Vec<PathBuf>, Arc<Scene>, SecretText),
}

/// Evidence from the operator.
#[derive(Clone)]
pub enum Lesson {
    Gone(String),
    Current(String),
    Move(String),
    Withdrawal,
    Log(String),
    LogFile(PathBuf),
    Snapshot(PathBuf),
    Version(StoredVersion),
}

pub enum TaskResult {
    Opened(Vec<PathBuf>, Arc<Scene>, Option<Arc<Overview>>),
    Stacks(Arc<Overview>),
    /// The same source, read again or under other evidence.
    Diagnosed(Arc<Scene>),
    /// The problem is of saving the evidence.
    Checked(Arc<Scene>, Option<Problem>),
    Interrupted(Box<Interrupted>),
    Restored,
    /// A review needs the values to adopt, and this scene has them.
    ValuesRead(Arc<Scene>),
    Reviewed(Arc<Reviewed>),
    /// With the findings as the plan without the repair leaves them, where that plan has changed any.
    Rehearsed(Arc<Rehearsed>, Option<Arc<Scene>>),
    /// The plan has shown that the repair needs more edits, and this review has them.
    Revised(Arc<Reviewed>),
    Planned(Arc<Scene>),
    Written(Vec<Line>, Arc<Scene>),
    Saved(Vec<Line>),
    History(Vec<Entry>),
    Versions(Vec<StoredVersion>),
    /// With the scene, where the earlier version was read just now.
    Compared(Option<Arc<Scene>>, String, Vec<ComparedHolder>),
    Workspaces(Vec<String>),
    Dependents(Address, Vec<String>),
    Holders(Vec<Line>),
}

/// A write that was cut short.
pub struct Interrupted {
    pub source: Source,
    pub entry: Entry,
}

impl Task {
    /// Whether it must finish before the process does.
    pub fn writes(&self) -> bool {
        matches!(self, Self::Write(..) | Self::Save(..) | Self::Restore(..))
    }

    pub fn opens(&self) -> bool {
        matches!(
            self,
            Self::Review(..)
                | Self::Undo(..)
                | Self::History(_)
                | Self::Versions(_)
                | Self::Compare(_)
                | Self::Learn(_, Lesson::Version(_))
                | Self::Workspaces(_)
                | Self::Stacks(..)
                | Self::Dependents(..)
                | Self::Holders(..)
        )
    }

    pub fn cancel(&self) -> Option<Cancel> {
        if let Self::Rehearse(.., cancel) | Self::Plan(_, cancel) = self { Some(cancel.clone()) } else { None }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Open(..) | Self::Reload(_) | Self::ReloadAfterWrite(_) => "Reading the state",
            Self::Stacks(..) => "Reading the stacks",
            Self::Holders(..) => "Looking for the value",
            Self::Check(_) | Self::Learn(_, Lesson::Move(_)) => "Asking the cloud",
            Self::Versions(_) => "Listing the backend's versions",
            Self::Compare(_) | Self::Learn(_, Lesson::Version(_)) => "Comparing the versions",
            Self::Learn(..) => "Reading the evidence",
            Self::Review(..) | Self::Undo(..) => "Preparing the diff",
            Self::Rehearse(..) | Self::Plan(..) => "Planning",
            Self::Write(..) => "Writing the state",
            Self::Save(..) => "Saving",
            Self::History(_) => "Reading the history",
            Self::Restore(..) => "Restoring the backup",
            Self::Workspaces(_) => "Listing the workspaces",
            Self::Dependents(..) => "Finding its dependents",
        }
    }
}
