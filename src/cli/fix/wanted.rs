//! Which repairs a run of `fix` is for: those that its flags choose, or those in a patch file.

use crate::diagnosis::Repair;
use crate::problem::{Problem, Result};
use crate::repair::{Handover, Operation, Selection, StackPatch};
use crate::state::Address;
use crate::workflow::Session;

pub enum WantedRepairs {
    Selection(Selection),
    PatchFile(Handover),
}

impl WantedRepairs {
    pub fn is_patch_file(&self) -> bool {
        matches!(self, Self::PatchFile(_))
    }

    pub fn may_adopt(&self) -> bool {
        match self {
            Self::Selection(selection) => {
                selection.is_of_recommended() || selection.named.iter().any(|(repair, _)| *repair == Repair::Adopt)
            }
            Self::PatchFile(handover) => handover.adoptions().next().is_some(),
        }
    }

    pub fn names_for_adoption(&self, generator: &Address) -> bool {
        match self {
            Self::Selection(selection) => selection.names_for_adoption(generator),
            Self::PatchFile(handover) => handover.adoptions().any(|change| change.address == *generator),
        }
    }

    /// Says why this stack has nothing of what is wanted, if so.
    pub fn require_in(&self, session: &Session) -> Result<()> {
        match self {
            Self::Selection(selection) => selection.stage(session.case(), &session.diagnosis).map(drop),
            Self::PatchFile(handover) => session.own_part(handover).map(drop).ok_or_else(|| absent(&handover.stacks)),
        }
    }

    /// Workspaces that were copied from one another share their lineage and their addresses.
    pub fn require_one_state(&self, sessions: &[Session]) -> Result<()> {
        let Self::Selection(selection) = self else { return Ok(()) };
        let mut meant = Vec::new();
        if sessions.len() > 1 && selection.operations.iter().any(Operation::is_for_one_state) {
            meant.extend(sessions.iter().filter(|session| self.require_in(session).is_ok()));
        } else if selection.is_of_recommended() {
            let awaiting = Vec::from_iter(sessions.iter().filter(|session| session.diagnosis.awaits_push()));
            let file = |session: &Session| session.loaded.source.errored_state();
            meant.extend(
                awaiting.iter().filter(|it| awaiting.iter().filter(|other| file(other) == file(it)).count() > 1),
            );
        }
        if meant.len() < 2 {
            return Ok(());
        }
        let names = Vec::from_iter(meant.iter().map(|session: &&Session| session.loaded.source.name())).join(", ");
        Err(Problem::new(
            format!("this change is for one state, and fits several: {names}"),
            "give one directory, and --workspace",
        ))
    }

    /// A patch for one state is tried on any, so that the error can say what differs.
    pub fn part_for<'a>(handover: &'a Handover, session: &Session) -> Result<&'a StackPatch> {
        let only = handover.stacks.first().filter(|_| handover.stacks.len() == 1);
        session.own_part(handover).or(only).ok_or_else(|| absent(&handover.stacks))
    }

    /// A repair of several stacks is safe only as a whole.
    pub fn require_all_in(&self, sessions: &[Session]) -> Result<()> {
        let Self::PatchFile(handover) = self else { return Ok(()) };
        let is_here = |part: &StackPatch| {
            sessions.iter().any(|it| part.is_for(&it.state().lineage, it.loaded.source.workspace()))
        };
        let missing: Vec<_> = handover.stacks.iter().filter(|part| !is_here(part)).cloned().collect();
        if missing.is_empty() || (handover.stacks.len() == 1 && sessions.len() == 1) {
            Ok(())
        } else {
            Err(absent(&missing))
        }
    }
}

fn absent(parts: &[StackPatch]) -> Problem {
    let name = |part: &StackPatch| {
        if part.source.is_empty() { format!("the lineage {}", part.patch.lineage) } else { part.source.clone() }
    };
    Problem::new(
        format!(
            "the patch file is for states that were not read: {}",
            Vec::from_iter(parts.iter().map(name)).join(", ")
        ),
        "run this in the folder above all of its stacks",
    )
}
