//! What a push and a rename by hand need beyond their patch: the file to read and put away, and the `moved` blocks.

use std::path::Path;
use std::sync::Arc;

use super::{Inputs, Loaded, Review, Session, session};
use crate::backend::{self, Source};
use crate::config::Declared;
use crate::diagnosis::{UnsavedState, new_addresses};
use crate::evidence::Evidence;
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::repair::{Operation, Patch, Selection, SnapshotId};
use crate::state::{self, Address, State};

pub(super) fn read_unsaved(source: &Source, state: &State, inputs: &Inputs) -> Option<Arc<UnsavedState>> {
    // With no stored state there is nothing to back up or to compare, and only Terraform can store the first.
    let file = inputs.push.clone().or_else(|| source.errored_state().filter(|_| !state.lineage.is_empty()))?;
    Some(Arc::new(UnsavedState {
        state: read_other_version(source, state, &file),
        is_given: inputs.push.is_some(),
        file,
    }))
}

pub(super) fn read_other_version(source: &Source, state: &State, file: &Path) -> Result<State> {
    source.parse_earlier(backend::read_limited(file, state::SIZE_LIMIT, state::too_large)?, state)
}

impl Session {
    /// The other version of the state that this patch copies from.
    pub(super) fn snapshot_for(&self, patch: &Patch) -> Option<&State> {
        match &patch.push {
            Some(push) => {
                self.loaded.unsaved.as_ref()?.state.as_ref().ok().filter(|it| SnapshotId::of(it) == push.from)
            }
            None => self.evidence.previous.as_ref().map(|snapshot| &snapshot.state),
        }
    }

    /// Any other write would fork the state.
    pub(super) fn require_push_first(&self, patch: &Patch) -> Result<()> {
        // An unreadable `errored.tfstate` blocks the write too. After a write, an intact copy of it could no longer be
        // pushed.
        let unread = self.loaded.unsaved.as_ref().filter(|unsaved| unsaved.state.is_err() && !patch.is_empty());
        unread.into_iter().try_for_each(|unsaved| unsaved.plan(self.case()).map(drop))?;
        if !self.diagnosis.awaits_push() || patch.push.is_some() || patch.is_empty() {
            return Ok(());
        }
        Err(Problem::new(
            "an apply could not save its state, and only errored.tfstate has what it did",
            "first run `tfmend fix --write`, which pushes that file. If you do not want the file, move it away",
        ))
    }

    /// With a `moved` block for each rename, and the selection without those renames.
    pub fn with_moved_blocks(&self, selection: &Selection) -> Result<(Self, Selection)> {
        let (mut moves, mut rest) = (Vec::new(), Selection { operations: Vec::new(), ..selection.clone() });
        for operation in &selection.operations {
            match operation {
                Operation::Rename(moving) => moves.push(moving.clone()),
                other => rest.operations.push(other.clone()),
            }
        }
        if moves.is_empty() {
            return Ok((self.clone(), rest));
        }
        let cannot = |why: &str, next: &str| Problem::new(format!("tfmend cannot write a moved block: {why}"), next);
        let without_edit = "leave --edit out, to rename it in the state";
        let config =
            self.loaded.config.as_ref().ok_or_else(|| cannot("it has found no configuration", without_edit))?;
        self.review(&selection.stage(self.case(), &self.diagnosis)?)?;
        for moving in &moves {
            let old =
                Vec::from_iter(self.state().addresses().into_iter().filter(|address| moving.from.contains(address)));
            if let Some(address) = old.iter().find(|address| config.declares(address) != Declared::No) {
                let why = format!("the configuration still declares {address}");
                return Err(cannot(&why, "rename it in the configuration first"));
            }
            if old
                .iter()
                .filter_map(|it| moving.apply(it))
                .all(|new| config.declares(&new) == Declared::No || config.after_moves(&new) != new)
            {
                let why = format!("the configuration does not declare {}, or moves that on", moving.to);
                return Err(cannot(&why, "check the new address"));
            }
        }
        let edited = self.with_edits(&[config.edit_to_move(&[], &moves).as_slice()])?;
        rest.is_by_hand = true;
        Ok((edited.ok_or_else(|| cannot("the root module cannot be edited here", without_edit))?, rest))
    }
}

impl Review {
    /// Puts `errored.tfstate` away after its push, and brings it back after the undo of that.
    pub(super) fn move_pushed_file(&self) -> Option<Line> {
        let (loaded, patch) = (&self.session.loaded, &self.repairs.patch);
        let file = loaded.source.place_of_errored_state().filter(|_| !loaded.source.is_copy())?;
        // The name uses the serial from before the push, so that an undo can work it out too.
        let serial = if self.undoes.is_some() { patch.serial.checked_sub(1)? } else { patch.serial };
        let name = format!("errored.tfstate.pushed-{serial}");
        let away = file.with_file_name(&name);
        let (from, to, done) = if self.undoes.is_some() {
            (away.exists() && self.removes_repair).then_some(())?;
            (away, file, format!("{name} is errored.tfstate again."))
        } else {
            let pushed = loaded.unsaved.as_ref().filter(|_| patch.push.is_some() && !self.repairs.keeps_pushed_file)?;
            (backend::canonical(&file) == backend::canonical(&pushed.file)).then_some(())?;
            (
                file,
                away,
                format!("errored.tfstate is now {name}. It holds secrets: delete it when the incident is over."),
            )
        };
        if to.exists() || std::fs::rename(&from, &to).is_err() {
            return Some(Line::new(
                Tone::Warning,
                format!("tfmend could not rename {} to {}.", from.display(), to.display()),
            ));
        }
        Some(Line::plain(done))
    }
}

/// The name of another state with the configuration of `own`, in which `from` gets another address than `to`.
pub(super) fn renaming_otherwise(own: &Loaded, others: &[Arc<Loaded>], from: &Address, to: &Address) -> Option<String> {
    let folder = own.source.configuration_folder()?;
    for other in others.iter().filter(|other| other.source.configuration_folder() == Some(folder)) {
        let find = || new_addresses(session::case(other, &Evidence::default()));
        if other.new_addresses.get_or_init(find).get(from).is_some_and(|address| address != to) {
            return Some(other.source.name());
        }
    }
    None
}
