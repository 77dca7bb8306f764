//! An apply that writes a secret's old value into another resource.

use serde_json::json;

use super::judged;
use crate::support::*;

const FUNCTION: &str = "aws_lambda_function.export";

#[test]
fn no_apply_writes_a_rotated_out_value_anywhere() {
    let function = |value| item(FUNCTION, json!({"id": "export", "url": value, "memory": 1}));
    let rotated = |held| scene([secret("$V1"), function(held)]).storing("$DB", "$V1=$PASSWORD $V2=$ROTATED");
    let writing = |value| plan().updates(FUNCTION, json!({"url": value}));
    let (old, new) = ("pg://app:$PASSWORD@db", "pg://app:$ROTATED@db");
    let creating = plan().creates("aws_instance.new", json!({"user_data": "UEFTU1dPUkQ9aHVudGVyMi03ZjNhOWMK"}));
    let same = scene([secret("$V1"), function("")]).storing("$DB", "$V1=$PASSWORD $V2=$PASSWORD");
    let settings = |first, second| json!({"environment": {"A": first, "B": second}});
    let of_two = |first, second| {
        let function = item(FUNCTION, settings(first, second));
        scene([secret("$V1"), function]).storing("$DB", "$V1=$PASSWORD $V2=$ROTATED")
    };
    let setting = |first, second| plan().updates(FUNCTION, settings(first, second));
    const ENVIRONMENT: &str = "harmful, function.export overwrite OldValueOf(environment)";
    judged(&[
        ("beside a copy that is there", of_two(old, "").planned(setting(old, old)), ENVIRONMENT),
        ("in exchange for the new value", of_two(old, new).planned(setting(new, old)), ENVIRONMENT),
        ("one of two copies is mended", of_two(old, old).planned(setting(old, new)), "safe"),
        ("update", rotated("").planned(writing(old)), "harmful, function.export overwrite OldValueOf(url)"),
        ("create, in base64", rotated("").planned(creating), "harmful, instance.new overwrite OldValueOf(user_data)"),
        (
            "replace",
            rotated(old).planned(plan().replaces(FUNCTION, json!({"memory": 2}))),
            "harmful, function.export overwrite OldValueOf(url)",
        ),
        (
            "no value may be read",
            rotated("").values(ValueAccess::Refused).planned(writing(old)),
            "unknown, function.export MayWriteOldValue",
        ),
        ("the new value", rotated(old).planned(writing(new)), "safe"),
        ("another change", rotated(old).planned(plan().updates(FUNCTION, json!({"memory": 2}))), "safe"),
        ("the new version has the same value", same.planned(writing(old)), "safe"),
    ]);
}

#[test]
fn a_purged_secret_that_is_known_by_its_path_is_no_copy_of_itself() {
    let rotated = generic_secret().set("data_json", "$ROTATED").after(GENERATOR);
    let ignoring = "data_json = random_password.db.result\n  lifecycle {\n    ignore_changes = [data_json]\n  }";
    let creating =
        plan().drops(GENERIC_SECRET).creates(GENERIC_SECRET, json!({"path": "kv/db", "data_json": "$PASSWORD"}));
    let purged = scene([kv_mount(), generator(), rotated])
        .config(block(KV_MOUNT, "") + &block(GENERATOR, "") + &block(GENERIC_SECRET, ignoring))
        .planned(creating)
        .cloud("kv/db", gone());
    judged(&[("under a managed mount", purged, "safe")]);
}
