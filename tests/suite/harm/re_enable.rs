use serde_json::{Value, json};

use super::judged;
use crate::support::*;

fn switched(held: Item, argument: &str, found: impl Into<Value>, planned: impl Into<Value>) -> Scene {
    let plan =
        plan().finds(held.clone().set(argument, found)).updates(held.address(), json!({argument: planned.into()}));
    scene([held]).planned(plan)
}

#[test]
#[rustfmt::skip]
fn what_someone_disabled_is_not_switched_on() {
    let key_version = || item("google_kms_crypto_key_version.data", json!({"id": "$GKEY/cryptoKeyVersions/1", "state": "ENABLED"}));
    let replica = item("aws_kms_replica_key.data", json!({"arn": "$KMS", "enabled": true}));
    judged(&[
        ("a Google version", switched(google_version("1"), "enabled", false, true), "harmful, version.db re-enable Switch(enabled)"),
        ("by a value that is not known yet", switched(google_version("1"), "enabled", false, UNKNOWN), "harmful, version.db re-enable Switch(enabled)"),
        ("a Google key's version", switched(key_version(), "state", "DISABLED", "ENABLED"), "harmful, version.data re-enable Switch(state)"),
        ("an AWS key", switched(aws_key(), "is_enabled", false, true), "harmful, key.data re-enable Switch(is_enabled)"),
        ("its replica", switched(replica, "enabled", false, true), "harmful, key.data re-enable Switch(enabled)"),
        ("disabling is no harm", switched(google_version("1"), "enabled", true, false), "safe"),
        ("it is meant", switched(aws_key(), "is_enabled", false, true).allow(AWS_KEY), "safe, key.data allowed"),
    ]);
}
