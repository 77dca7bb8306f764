//! References that have no anchor word. They are found by searching for the names that are already known.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Holder, Mention, Store, Target};
use crate::state::State;

/// The objects that have each name, each with the instance that names it if that is in the state being searched.
pub type NameTable = HashMap<String, Vec<(Target, Option<Holder>)>>;

#[derive(Default)]
pub(super) struct BareNames(BTreeMap<Store, NameTable>);

impl BareNames {
    pub fn of<'a>(named: impl Iterator<Item = (&'a Target, Option<Holder>)>) -> Self {
        let mut names = Self::default();
        for (target, holder) in named {
            if let Some(name) = target.bare_name() {
                names.0.entry(target.store()).or_default().entry(name).or_default().push((target.clone(), holder));
            }
        }
        names
    }

    pub fn has(&self, target: &Target) -> bool {
        self.0.get(&target.store()).zip(target.bare_name()).is_some_and(|(table, name)| table.contains_key(&name))
    }

    pub fn find(&self, state: &State, holders: &[Holder]) -> Vec<Mention> {
        self.0.iter().flat_map(|(store, table)| store.find_bare_names(state, holders, table)).collect()
    }
}

/// A name and the version after it, as any store writes them without an anchor word.
pub fn split_bare_version(text: &str) -> Option<(&str, &str)> {
    Store::ALL.into_iter().find_map(|store| store.split_bare_version(text))
}
