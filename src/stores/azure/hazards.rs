//! What an update does to the use of a key.

use crate::state::Node;
use crate::stores::{Hazard, Transition};

/// Without these, what the key has encrypted cannot be read.
const READING_OPERATIONS: [&str; 2] = ["decrypt", "unwrapKey"];

pub(super) fn of(transition: &Transition) -> Vec<Hazard> {
    const ARGUMENT: &str = "key_opts";
    let allows = |values: &Node, operation: &str| {
        values.get(ARGUMENT).items().iter().any(|allowed| allowed.as_str() == Some(operation))
    };
    let is_taken_away = |operation: &&str| allows(transition.before, operation) && !allows(transition.after, operation);
    if !transition.type_name.starts_with("azurerm_key_vault") || !READING_OPERATIONS.iter().any(is_taken_away) {
        return Vec::new();
    }
    if transition.is_unknown(ARGUMENT) {
        return vec![Hazard::MayLockOut { argument: ARGUMENT }];
    }
    vec![Hazard::LockOut { argument: ARGUMENT, how: "no longer lets it decrypt or unwrap" }]
}
