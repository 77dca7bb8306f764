//! What an update does to a transit key's older versions, and to a mount's users.

use crate::state::Node;
use crate::stores::{Hazard, Transition};

const LIFETIME: Hazard =
    Hazard::Notice("With `delete_version_after`, Vault deletes each new version after that time, also the live one.");

pub(super) fn of(transition: &Transition) -> Vec<Hazard> {
    if transition.before.is_null() {
        return Vec::new();
    }
    match transition.type_name {
        "vault_transit_secret_backend_key" => Vec::from_iter(of_transit_key(transition)),
        "vault_mount" if transition.changes("path") => {
            vec![Hazard::Notice("Vault moves the mount with all that it holds. Whoever uses the old path then fails.")]
        }
        "vault_kv_secret_backend_v2" if sets_lifetime(transition.before, transition.after) => vec![LIFETIME],
        "vault_kv_secret_v2" if sets_lifetime(metadata(transition.before), metadata(transition.after)) => {
            vec![LIFETIME]
        }
        "vault_generic_endpoint" if sends_password_again(transition) => vec![Hazard::Assumption(
            "Any update sends the password in `data_json` again, and Vault never shows the live one. tfmend assumes that nobody has changed it.",
        )],
        _ => Vec::new(),
    }
}

fn metadata<'n>(values: &'n Node<'n>) -> &'n Node<'n> {
    values.get("custom_metadata").item(0)
}

fn sets_lifetime(before: &Node, after: &Node) -> bool {
    let is_set = |values: &Node| !matches!(values.get("delete_version_after").as_plain(), None | Some("0"));
    is_set(after) && !is_set(before)
}

fn sends_password_again(transition: &Transition) -> bool {
    let password = |values: &Node| Node::of(values.text("data_json")?).text("password").map(str::to_owned);
    password(transition.after).is_some_and(|planned| password(transition.before) == Some(planned))
}

fn of_transit_key(transition: &Transition) -> Option<Hazard> {
    const ARGUMENT: &str = "min_decryption_version";
    if transition.is_unknown(ARGUMENT) {
        return Some(Hazard::MayLockOut { argument: ARGUMENT });
    }
    // Vault takes 0 for the first version.
    let oldest = |values: &Node| values.get(ARGUMENT).as_plain().and_then(|it| it.parse().ok()).unwrap_or(1_u64).max(1);
    if oldest(transition.after) < oldest(transition.before) {
        return Some(Hazard::ReEnable { argument: ARGUMENT });
    }
    let how = "stops its older versions from decrypting";
    (oldest(transition.after) > oldest(transition.before)).then_some(Hazard::LockOut { argument: ARGUMENT, how })
}
