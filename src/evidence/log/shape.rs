//! The row that describes one error: how it is known, what it proves, and what to tell the operator.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::case::Case;
use super::{Advice, aws, azure, google, terraform, vault};
use crate::evidence::Health;
use crate::stores::Store;

pub struct Shape {
    pub store: Option<Store>,
    /// Any of these phrases marks it. They are the service's own, as a provider's change between releases.
    pub signs: &'static [&'static str],
    /// A pattern that has to match as well.
    pub also: Option<&'static str>,
    /// Providers log it without failing.
    pub logged: bool,
    /// What it is about, as `Object::noun` has it, where that is always the same.
    pub noun: Option<&'static str>,
    pub proves: Proves,
    /// In this and in `next`, `{it}` stands for the objects, `{at}` for the addresses, and `{is}` and `{s}` agree.
    pub means: &'static str,
    /// What to do. Its first sentence has to stand alone, as a verdict.
    pub next: &'static str,
    /// Replaces `next` where the state or the cloud allows a better answer.
    pub advise: fn(&Case) -> Option<Advice>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proves {
    Nothing,
    /// Only that the instance failed, and why.
    Unverified(&'static str),
    /// Deleted, and recoverable.
    Deleted,
    Disabled,
    Version(Health),
    /// The object exists, and the state lacks it.
    Exists,
    /// One value took the place of another during the run.
    Change,
}

impl Shape {
    pub const USUAL: Self = Self {
        store: None,
        signs: &[],
        also: None,
        logged: false,
        noun: None,
        proves: Proves::Nothing,
        means: "",
        next: "",
        advise: |_| None,
    };

    /// Patterns for what the store's errors name, the surest first. The groups are `it` (a reference or a name),
    /// `noun`, `vault`, `version` and `location`.
    pub fn parts(&self) -> &'static [&'static str] {
        match self.store {
            Some(Store::Azure) => azure::PARTS,
            Some(Store::Aws) => aws::PARTS,
            Some(Store::Google) => google::PARTS,
            Some(Store::Vault) => vault::PARTS,
            None => &[],
        }
    }
}

/// In the order in which they are tried.
pub fn all() -> impl Iterator<Item = &'static Shape> {
    [terraform::SHAPES, azure::SHAPES, aws::SHAPES, google::SHAPES, vault::SHAPES].into_iter().flatten()
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.means == other.means
    }
}

impl Eq for Shape {}

impl Hash for Shape {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.means.hash(hasher);
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.means.fmt(f)
    }
}
