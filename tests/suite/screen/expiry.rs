//! What expires, on the screen.

use std::time::Duration;

use serde_json::json;

use super::*;
use crate::support::certificate;

#[test]
fn a_certificate_that_ends_soon_is_listed_without_a_check() {
    let mut incident = Incident::new();
    incident.edit_state(|state| {
        state["outputs"]["crt"] = json!({"value": certificate("shop.example", 9), "type": "string"})
    });
    lacks(&incident.open(), "shop.example");
    incident.demo.inputs.expiring = Some(Duration::from_hours(24 * 30));
    shows(&incident.open(), "certificate shop.example");
}
