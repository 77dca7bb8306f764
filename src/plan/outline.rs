//! A plan from its listing alone. A plan that only adds plain things, or nothing, needs no value to be judged.

use serde_json::value::RawValue;

use super::{Action, Change, Plan, PlanListing, PlannedOutput, Reason, Values};
use crate::state::{Address, Mode, State};
use crate::stores::{Store, judged_type};

impl Plan {
    /// For a plan that covered the whole state. `None` if its values are needed, or anything is in doubt.
    pub fn outline(listing: &PlanListing, state: &State) -> Option<Self> {
        let only_adds = |action| matches!(action, Action::Nothing | Action::Read | Action::Create | Action::Forget);
        if !listing.dropped.is_empty() || !listing.changes.iter().all(|change| only_adds(change.action)) {
            return None;
        }
        // Any type of a store's provider may write into that store, or change who can use a key.
        let is_of_store = |address: &Address| {
            address.mode == Mode::Managed
                && (Store::of_type(&address.type_name).is_some() || judged_type(&address.type_name).is_some())
        };
        if listing.changes.iter().any(|change| is_of_store(&change.address)) {
            return None;
        }
        let mut plan = Self { is_complete: true, ..Self::default() };
        for (name, action) in &listing.changed_outputs {
            plan.output_changes.push(PlannedOutput::without_values(name.clone(), action.as_deref()));
        }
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
        keeps_old_object: false,
        creates_first: false,
        after_unknown: Values::default(),
        before_sensitive: Values::default(),
        after_sensitive: Values::default(),
    }
}
