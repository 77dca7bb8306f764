//! Whether a plan was made from a given state. Its JSON has no lineage or serial, so the contents must tell.

use rayon::prelude::*;

use super::Plan;
use crate::problem::{Problem, Result};
use crate::state::{Address, Mode, Node, State};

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
        let is_managed = |&index: &usize| state.resource_of(index).mode == Mode::Managed;
        let recorded = (0..state.instances.len()).into_par_iter().filter(is_managed);
        let differing = recorded.find_map_first(|index| Some((state.address(index), self.difference(state, index)?)));
        differing.or_else(|| {
            let addresses: foldhash::HashSet<_> =
                (0..state.instances.len()).map(|index| state.address(index)).collect();
            let is_extra = |address: &&Address| {
                let change = self.change(address);
                address.mode == Mode::Managed
                    && !change.is_some_and(|change| change.is_import)
                    && !addresses.contains(change.map_or(*address, |change| change.recorded_address()))
            };
            Some((self.refreshed.keys().filter(is_extra).min()?.clone(), "is in the plan, and not in the state"))
        })
    }

    fn difference(&self, state: &State, instance: usize) -> Option<&'static str> {
        if state.instances[instance].deposed.is_some() {
            return None;
        }
        let recorded = state.address(instance);
        let change = self.change_of_recorded(&recorded);
        let address = change.map_or(&recorded, |change| &change.address);
        let (drift, refreshed) = (self.drift.get(address), self.refreshed.get(address));
        let Some(seen) = drift.map(|drift| &drift.before).or(refreshed.map(|instance| &instance.values)) else {
            // An instance that moves, and that the refresh then drops, is listed only under its new address.
            let attributes = state.attributes(instance);
            let has_its_id = |(other, drift): (&Address, &super::Drift)| {
                drift.is_dropped
                    && other.type_name == recorded.type_name
                    && drift.before.node().text("id") == attributes.text("id")
            };
            return (!self.drift.iter().any(has_its_id)).then_some("is in the state, and not in the plan");
        };
        let entry = state.entry(instance);
        // A provider may rewrite any value when it upgrades an instance to a newer schema.
        let schema_version = entry.get("schema_version").as_plain().and_then(|number| number.parse().ok());
        let is_upgraded = refreshed.is_some_and(|it| Some(it.schema_version) != schema_version);
        let is_comparable = !is_upgraded && address.type_name == recorded.type_name;
        (is_comparable && has_other_text(entry.get("attributes"), &seen.node())).then_some("has other values there")
    }
}

/// Providers turn null into an empty value and back, so only what both have counts.
fn has_other_text(recorded: &Node, seen: &Node) -> bool {
    recorded.members().iter().any(|(name, value)| {
        // A state wraps a dynamically typed attribute, and a plan does not.
        let value = value.member("type").and(value.member("value")).unwrap_or(value);
        value.as_str().zip(seen.text(name)).is_some_and(|(recorded, seen)| !recorded.is_empty() && recorded != seen)
    })
}
