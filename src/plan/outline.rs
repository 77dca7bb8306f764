//! A plan from the lines that `plan -json` prints, which have addresses and actions but no values.
//!
//! `show -json` starts every provider again, and can take half as long as the plan. Most plans touch no secret store,
//! and for those the outline is enough.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Action, Change, Plan, Reason, Totals, Values};
use crate::state::{Address, Mode, State};
use crate::stores::judged_type;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum OutlineLine {
    PlannedChange {
        change: ListedChange,
    },
    ResourceDrift {
        change: ListedChange,
    },
    ChangeSummary {
        changes: Summary,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct ListedChange {
    resource: Listed,
    previous_resource: Option<Listed>,
    action: String,
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Listed {
    addr: Address,
}

#[derive(Deserialize)]
struct Summary {
    add: usize,
    change: usize,
    remove: usize,
}

impl Plan {
    /// For a plan that succeeded and covered the whole state. `None` if it touches a store, or anything is in doubt.
    pub fn outline(output: &[u8], state: &State) -> Option<Self> {
        let (mut plan, mut totals) = (Self { is_complete: true, ..Self::default() }, None);
        let is_of_store =
            |address: &Address| address.mode == Mode::Managed && judged_type(&address.type_name).is_some();
        for line in output.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"{")) {
            match serde_json::from_slice(line).ok()? {
                OutlineLine::PlannedChange { change } if is_of_store(&change.resource.addr) => return None,
                OutlineLine::ResourceDrift { change }
                    if change.action == "delete" && is_of_store(&change.resource.addr) =>
                {
                    return None;
                }
                OutlineLine::PlannedChange { change } => plan.push(listed(change)?),
                OutlineLine::ChangeSummary { changes: Summary { add, change, remove } } => {
                    totals = Some(Totals { add, change, destroy: remove });
                }
                OutlineLine::ResourceDrift { .. } | OutlineLine::Other => {}
            }
        }
        for instance in (0..state.instances.len()).filter(|&index| state.resource_of(index).mode == Mode::Managed) {
            let address = state.address(instance);
            if plan.change_of_recorded(&address).is_none() {
                plan.push(without_values(address, Action::Nothing));
            }
        }
        (totals? == plan.totals()).then_some(plan)
    }
}

fn listed(change: ListedChange) -> Option<Change> {
    let action = match &*change.action {
        "noop" | "move" | "import" => Action::Nothing,
        "read" => Action::Read,
        "create" => Action::Create,
        "update" => Action::Update,
        "replace" => Action::Replace,
        "delete" => Action::Delete,
        "remove" => Action::Forget,
        _ => return None,
    };
    let is_undeclared = change.reason.is_some_and(|reason| reason.starts_with("delete_because_"));
    Some(Change {
        previous_address: change.previous_resource.map(|listed| listed.addr),
        reason: if is_undeclared { Reason::NotDeclared } else { Reason::Requested },
        ..without_values(change.resource.addr, action)
    })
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
