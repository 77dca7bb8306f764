//! What an update does to the use of a CA, a key or a secret.

use crate::stores::{Hazard, Transition};

pub(super) fn of(transition: &Transition) -> Vec<Hazard> {
    if transition.before.is_null() {
        return Vec::new();
    }
    let hazard = match transition.type_name {
        "google_privateca_certificate_authority" if transition.switches_to("desired_state", "DISABLED") => {
            Hazard::LockOut { argument: "desired_state", how: "disables it" }
        }
        "google_privateca_certificate_authority" if transition.switches("desired_state", "DISABLED", "ENABLED") => {
            Hazard::ReEnable { argument: "desired_state" }
        }
        "google_storage_hmac_key" if transition.switches("state", "INACTIVE", "ACTIVE") => {
            Hazard::ReEnable { argument: "state" }
        }
        "google_secret_manager_secret_version" | "google_secret_manager_regional_secret_version"
            if transition.switches_to("enabled", "false") =>
        {
            Hazard::Notice("The apply disables this version. Whoever reads it, or reads it as `latest`, then fails.")
        }
        "google_secret_manager_secret" | "google_secret_manager_regional_secret"
            if transition.sets("ttl") || transition.sets("expire_time") =>
        {
            Hazard::Notice("The secret gets an expiry. Google then deletes it for good, with all its versions.")
        }
        _ => return Vec::new(),
    };
    vec![hazard]
}
