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
        ("a Google version", switched(google_version("1"), "enabled", false, true), "harmful, version.db re-enable Switch"),
        ("by a value that is not known yet", switched(google_version("1"), "enabled", false, UNKNOWN), "harmful, version.db re-enable Switch"),
        ("a Google key's version", switched(key_version(), "state", "DISABLED", "ENABLED"), "harmful, version.data re-enable Switch"),
        ("an AWS key", switched(aws_key(), "is_enabled", false, true), "harmful, key.data re-enable Switch"),
        ("its replica", switched(replica, "enabled", false, true), "harmful, key.data re-enable Switch"),
        ("an access key", switched(item("aws_iam_access_key.ci", json!({"id": "AKIA1", "status": "Active"})), "status", "Inactive", "Active"), "harmful, key.ci re-enable Switch"),
        ("an HMAC key", switched(item("google_storage_hmac_key.ci", json!({"id": "1", "state": "ACTIVE"})), "state", "INACTIVE", "ACTIVE"), "harmful, key.ci re-enable Switch"),
        ("disabling is no harm", switched(google_version("1"), "enabled", true, false), "safe, notes OfStore"),
        ("it is meant", switched(aws_key(), "is_enabled", false, true).allow(AWS_KEY), "safe, key.data allowed, notes UnmarkedAllowance"),
    ]);
}

#[test]
#[rustfmt::skip]
fn any_update_enables_an_azure_key() {
    const KEY: &str = "azurerm_key_vault_key.cmk";
    let tagged = |status| scene([in_vault("key", "cmk", "$V1")]).planned(plan().updates(KEY, json!({"tags": {"team": "pay"}}))).cloud("$KV/keys/cmk", status);
    judged(&[
        ("disabled", tagged(versions("$V1:disabled")), "harmful, key.cmk re-enable EnablingUpdate"),
        ("a newer version is disabled", tagged(versions("$V1 $V2:disabled")), "harmful, key.cmk re-enable EnablingUpdate"),
        ("only an older one is", tagged(versions("$V1:disabled $V2")), "safe"),
        ("no answer", tagged(forbidden()), "unknown, key.cmk Unanswered"),
    ]);
}
