//! Whether a plan was made from a given state. Its JSON has no lineage or serial, so the contents must tell.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Plan;
use crate::problem::{Problem, Result};
use crate::state::{Address, Mode, Node, State};

/// An object's type and id, which stay the same when its instance moves.
type Identity = (String, String);

impl Plan {
    /// `planned_from` is the lineage and the serial, which only a saved plan records.
    pub fn require_made_from(&self, state: &State, planned_from: Option<&(String, u64)>) -> Result<()> {
        let what = match planned_from {
            Some((lineage, _)) if *lineage != state.lineage && !state.lineage.is_empty() => {
                Some("the plan is for another state: its lineage differs".to_owned())
            }
            Some((_, serial)) if *serial != state.serial => Some(format!(
                "the plan is for {} state: it was made at serial {serial}, and the state has serial {}",
                if *serial < state.serial { "an older" } else { "a newer" },
                state.serial
            )),
            Some(_) => None,
            // A plan that failed can never be applied, and it does not say what its `moved` blocks moved.
            None if self.is_errored => None,
            None => self.first_difference(state).map(|(address, how)| {
                format!("the plan is for another state, or for an older serial of this one: {address} {how}")
            }),
        };
        what.map_or(Ok(()), |what| {
            Err(Problem::new(what, "check the directory and the workspace, and make a new plan"))
        })
    }

    fn first_difference(&self, state: &State) -> Option<(Address, &'static str)> {
        // An instance that moves, and that the refresh then drops, is listed only under its new address.
        let dropped = self.drift.iter().filter(|(_, drift)| drift.is_dropped);
        let dropped: HashMap<_, _> =
            dropped.filter_map(|(address, drift)| Some((address, identity(address, &drift.before.node())?))).collect();
        let dropped_objects: HashSet<_> = dropped.values().collect();
        let is_current =
            |&index: &usize| state.resource_of(index).mode == Mode::Managed && state.instances[index].deposed.is_none();
        let recorded = (0..state.instances.len()).into_par_iter().filter(is_current);
        let difference = |index| self.difference(state, index, &dropped_objects).map(|how| (state.address(index), how));
        recorded.find_map_first(difference).or_else(|| {
            let extra = self.first_extra(state, &dropped)?;
            Some((extra.clone(), "is in the plan, and not in the state"))
        })
    }

    fn first_extra<'a>(&'a self, state: &State, dropped: &HashMap<&'a Address, Identity>) -> Option<&'a Address> {
        let instances = || 0..state.instances.len();
        let addresses: HashSet<_> = instances().map(|index| state.address(index)).collect();
        let is_extra = |address: &&Address| {
            let change = self.change(address);
            address.mode == Mode::Managed
                && !change.is_some_and(|change| change.is_import)
                && !addresses.contains(change.map_or(*address, |change| change.recorded_address()))
        };
        let objects: LazyCell<HashSet<_>, _> = LazyCell::new(|| {
            instances().filter_map(|index| identity(&state.address(index), &state.attributes(index))).collect()
        });
        let dropped = dropped.iter().filter(|(address, object)| is_extra(address) && !objects.contains(object));
        self.refreshed.keys().filter(is_extra).chain(dropped.map(|(address, _)| *address)).min()
    }

    fn difference(&self, state: &State, instance: usize, dropped: &HashSet<&Identity>) -> Option<&'static str> {
        let recorded = state.address(instance);
        let change = self.change_of_recorded(&recorded);
        let address = change.map_or(&recorded, |change| &change.address);
        let (drift, refreshed) = (self.drift.get(address), self.refreshed.get(address));
        let Some(seen) = drift.map(|drift| &drift.before).or(refreshed.map(|instance| &instance.values)) else {
            let is_dropped = identity(&recorded, &state.attributes(instance)).is_some_and(|it| dropped.contains(&it));
            return (!is_dropped).then_some("is in the state, and not in the plan");
        };
        let entry = state.entry(instance);
        // A provider may rewrite any value when it upgrades an instance to a newer schema.
        let schema_version = entry.get("schema_version").as_plain().and_then(|number| number.parse().ok());
        let is_upgraded = refreshed.is_some_and(|it| Some(it.schema_version) != schema_version);
        let is_comparable = !is_upgraded && address.type_name == recorded.type_name;
        (is_comparable && has_other_text(entry.get("attributes"), &seen.node())).then_some("has other values there")
    }
}

fn identity(address: &Address, values: &Node) -> Option<Identity> {
    Some((address.type_name.to_string(), values.text("id")?.to_owned()))
}

/// Providers turn null into an empty value and back, so only what both have counts.
fn has_other_text(recorded: &Node, seen: &Node) -> bool {
    recorded.members().iter().any(|(name, value)| {
        // A state wraps a dynamically typed attribute, and a plan does not.
        let value = value.member("type").and(value.member("value")).unwrap_or(value);
        value.as_str().zip(seen.text(name)).is_some_and(|(recorded, seen)| !recorded.is_empty() && recorded != seen)
    })
}
