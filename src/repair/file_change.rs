//! A configuration file before and after its edits.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, TextMerge, capture_diff_slices};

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
    /// A new file is read by whatever reads its folder.
    pub fn read_by_way_of(&self) -> &Path {
        self.path.parent().filter(|_| self.before.is_none()).unwrap_or(&self.path)
    }

    /// What takes this change back from a file that now has this text, and keeps what was written since.
    /// `None` where someone has changed the same lines again.
    pub fn inverse(&self, now: Option<String>) -> Option<Self> {
        let after = match (&self.before, &self.after, &now) {
            _ if now == self.after || now == self.before => self.before.clone(),
            (Some(before), Some(after), Some(now)) => {
                let [before, after] = [before, after].map(|text| spaced_like(text, now));
                let merge = TextMerge::from_lines(&after, now, &before);
                Some((!merge.is_conflicted()).then(|| merge.to_string())?)
            }
            _ => return None,
        };
        Some(Self { path: self.path.clone(), before: now, after, shown: self.shown.clone() })
    }
}

/// `text`, with the spacing of `model` in each line that differs from one of its lines in nothing else, as after a `fmt`.
fn spaced_like(text: &str, model: &str) -> String {
    let without_spaces = |line: &&str| line.split_whitespace().collect::<String>();
    let [mut lines, model] = [text, model].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let [own_words, model_words] = [&lines, &model].map(|lines| Vec::from_iter(lines.iter().map(without_spaces)));
    for step in capture_diff_slices(Algorithm::Myers, &own_words, &model_words) {
        if let DiffOp::Equal { old_index, new_index, len } = step {
            lines[old_index..old_index + len].copy_from_slice(&model[new_index..new_index + len]);
        }
    }
    lines.concat()
}

impl fmt::Debug for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FileChange({})", self.path.display())
    }
}
