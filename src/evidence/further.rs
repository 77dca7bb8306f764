//! The evidence that is fetched only because a ruling needs it. The judge says what it wants, and judges again with it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Past, Silence, ValueAnswer, Watch};
use crate::state::Address;
use crate::stores::{Reference, Target};

/// About one plan alone.
#[derive(Clone, Debug, Default)]
pub struct Further {
    /// The objects that the live check was extended by.
    pub objects: BTreeSet<Target>,
    pub values: BTreeMap<Target, Arc<ValueAnswer>>,
    /// By the instance that the search is for.
    pub found: BTreeMap<Address, Result<Vec<Target>, Silence>>,
    pub past: Option<Arc<Past>>,
}

#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Each with the instance through whose provider it is asked about.
    pub objects: Vec<(Reference, Address)>,
    /// The secrets that the plan writes, each with the version that its instance stands for.
    pub values: Vec<Reference>,
    pub searches: BTreeMap<Address, Search>,
    pub watches: BTreeMap<Address, Watch>,
}

/// A search in a store for objects that no state names.
#[derive(Clone, Debug)]
pub enum Search {
    /// The vaults in the group that has this id.
    InGroup(String),
    /// The secrets in this container.
    InContainer(Target),
    /// The keys that have this description.
    DescribedAs { region: String, description: String },
    /// The other containers on this one's server that have something under each of these names.
    Holding { container: Target, contents: Vec<Target> },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AmountRead {
    /// Whose values were read.
    pub secrets: usize,
    pub earlier_states: usize,
    /// How many of those the backend has.
    pub kept_states: usize,
}

impl Further {
    pub fn amount_read(&self) -> AmountRead {
        let secrets = self.values.values().filter(|answer| matches!(***answer, ValueAnswer::Read(_))).count();
        let (earlier_states, kept_states) = self.past.as_ref().map_or((0, 0), |past| (past.states.len(), past.kept));
        AmountRead { secrets, earlier_states, kept_states }
    }
}
