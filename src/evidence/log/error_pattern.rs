//! The row that describes one error: how it is recognised, the most that it proves, and what to say about it.

use std::hash::{Hash, Hasher};

use super::noun::Noun;
use crate::evidence::Health;

/// In every text, `{it}` stands for the objects and `{at}` for the addresses; `{failed}` says what Terraform could not
/// do. `{is}` and `{s}` agree with the number of objects. No two rows mean the same, so rows are compared by `means`.
#[derive(Clone, Copy, Debug)]
pub struct ErrorPattern<K> {
    /// Which code looks further, in the state or the configuration. Most rows need none.
    pub kind: K,
    /// Any of these phrases marks the error. They are the service's own, because a provider's change between releases.
    pub(super) signs: &'static [&'static str],
    /// A regular expression that has to match as well.
    pub(super) also: Option<&'static str>,
    /// Providers log this error without failing, so it counts in a warning or a debug entry too.
    pub(super) logged: bool,
    /// Every failed request has these words, so a reason in the message says more.
    pub(super) is_vague: bool,
    /// What the error is about, where that is always the same.
    pub noun: Option<Noun>,
    pub proves: Proves,
    /// The reason, short enough for a list's row. Only an error that proves `OnlyFailure` needs one.
    pub why: &'static str,
    pub means: &'static str,
    /// What to do, where the state and the cloud allow no better answer. It has to stand alone, as a verdict.
    pub next: &'static str,
    /// The sentences after `next`.
    pub detail: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proves {
    Nothing,
    /// The instance failed, and the object's status stays unknown.
    OnlyFailure,
    /// The object is deleted, and recoverable.
    Deleted,
    Disabled,
    Version(Health),
    /// The object exists, and the state lacks it.
    Exists,
    /// One value took the place of another during the run.
    Change,
}

impl<K: Copy> ErrorPattern<K> {
    /// A pattern that matches nothing and proves nothing, for a table's row to fill in.
    pub(super) const fn of(kind: K) -> Self {
        Self {
            kind,
            signs: &[],
            also: None,
            logged: false,
            is_vague: false,
            noun: None,
            proves: Proves::Nothing,
            why: "",
            means: "",
            next: "",
            detail: "",
        }
    }

    pub(super) fn map<Wider>(self, widen: fn(K) -> Wider) -> ErrorPattern<Wider> {
        let Self { kind, signs, also, logged, is_vague, noun, proves, why, means, next, detail } = self;
        ErrorPattern { kind: widen(kind), signs, also, logged, is_vague, noun, proves, why, means, next, detail }
    }
}

impl<K> PartialEq for ErrorPattern<K> {
    fn eq(&self, other: &Self) -> bool {
        self.means == other.means
    }
}

impl<K> Eq for ErrorPattern<K> {}

impl<K> Hash for ErrorPattern<K> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.means.hash(hasher);
    }
}
