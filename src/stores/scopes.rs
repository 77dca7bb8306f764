//! A scope is the part of a target's name that has two spellings, as a Google project has an id and a number.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Store, Target};
use crate::state::Node;

pub type ScopeReader = fn(attributes: &Node) -> Option<ScopeAlias>;

/// Both spellings of one scope. tfmend knows each object in it by `name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScopeAlias {
    pub store: Store,
    pub name: String,
    pub alias: String,
}

/// The names that have been given for each alias. An alias with several is left as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scopes(BTreeMap<Store, BTreeMap<String, BTreeSet<String>>>);

impl Scopes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, ScopeAlias { store, name, alias }: ScopeAlias) {
        self.0.entry(store).or_default().entry(alias).or_default().insert(name);
    }

    pub fn merge(&mut self, other: &Self) {
        for (&store, aliases) in &other.0 {
            for (alias, names) in aliases {
                self.0.entry(store).or_default().entry(alias.clone()).or_default().extend(names.iter().cloned());
            }
        }
    }

    /// The same object under its scope's name, if `target` has the alias.
    pub fn renamed(&self, target: &Target) -> Option<Target> {
        let names = self.0.get(&target.store())?.get(target.scope()?)?;
        target.in_scope(names.first().filter(|_| names.len() == 1)?)
    }
}

impl FromIterator<ScopeAlias> for Scopes {
    fn from_iter<I: IntoIterator<Item = ScopeAlias>>(aliases: I) -> Self {
        let mut scopes = Self::default();
        aliases.into_iter().for_each(|alias| scopes.add(alias));
        scopes
    }
}
