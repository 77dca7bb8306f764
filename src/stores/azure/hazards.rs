//! What an update does to the use of a key.

use jiff::Timestamp;

use crate::state::Node;
use crate::stores::{Hazard, Transition};

/// Without these, what the key has encrypted cannot be read.
const READING_OPERATIONS: [&str; 2] = ["decrypt", "unwrapKey"];

pub(super) fn of(transition: &Transition) -> Vec<Hazard> {
    if !transition.type_name.starts_with("azurerm_key_vault") || transition.before.is_null() {
        return Vec::new();
    }
    of_operations(transition).into_iter().chain(of_dates(transition)).collect()
}

/// Outside its dates, a key still decrypts, and it no longer signs, encrypts or wraps.
fn of_dates(transition: &Transition) -> Option<Hazard> {
    if !transition.type_name.ends_with("_key") {
        return None;
    }
    let now = transition.now;
    let date = |values: &Node, argument| values.text(argument)?.parse::<Timestamp>().ok();
    let is_expired = |values| date(values, "expiration_date").is_some_and(|date| date <= now);
    let is_early = |values| date(values, "not_before_date").is_some_and(|date| date > now);
    if is_expired(transition.after) && !is_expired(transition.before) {
        return Some(Hazard::LockOut { argument: "expiration_date", how: "lets it expire at once" });
    }
    let hazard = Hazard::LockOut { argument: "not_before_date", how: "makes it valid only later" };
    (is_early(transition.after) && !is_early(transition.before)).then_some(hazard)
}

fn of_operations(transition: &Transition) -> Option<Hazard> {
    const ARGUMENT: &str = "key_opts";
    let allows = |values: &Node, operation: &str| {
        values.get(ARGUMENT).items().iter().any(|allowed| allowed.as_str() == Some(operation))
    };
    let is_taken_away = |operation: &&str| allows(transition.before, operation) && !allows(transition.after, operation);
    if !READING_OPERATIONS.iter().any(is_taken_away) {
        return None;
    }
    if transition.is_unknown(ARGUMENT) {
        return Some(Hazard::MayLockOut { argument: ARGUMENT });
    }
    Some(Hazard::LockOut { argument: ARGUMENT, how: "no longer lets it decrypt or unwrap" })
}
