//! A value with fields is compared field by field.

use serde_json::json;

use super::{judged, outlook_of, words};
use crate::support::*;

/// The provider never reads this value back, so the state keeps `first`.
fn vault_secret(first: &str, live: &str, planned: &str) -> Scene {
    let plan = plan().updates(KV_SECRET, json!({"data_json": planned}));
    let versions = if first == live { format!("1={first}") } else { format!("1={first} 2={live}") };
    let held = kv_secret("1").set("data_json", first);
    scene([held.clone()]).planned(plan).storing("kv/data/db", &versions).began_with([held])
}

/// The state has the live value, so nothing shows who wrote it.
fn refreshed_secret(first: &str, live: &str, planned: &str) -> Scene {
    let plan = plan().updates(SECRET, json!({"value": planned}));
    scene([secret("$V2").set("value", live)])
        .planned(plan)
        .storing("$DB", &format!("$V1={first} $V2={live}"))
        .began_with([])
}

fn login(host: &str, password: &str) -> String {
    json!({"host": host, "password": password}).to_string()
}

#[test]
#[rustfmt::skip]
fn a_password_that_goes_back_beside_a_meant_change_overwrites() {
    const BACK: &str = "harmful, secret.db overwrite GoesBack(password)";
    let each = |form: fn(&str, &str) -> String| refreshed_secret(&form("db1", "$PASSWORD"), &form("db1", "$ROTATED"), &form("db2", "$PASSWORD"));
    judged(&[
        ("JSON", each(login), BACK),
        ("a URL", each(|host, password| format!("postgres://app:{password}@{host}/shop")), BACK),
        ("a connection string", each(|host, password| format!("host={host};password={password}")), BACK),
        ("nested JSON", each(|host, password| json!({"db": {"host": host, "password": password}}).to_string()), "harmful, secret.db overwrite GoesBack(db.password)"),
        ("under another name", refreshed_secret(&login("db1", "$PASSWORD"), &login("db1", "$ROTATED"), r#"{"host":"db1","password":"$ROTATED","pw":"$PASSWORD"}"#), "harmful, secret.db overwrite GoesBack(pw)"),
        ("behind a provider that does not read", vault_secret(&login("db1", "$PASSWORD"), &login("db1", "$ROTATED"), &login("db2", "$PASSWORD")), "harmful, v2.db overwrite GoesBack(password)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_setting_may_go_back_unless_an_outsider_set_it() {
    let (first, second) = (&login("db1", "$PASSWORD"), &login("db2", "$PASSWORD"));
    judged(&[
        ("a new host", refreshed_secret(first, second, &login("db3", "$PASSWORD")), "safe"),
        ("the earlier host", refreshed_secret(first, second, first), "safe, notes SettingGoesBack"),
        ("over a failover by hand", vault_secret(first, second, &login("db1", "$NEWER")), "harmful, v2.db overwrite GoesBack(host)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_field_that_an_outsider_added_is_not_dropped() {
    let (own, more) = (r#"{"password":"$PASSWORD"}"#, r#"{"password":"$PASSWORD","api_token":"$ROTATED"}"#);
    judged(&[
        ("an outsider's", vault_secret(own, more, r#"{"password":"$NEWER"}"#), "harmful, v2.db overwrite DropsFields(api_token)"),
        ("the team's own", vault_secret(more, more, own), "safe, notes FieldsRemoved"),
        ("the team keeps it", vault_secret(own, more, r#"{"password":"$NEWER","api_token":"$ROTATED"}"#), "safe, notes OverOutsideValue"),
    ]);
}

#[test]
fn a_name_that_may_be_a_secret_is_not_shown() {
    const TOKEN: &str = "Zk93hQ7xLp2Vw8Rt5Yb1";
    let with_token = json!({"password": "$PASSWORD", TOKEN: "admin-of-everything"}).to_string();
    let outlook = outlook_of(&vault_secret(r#"{"password":"$PASSWORD"}"#, &with_token, r#"{"password":"$NEWER"}"#));
    assert_eq!(outlook.harms.len(), 1);
    assert!(!words(&outlook).contains(TOKEN));
}

#[test]
#[rustfmt::skip]
fn a_password_is_found_in_a_text_of_any_form() {
    const BACK: &str = "harmful, secret.db overwrite GoesBack";
    let with = |old: &str, form: fn(&str, &str) -> String| refreshed_secret(&form("a", old), &form("a", "$ROTATED"), &form("b", old));
    let redis = |host: &str, password: &str| format!("{host}.redis.example:6380,password={password},ssl=True");
    let in_json = |host: &str, password: &str| json!({"config": format!("[db]\nhosts:\n-{host}\npassword:{password}\n")}).to_string();
    judged(&[
        ("Redis", with("$PASSWORD", redis), BACK),
        ("Go's MySQL driver", with("$PASSWORD", |host, password| format!("app:{password}@tcp({host}:3306)/shop")), BACK),
        ("a file in a field", with("$PASSWORD", in_json), "harmful, secret.db overwrite GoesBack(config)"),
        ("a password that is full of separators", with("a,b=c:d@e&f(g", redis), BACK),
        ("only the host goes back", refreshed_secret(&redis("first", "$PASSWORD"), &redis("second", "$PASSWORD"), &redis("first", "$NEWER")), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_was_taken_apart_can_be_emptied_as_a_whole() {
    let with_url = |url: &str| json!({"database_url": url, "region": "eu"}).to_string();
    let live = &with_url("postgres://app:$PASSWORD@db/shop");
    let changed = |first: serde_json::Value, planned: serde_json::Value| vault_secret(&first.to_string(), &first.to_string(), &planned.to_string());
    judged(&[
        ("a URL", vault_secret(live, live, &with_url("")), "harmful, v2.db overwrite Emptied(database_url)"),
        ("by a placeholder", vault_secret(live, live, &with_url("changeme")), "harmful, v2.db overwrite Placeholder(database_url)"),
        ("all of it", vault_secret(live, live, "changeme"), "harmful, v2.db overwrite Placeholder"),
        ("one of several passwords", changed(json!({"passwords": {"db": "$PASSWORD"}}), json!({"passwords": {"db": ""}})), "harmful, v2.db overwrite Emptied(passwords.db)"),
        ("a webhook", changed(json!({"slack_url": "https://hooks.example/T0/aB3dE6gH9jK2mN5p"}), json!({"slack_url": ""})), "harmful, v2.db overwrite Emptied(slack_url)"),
        ("a setting", changed(json!({"host": "db1", "pin": "1"}), json!({"host": "", "pin": "1"})), "safe, notes SettingEmptied"),
    ]);
}

#[test]
fn the_words_of_a_passphrase_are_no_names() {
    let phrase = |words: &str| json!({"passphrase": words}).to_string().replace(' ', "\\u0020");
    for (old, new) in [
        ("correct:horse battery:staple", "purple:monkey dishwasher:lamp"),
        ("correct=horse battery=staple", "purple=monkey dishwasher=lamp"),
    ] {
        let outlook = outlook_of(&refreshed_secret(&phrase(old), &phrase(new), &phrase(old)));
        assert_eq!(outlook.harms.len(), 1);
        assert!(!["correct", "battery", "purple", "dishwasher"].iter().any(|word| words(&outlook).contains(word)));
    }
}
