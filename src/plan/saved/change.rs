//! One instance's change in a saved plan.

use serde_json::Value;

use super::message::{InstanceMessage, PackedValue};
use super::value::unpack;
use crate::plan::{Action, Change, Reason, Values};
use crate::state::{Address, Mode};

const BECAUSE_TAINTED: i32 = 1;
/// No block, another kind of key, a lower count, no such key, no module, no target of a move, and not enabled.
const BECAUSE_NOT_DECLARED: [i32; 7] = [4, 5, 6, 7, 8, 12, 14];

/// `None` for what is not understood.
pub fn read(saved: &InstanceMessage) -> Option<Change> {
    let (address, change): (Address, _) = (saved.address.parse().ok()?, saved.change.as_ref()?);
    let (action, before, after) = match (change.action, &change.values[..]) {
        _ if address.mode == Mode::Ephemeral => (Action::Nothing, None, None),
        (0, [same]) => (Action::Nothing, None, Some(same)),
        (1, [after]) => (Action::Create, None, Some(after)),
        (2, [before, after]) => (Action::Read, Some(before), Some(after)),
        (3, [before, after]) => (Action::Update, Some(before), Some(after)),
        (5, [before]) => (Action::Delete, Some(before), None),
        (6 | 7, [before, after]) => (Action::Replace, Some(before), Some(after)),
        (8, [before]) => (Action::Forget, Some(before), None),
        // From 9 on, the two programs give one number to different actions.
        _ => return None,
    };
    let reason = match saved.reason {
        BECAUSE_TAINTED => Reason::Tainted,
        reason if BECAUSE_NOT_DECLARED.contains(&reason) => Reason::NotDeclared,
        _ if saved.replace_paths.is_empty() => Reason::Requested,
        _ => Reason::Arguments,
    };
    let first_steps = saved.replace_paths.iter().filter_map(|path| path.steps.first()?.attribute.as_deref());
    let has_moved = !saved.previous_address.is_empty() && saved.previous_address != saved.address;
    let ([before, _], [after, after_unknown]) = (known_and_unknown(before)?, known_and_unknown(after)?);
    // Most instances do not change, and their one value is unpacked only once.
    let before = if action == Action::Nothing { after.clone() } else { before };
    Some(Change {
        address,
        previous_address: has_moved.then(|| saved.previous_address.parse()).transpose().ok()?,
        is_deposed: !saved.deposed_key.is_empty(),
        action,
        reason,
        forced_by: Change::distinct_arguments(first_steps),
        is_import: change.importing.is_some(),
        before,
        after,
        after_unknown,
    })
}

fn known_and_unknown(packed: Option<&PackedValue>) -> Option<[Values; 2]> {
    let Some(packed) = packed else { return Some(Default::default()) };
    let unpacked = unpack(packed)?;
    Some([as_values(&unpacked.known)?, as_values(&unpacked.unknown)?])
}

pub fn as_values(value: &Value) -> Option<Values> {
    (!value.is_null()).then(|| serde_json::value::to_raw_value(value)).transpose().ok().map(Values)
}
