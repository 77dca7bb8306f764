//! A configuration file before and after its edits.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use similar::TextMerge;

/// Either text can hold a secret, so its `Debug` form shows neither.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// In full, and without symbolic links.
    pub path: PathBuf,
    /// `None` where there is no such file.
    pub before: Option<String>,
    pub after: Option<String>,
    /// What the edits take out and put in. These are names and references, and may be shown.
    pub shown: Vec<String>,
}

impl FileChange {
    /// What takes this change back from a file that now has this text, and keeps what was written since.
    /// `None` where someone has changed the same lines again.
    pub fn inverse(&self, now: Option<String>) -> Option<Self> {
        let after = match (&self.before, &self.after, &now) {
            _ if now == self.after || now == self.before => self.before.clone(),
            (Some(before), Some(after), Some(now)) => {
                let merge = TextMerge::from_lines(after, now, before);
                Some((!merge.is_conflicted()).then(|| merge.to_string())?)
            }
            _ => return None,
        };
        Some(Self { path: self.path.clone(), before: now, after, shown: self.shown.clone() })
    }
}

impl fmt::Debug for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FileChange({})", self.path.display())
    }
}
