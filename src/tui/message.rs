//! What reaches `update`, and what it asks to have done.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crossterm::event::Event;

use super::estate::EstateScene;
use super::index::Query;
use super::model::{PastWrite, Reviewed};
use super::scene::Scene;
use super::tree::Tree;
use crate::backend::{Cancel, Entry, Source, StoredVersion};
use crate::problem::{Problem, Result};
use crate::render::Line;
use crate::render::comparison::ComparedHolder;
use crate::repair::Staging;
use crate::state::Address;
use crate::stores::Target;
use crate::values::SecretText;
use crate::workflow::{Destination, Inputs, JointRehearsal, Permit, SecondLooks};

pub enum Message {
    Input(Event),
    /// This and the next two carry their job's number, so that messages from an abandoned job can be ignored.
    Progress(u64, String),
    /// With a stack's index, and its step. Without a step, its work has ended.
    StackProgress(u64, usize, Option<String>),
    Finished(u64, Result<TaskResult>),
    /// The resources' rows, and the one to select.
    Listed(Vec<usize>, usize),
    /// What was typed into a prompt, and the paths that begin so.
    Completed(String, Vec<String>),
    /// The operator's editor has ended.
    Edited(Result<()>),
    /// Something that work under way must tell at once.
    Notice(String),
    /// The second look that this check has started has ended.
    SecondLook(Arc<SecondLooks>),
    Tick,
    /// A signal, or the terminal is gone.
    Terminate,
    /// A thread panicked.
    Crashed,
}

pub enum SideEffect {
    Run(u64, Task),
    /// Lists the resources that match the query, and then selects this address.
    List(Arc<Scene>, Query, Option<String>),
    /// Frees an estate on another thread, because freeing a large state would delay a frame.
    Discard(Arc<EstateScene>),
    AwaitSecondLook(Arc<SecondLooks>),
    Copy(String),
    /// The start of a path.
    Complete(String),
    Suspend,
    /// Stops waiting for the backend to answer a write.
    GiveUp,
    /// A file and a line for the operator's editor. The state is read again afterwards.
    Edit(PathBuf, usize),
}

/// A number beside an estate is the index of one of its stacks.
pub enum Task {
    Open(Vec<PathBuf>, Arc<Inputs>),
    Reload(Arc<EstateScene>),
    /// If `SecondLooks` is given, the task ends after the first look, and the second goes on there.
    Check(Arc<EstateScene>, Option<Arc<SecondLooks>>),
    AddEvidence(Arc<EstateScene>, usize, GivenEvidence),
    Review(Arc<EstateScene>, Vec<Staging>),
    /// Without an index, all stacks.
    Plan(Arc<EstateScene>, Option<usize>, Cancel),
    /// Has the earlier rehearsal, if this one repeats it. The task also waits for the last check's second look.
    Rehearse(Arc<EstateScene>, Arc<Reviewed>, Option<Arc<JointRehearsal>>, Arc<SecondLooks>, Cancel),
    /// Has the quick plans that came before these whole ones.
    RehearseWhole(Arc<EstateScene>, Arc<Reviewed>, Arc<JointRehearsal>, WholeRehearsal),
    Write(Arc<EstateScene>, Arc<Reviewed>, Vec<Permit>, Option<Arc<JointRehearsal>>),
    AfterWrite(Arc<EstateScene>, Arc<Reviewed>, Replanning, Cancel),
    /// An export, or the patched state.
    Save(Arc<Reviewed>, Vec<Permit>, Destination, PathBuf),
    Allow(Arc<EstateScene>, usize, Vec<String>),
    History(Arc<EstateScene>),
    /// Has the id of the history's entry.
    Undo(Arc<EstateScene>, usize, String),
    Restore(Box<Interrupted>, Arc<Inputs>),
    Versions(Arc<Scene>),
    Compare(Arc<Scene>),
    Workspaces(Arc<Scene>),
    Dependents(Arc<Scene>, usize),
    Holders(Arc<EstateScene>, SecretText),
    Secret(Arc<EstateScene>, Target),
}

/// The whole plans that follow quick ones. They go on beside a write, and their result waits here for its end.
#[derive(Clone, Default)]
pub struct WholeRehearsal {
    /// `None` where they were stopped.
    pub result: Arc<OnceLock<Option<JointRehearsal>>>,
    pub cancel: Cancel,
}

