//! A refused write, which the state may hold all the same.

use serde_json::{Value, json};

use super::*;

fn refused(address: &str, attributes: Value, before: &str) -> Reading {
    let log = format!("{before}{address}: Modifying... [id=x]\n\nError: permission denied\n\n  with {address},\n");
    Reading::beside(&[item(address, attributes)], &log)
}

#[test]
fn a_value_that_no_refresh_reads_is_emptied() {
    let secret = json!({"id": "kv/data/db", "mount": "kv", "name": "db", "data_json": "{\"a\":\"$PASSWORD\"}"});
    let reading = refused("vault_kv_secret_v2.db[\"a\"]", secret, "");
    let cure = "`tfmend fix --set 'vault_kv_secret_v2.db[\"a\"]:data_json={}' --write`";
    reading.says(&["the state may hold its new value", cure]);
    assert!(reading.found.failed[0].next_step.contains(cure) && reading.found.answers[0].is_open);
}

#[test]
fn a_value_that_a_refresh_reads_is_tried_again_unless_it_is_write_only() {
    let parameter = |version| {
        let arn = "arn:aws:ssm:us-east-1:123456789012:parameter/db";
        refused("aws_ssm_parameter.db", json!({"arn": arn, "value": "$PASSWORD", "value_wo_version": version}), "")
    };
    parameter(0).never_says("may hold");
    parameter(2).says(&["raise its `value_wo_version`"]);
}

#[test]
fn the_printed_plan_tells_which_argument_of_another_type_was_refused() {
    let plan = "  # acme_user.app will be updated in-place\n  ~ resource \"acme_user\" \"app\" {\n      \
                ~ password = (sensitive value)\n    }\n";
    let user = || json!({"id": "app", "password": "$PASSWORD"});
    refused("acme_user.app", user(), plan).says(&["--set acme_user.app:password= --write"]);
    refused("acme_user.app", user(), "").says(&["-replace=acme_user.app"]);
}

#[test]
fn an_update_that_worked_later_is_not_lost() {
    let log = "acme_user.app: Modifying... [id=app]\n\nError: permission denied\n\n  with acme_user.app,\n\n\
               acme_user.app: Modifying... [id=app]\nacme_user.app: Modifications complete after 1s [id=app]\n";
    Reading::beside(&[item("acme_user.app", json!({"id": "app"}))], log).never_says("may hold");
}
