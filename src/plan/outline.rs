//! A plan from its listing alone. Most plans touch no secret store, and for those no value is needed.

use serde_json::value::RawValue;

use super::{Action, Change, Plan, PlanListing, Reason, Values};
use crate::state::{Address, Mode, State};
use crate::stores::judged_type;

impl Plan {
    /// For a plan that covered the whole state. `None` if it touches a store, or anything is in doubt.
    pub fn outline(listing: &PlanListing, state: &State) -> Option<Self> {
        let mut touched = listing.changes.iter().map(|change| &change.address).chain(&listing.dropped);
        if touched.any(|address| address.mode == Mode::Managed && judged_type(&address.type_name).is_some()) {
            return None;
        }
        let mut plan = Self { is_complete: true, ..Self::default() };
        for change in &listing.changes {
            plan.push(Change {
                previous_address: change.previous_address.clone(),
                reason: if change.is_undeclared { Reason::NotDeclared } else { Reason::Requested },
                ..without_values(change.address.clone(), change.action)
            });
        }
        for instance in (0..state.instances.len()).filter(|&index| state.resource_of(index).mode == Mode::Managed) {
            let address = state.address(instance);
            if plan.change_of_recorded(&address).is_none() {
                plan.push(without_values(address, Action::Nothing));
            }
        }
        (listing.totals == plan.totals()).then_some(plan)
    }
}

fn without_values(address: Address, action: Action) -> Change {
    let is_found = !matches!(action, Action::Create | Action::Read);
    Change {
        address,
        previous_address: None,
        is_deposed: false,
        action,
        reason: Reason::Requested,
        forced_by: Vec::new(),
        is_import: false,
        before: Values(is_found.then(|| RawValue::from_string("{}".to_owned()).ok()).flatten()),
        after: Values::default(),
        after_unknown: Values::default(),
    }
}
