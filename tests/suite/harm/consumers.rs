//! What else the apply does: to the consumers of a new version, and in a vault that Azure does not list.

use serde_json::json;
use tfmend::evidence::{Presence, Status};

use super::judged;
use crate::support::*;

#[test]
#[rustfmt::skip]
fn a_consumer_of_the_old_version_lags_or_fails() {
    let new_value = || plan().updates(SECRET, json!({"value": "$NEWER"}));
    let with = |consumer: Item, plan| scene([secret("$V1"), consumer]).planned(plan).storing("$DB", "$V1=$PASSWORD").began_with([]);
    let pinned = || app("$DB/$V1", SECRET);
    judged(&[
        ("it does not change", with(pinned(), new_value()), "safe, notes SecondApply"),
        ("it changes in the same apply", with(pinned(), new_value().updates(APP, json!({"size": 2}))), "fails, data.app VersionChangesUnderIt"),
        ("it is new", with(vault(), new_value().creates(APP, json!({"setting": "$DB/$V1"}))), "fails, data.app VersionChangesUnderIt"),
        ("it has no version", with(app("$DB", SECRET), new_value().updates(APP, json!({"size": 2}))), "safe"),
        ("the plan knows that the version changes", with(pinned(), new_value().updates(APP, json!({"setting": UNKNOWN}))), "safe"),
        ("only a tag changes", with(pinned(), plan().updates(SECRET, json!({"tags": {}})).updates(APP, json!({"size": 2}))), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_delete_fails_in_a_vault_that_is_not_listed() {
    let deleted = |is_unlisted| scene([vault(), secret("$V1")]).planned(plan().deletes(SECRET)).cloud("$KV", Status::Present(Presence { is_unlisted, ..Presence::default() }));
    judged(&[
        ("not listed", deleted(true), "harmful, secret.db destroy NotDeclared, secret.db UnlistedVault"),
        ("listed", deleted(false), "harmful, secret.db destroy NotDeclared"),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_update_cannot_give_a_version_a_new_value() {
    let with = |plan| scene([aws_version("$OWN1", "AWSCURRENT").after(GENERATOR), generator()]).planned(plan).storing("$ARN", "$OWN1=$PASSWORD").began_with([]);
    let renewed = || plan().replaces(GENERATOR, json!({"keepers": {"n": "2"}}));
    let generated = || json!({"secret_string": "? random_password.db.result"});
    judged(&[
        ("a new password", with(renewed().updates(AWS_VERSION, generated())), "fails, version.db VersionNotReplaced"),
        ("the same, as a new version", with(renewed().replaces(AWS_VERSION, generated())), "safe"),
        ("a value that may stay the same", with(plan().updates(AWS_VERSION, json!({"secret_string": UNKNOWN}))), "safe, notes FailsIfValueChanges"),
    ]);
}
