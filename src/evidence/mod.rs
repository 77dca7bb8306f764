//! Facts about the objects in a store, and where each comes from.

mod fact;
mod questions;
mod saved;
mod snapshot;
mod statement;

pub mod log;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

pub use fact::{Answer, Check, Health, Origin, Presence, Question, Status, VersionInfo};
pub use questions::Questions;
pub use saved::Saved;
pub use snapshot::Snapshot;
pub use statement::Statement;

use crate::config::{Config, Declared};
use crate::state::{Address, State};
use crate::stores::Store;

/// Everything that is known besides the state and its configuration. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub live: Option<Arc<Check>>,
    pub saved: Option<Arc<Saved>>,
    pub statements: Vec<Statement>,
    pub logs: Vec<Arc<log::Log>>,
    pub previous: Option<Arc<Snapshot>>,
}

impl Evidence {
    /// Whether an address belongs in the state: by an earlier snapshot, or else by the configuration.
    pub fn expects(&self, state: &State, config: Option<&Config>, address: &Address) -> Declared {
        let had_it = |it: &Arc<Snapshot>| it.objection(state).is_none() && it.state.find(address).is_some();
        match self.previous.as_ref().is_some_and(had_it) {
            true => Declared::Yes,
            false => config.map_or(Declared::Unknown, |config| config.declares(address)),
        }
    }

    /// When the cloud was last asked, and as whom.
    pub fn checked(&self) -> Option<(Timestamp, String)> {
        let (at, identities) = self.last_check()?;
        Some((at, identities.values().cloned().collect::<Vec<_>>().join(", ")))
    }

    /// The same, by store.
    pub fn last_check(&self) -> Option<(Timestamp, &BTreeMap<Store, String>)> {
        let live = self.live.as_ref().map(|check| (check.at, &check.identities));
        live.or(self.saved.as_ref().map(|saved| (saved.checked_at, &saved.identities)))
    }
}
