//! What an update does to a transit key's older versions, and to a mount's users.

use crate::state::Node;
use crate::stores::{Hazard, Transition};

pub(super) fn of(transition: &Transition) -> Vec<Hazard> {
    if transition.before.is_null() {
        return Vec::new();
    }
    match transition.type_name {
        "vault_transit_secret_backend_key" => Vec::from_iter(of_transit_key(transition)),
        "vault_mount" if transition.changes("path") => {
            vec![Hazard::Notice("Vault moves the mount with all that it holds. Whoever uses the old path then fails.")]
        }
        _ => Vec::new(),
    }
}

fn of_transit_key(transition: &Transition) -> Option<Hazard> {
    const ARGUMENT: &str = "min_decryption_version";
    if transition.is_unknown(ARGUMENT) {
        return Some(Hazard::MayLockOut { argument: ARGUMENT });
    }
    // Vault takes 0 for the first version.
    let oldest = |values: &Node| values.get(ARGUMENT).as_plain().and_then(|it| it.parse().ok()).unwrap_or(1_u64).max(1);
    let how = "stops its older versions from decrypting";
    (oldest(transition.after) > oldest(transition.before)).then_some(Hazard::LockOut { argument: ARGUMENT, how })
}