/// Which plans follow a write.
pub enum Replanning {
    None,
    /// Plan each stack that the incident or the write concerns, and that has no plan.
    Missing,
    /// Wait for the running whole plans, and then do as for `Missing`.
    AfterWhole(WholeRehearsal),
    /// Run the whole plans that must follow these quick ones, and then do as for `Missing`.
    AfterQuick(Arc<JointRehearsal>),
}

/// Evidence from the operator.
#[derive(Clone)]
pub enum GivenEvidence {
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
    Opened(Vec<PathBuf>, Arc<Inputs>, Arc<EstateScene>),
    /// The same sources, read again or under other evidence.
    Diagnosed(Arc<EstateScene>),
    /// A `Problem` means that the evidence could not be saved.
    Checked(Arc<EstateScene>, Arc<SecondLooks>, Option<Problem>),
    Interrupted(Box<Interrupted>),
    Restored,
    /// A review needs the values to adopt, and this estate has them.
    ValuesRead(Arc<EstateScene>),
    Reviewed(Arc<Reviewed>),
    Rehearsed(Arc<JointRehearsal>),
    /// The plan without the repair has changed the findings.
    Overruled(Arc<EstateScene>),
    /// The plan has shown that the repair needs more edits, and this review has them.
    Revised(Arc<Reviewed>),
    Planned(Arc<EstateScene>),
    Written(Vec<Line>, Arc<EstateScene>),
    /// The estate after a write. A `Problem` means that the states could not be read again.
    Settled(Arc<EstateScene>, Option<Problem>),
    Saved(Vec<Line>),
    /// With the file that has the allowance.
    Allowed(Arc<EstateScene>, PathBuf),
    History(Vec<PastWrite>),
    Versions(Vec<StoredVersion>),
    /// Has a new estate if the earlier version had to be read first.
    Compared(Option<Arc<EstateScene>>, String, Vec<ComparedHolder>),
    Workspaces(Vec<String>),
    Dependents(Address, Vec<String>),
    Holders(Vec<Line>),
    Secret(Target, Tree),
}

/// A write that was cut short.
pub struct Interrupted {
    pub source: Source,
    pub entry: Entry,
}

impl Task {
    /// Whether it must finish before the process does.
    pub fn writes(&self) -> bool {
        matches!(self, Self::Write(..) | Self::Save(..) | Self::Restore(..) | Self::Allow(..))
    }

    pub fn opens(&self) -> bool {
        matches!(
            self,
            Self::Review(..)
                | Self::Undo(..)
                | Self::History(_)
                | Self::Versions(_)
                | Self::Compare(_)
                | Self::AddEvidence(.., GivenEvidence::Version(_))
                | Self::Workspaces(_)
                | Self::Dependents(..)
                | Self::Holders(..)
                | Self::Secret(..)
        )
    }

    pub fn cancel(&self) -> Option<Cancel> {
        match self {
            Self::Rehearse(.., cancel) | Self::Plan(.., cancel) | Self::AfterWrite(.., cancel) => Some(cancel.clone()),
            Self::RehearseWhole(.., whole) => Some(whole.cancel.clone()),
            _ => None,
        }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::AfterWrite(_, _, Replanning::AfterWhole(_), _) => "Waiting for the whole plan",
            Self::Open(..) | Self::Reload(_) | Self::AfterWrite(..) => "Reading the state",
            Self::Holders(..) => "Looking for the value",
            Self::Secret(..) => "Finding its versions and users",
            Self::Check(..) | Self::AddEvidence(.., GivenEvidence::Move(_)) => "Asking the cloud",
            Self::Versions(_) => "Listing the backend's versions",
            Self::Compare(_) | Self::AddEvidence(.., GivenEvidence::Version(_)) => "Comparing the versions",
            Self::AddEvidence(..) => "Reading the evidence",
            Self::Review(..) | Self::Undo(..) => "Preparing the diff",
            Self::Rehearse(..) | Self::RehearseWhole(..) | Self::Plan(..) => "Planning",
            Self::Write(..) => "Writing the state",
            Self::Save(..) | Self::Allow(..) => "Saving",
            Self::History(_) => "Reading the history",
            Self::Restore(..) => "Restoring the backup",
            Self::Workspaces(_) => "Listing the workspaces",
            Self::Dependents(..) => "Finding its dependents",
        }
    }
}
