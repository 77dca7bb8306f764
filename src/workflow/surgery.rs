//! What a push and a rename by hand need beyond their patch: the file to read and put away, and the `moved` blocks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Inputs, Review, Session};
use crate::backend::{self, Source};
use crate::config::Declared;
use crate::diagnosis::UnsavedState;
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::repair::{Operation, Patch, Selection, SnapshotId, StateChange};
use crate::state::{self, State};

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
        for change in &self.review(&selection.stage(self.case(), &self.diagnosis)?)?.repairs.patch.changes {
            if matches!(change, StateChange::Rename { address, .. } if config.declares(address) == Declared::Yes) {
                let why = format!("the configuration still declares {}", change.address());
                return Err(cannot(&why, "rename it in the configuration first"));
            }
        }
        let edited = self.with_edits(&[config.edit_to_move(&[], &moves).as_slice()])?;
        rest.is_by_hand = true;
        Ok((edited.ok_or_else(|| cannot("the root module cannot be edited here", without_edit))?, rest))
    }
}

impl Review {
    /// After a push. Left where it is, the file would later pass for newer than the state.
    pub(super) fn put_pushed_file_away(&self) -> Option<Line> {
        let (loaded, push) = (&self.session.loaded, self.repairs.patch.push.as_ref());
        let serial = push.filter(|_| self.undoes.is_none() && !loaded.source.is_copy())?.from.serial;
        let file = loaded.source.errored_state()?;
        (backend::canonical(&file) == backend::canonical(&loaded.unsaved.as_ref()?.file)).then_some(())?;
        let free = (1..).map(|attempt| PathBuf::from(format!("{}.pushed-{serial}-{attempt}", file.display())));
        let kept = free.take(1000).find(|path| !path.exists())?;
        let name = kept.file_name()?.to_string_lossy().into_owned();
        Some(match std::fs::rename(&file, &kept) {
            Ok(()) => Line::plain(format!(
                "errored.tfstate is now {name}. It holds secrets: delete it when the incident is over."
            )),
            Err(error) => {
                Line::new(Tone::Warning, format!("Remove errored.tfstate now. tfmend could not rename it: {error}."))
            }
        })
    }
}
