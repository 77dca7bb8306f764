//! A store may ignore the capitals in an id where its provider does not. So a repair writes the configuration's.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::case::Case;
use super::fault::{ReferenceStatus, Successor};
use super::stores::rules_of;
use crate::stores::{Store, Target};

pub struct ConfiguredIds<'a> {
    case: Case<'a>,
    by_vault: OnceLock<HashMap<Target, Vec<String>>>,
}

impl<'a> ConfiguredIds<'a> {
    pub fn of(case: Case<'a>) -> Self {
        Self { case, by_vault: OnceLock::new() }
    }

    pub fn spell<'s>(&'s self, vault: &Target, id: &'s str) -> &'s str {
        let by_vault = self.by_vault.get_or_init(|| {
            let mut by_vault: HashMap<_, Vec<_>> = HashMap::default();
            for (vault, id) in Store::ALL.into_iter().flat_map(|store| rules_of(store).configured_ids(self.case)) {
                let ids = by_vault.entry(vault).or_default();
                ids.extend((!ids.contains(&id)).then_some(id));
            }
            by_vault
        });
        by_vault.get(vault).into_iter().flatten().find(|it| vault.is_same_unique_id(it, id)).map_or(id, String::as_str)
    }

    /// Only an id that the repair changes is respelled, which spares every ordinary rotation the search.
    pub fn respelled(&self, held: Option<&str>, mut status: ReferenceStatus) -> ReferenceStatus {
        if let ReferenceStatus::Stale(stale) = &mut status
            && let Successor::Known(to) = &mut stale.successor
            && let Some(id) = to.unique_id.as_deref().filter(|id| Some(*id) != held)
        {
            to.unique_id = Some(self.spell(&to.target.outermost(), id).into());
        }
        status
    }
}
