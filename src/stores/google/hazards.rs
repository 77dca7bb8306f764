//! What an update does to the use of a CA.

use crate::stores::{Hazard, Transition};

pub(super) fn of(transition: &Transition) -> Vec<Hazard> {
    match transition.type_name {
        "google_privateca_certificate_authority" if transition.switches_to("desired_state", "DISABLED") => {
            vec![Hazard::LockOut { argument: "desired_state", how: "disables it" }]
        }
        _ => Vec::new(),
    }
}
