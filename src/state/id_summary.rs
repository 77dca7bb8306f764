//! What is noted of an instance's `id` while the state is read, so that no later step must parse every instance.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IdSummary {
    Empty,
    /// A path or an ARN. Equal ids have equal bytes, and so do a few others.
    Qualified([u8; 4]),
    /// A plain name, a number, or no id at all.
    Other,
}

impl IdSummary {
    pub(super) fn of(json: &str) -> Self {
        if json == r#""""# {
            return Self::Empty;
        }
        if json.starts_with("\"arn:") || (json.starts_with('"') && json.contains('/')) {
            return Self::Qualified((FixedState::default().hash_one(json) as u32).to_le_bytes());
        }
        Self::Other
    }
}

/// An id can be a secret, so its hash is not shown.
impl std::fmt::Debug for IdSummary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("IdSummary")
    }
}
