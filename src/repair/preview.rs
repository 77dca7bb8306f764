//! A patch applied in memory, and the approval that alone lets it be written.

use std::sync::Arc;

use super::FileChange;
use crate::state::State;

#[derive(Clone, Debug)]
pub struct Preview {
    pub before: Arc<State>,
    /// `before` with the patch applied and its serial raised by exactly one; or `before` itself, where only files change.
    pub after: Arc<State>,
    pub files: Vec<FileChange>,
    /// One line a change, such as `forget azurerm_key_vault.main`. Holds no secret.
    pub summary: Vec<String>,
    /// The patch file's content, which the history keeps for undo. Holds no secret.
    pub patch: serde_json::Value,
    /// The history entry that this write takes back.
    pub undoes: Option<String>,
    /// A repaired state can do harm without its edits. So they are made before a repair, and removed after its undo.
    pub edits_come_last: bool,
}

/// A preview that the operator said yes to.
#[derive(Debug)]
pub struct Approved(Preview);

impl Preview {
    pub fn changes_state(&self) -> bool {
        !Arc::ptr_eq(&self.before, &self.after)
    }

    pub fn approve(self) -> Approved {
        Approved(self)
    }
}

impl Approved {
    pub fn preview(&self) -> &Preview {
        &self.0
    }
}
