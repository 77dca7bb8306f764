//! Does the apply put back a value that the secret once had? One test for each row of the table in `docs/guard.md`.

use serde_json::json;

use super::{judged, outlook_of};
use crate::support::*;

const GOES_BACK: &str = "harmful, secret.db overwrite GoesBack";

/// The state has `held` at the store's second version, as after a saved refresh, and the plan writes `planned`.
fn azure(held: &str, planned: &str) -> Scene {
    scene([secret("$V2").set("value", held)]).planned(plan().updates(SECRET, json!({"value": planned})))
}

/// Version 1 of Vault's engine keeps no versions.
fn unversioned(held: &str, planned: &str) -> Scene {
    let plan = plan().updates(GENERIC_SECRET, json!({"data_json": planned}));
    scene([generic_secret().set("data_json", held)]).planned(plan).storing("kv/db", &format!("={held}"))
}

#[test]
#[rustfmt::skip]
fn the_live_value_is_harmless_whoever_wrote_it() {
    let caught_up = plan().updates(KV_SECRET, json!({"data_json": "$ROTATED"}));
    let reordered = plan().updates(KV_SECRET, json!({"data_json": r#"{ "b": "2", "a": "$ROTATED" }"#}));
    judged(&[
        ("the team catches up", scene([kv_secret("1")]).planned(caught_up).storing("kv/data/db", "1=$PASSWORD 2=$ROTATED"), "safe"),
        ("in another order and spacing", scene([kv_secret("1")]).planned(reordered).storing("kv/data/db", r#"1=$PASSWORD 2={"a":"$ROTATED","b":"2"}"#), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_value_that_the_secret_had_earlier_overwrites() {
    let kv = |held: &str, planned: &str| scene([kv_secret("2").set("data_json", held)]).planned(plan().updates(KV_SECRET, json!({"data_json": planned})));
    let aws = |version| scene([aws_version(version, "AWSCURRENT").set("secret_string", "$NEWER")]).planned(plan().replaces(AWS_VERSION, json!({"secret_string": "$PASSWORD"})));
    judged(&[
        ("in the store's versions", azure("$ROTATED", "$PASSWORD").storing("$DB", "$V1=$PASSWORD $V2=$ROTATED"), GOES_BACK),
        ("two versions back", azure("$NEWER", "$PASSWORD").storing("$DB", "$V3=$PASSWORD $V1=$ROTATED $V2=$NEWER"), GOES_BACK),
        ("in a disabled version, and in the state's past", azure("$ROTATED", "$PASSWORD").storing("$DB", "$V1:disabled= $V2=$ROTATED").backup([secret("$V1")]), GOES_BACK),
        ("only in the state's past, as the secret was re-created", azure("$ROTATED", "$PASSWORD").storing("$DB", "$V2=$ROTATED").backup([secret("$V1")]), GOES_BACK),
        ("at another address then", azure("$ROTATED", "$PASSWORD").storing("$DB", "$V2=$ROTATED").backup([secret("$V1").at("azurerm_key_vault_secret.old")]), GOES_BACK),
        ("in a store without versions", unversioned("$ROTATED", "$PASSWORD").backup([generic_secret()]), GOES_BACK),
        ("the team's revert, where the state has what Terraform wrote", kv("$NEWER", "$PASSWORD").storing("kv/data/db", "1=$PASSWORD 2=$NEWER"), "safe, notes Revert"),
        ("the team's revert, by the version's id", aws("$OWN2").storing("$ARN", "$OWN1=$PASSWORD $OWN2=$NEWER"), "safe, notes Revert"),
        ("the same over someone else's version", aws("$V2").storing("$ARN", "$OWN1=$PASSWORD $V2=$NEWER"), "harmful, version.db overwrite GoesBack"),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_empty_value_overwrites_even_terraforms_own() {
    let kv = |planned: &str| scene([kv_secret("1").set("data_json", r#"{"password":"$PASSWORD"}"#)]).planned(plan().updates(KV_SECRET, json!({"data_json": planned}))).storing("kv/data/db", r#"1={"password":"$PASSWORD"}"#);
    judged(&[
        ("as a whole", azure("$PASSWORD", "").storing("$DB", "$V2=$PASSWORD"), "harmful, secret.db overwrite Emptied"),
        ("one field", kv(r#"{"password":""}"#), "harmful, v2.db overwrite Emptied(password)"),
        ("null", kv(r#"{"password":null}"#), "harmful, v2.db overwrite Emptied(password)"),
        ("no fields", kv("{}"), "harmful, v2.db overwrite Emptied(password)"),
        ("a placeholder", kv(r#"{"password":"CHANGE-ME"}"#), "harmful, v2.db overwrite Placeholder(password)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_value_that_it_never_had_is_harmless_unless_it_ends_someone_elses() {
    let new = || azure("$ROTATED", "$NEWER").storing("$DB", "$V1=$PASSWORD $V2=$ROTATED");
    let over_outsider = plan().finds(generic_secret().set("data_json", "$ROTATED")).updates(GENERIC_SECRET, json!({"data_json": "$NEWER"}));
    judged(&[
        ("with the state's whole past", new().began_with([secret("$V1")]), "safe"),
        ("in a backend's first state", new().after_write(&parsed(&state_text(1, &[secret("$V2").set("value", "$ROTATED")]))), "safe, assumes NotMigrated"),
        ("without it, the secret may have been re-created", new(), "safe, assumes NotRecreated"),
        ("someone else's stays as a version", scene([generic_secret()]).planned(over_outsider.clone()).storing("kv/db", "1=$PASSWORD 2=$ROTATED").began_with([generic_secret()]), "safe, notes OverOutsideValue"),
        ("someone else's is lost", scene([generic_secret()]).planned(over_outsider).storing("kv/db", "=$ROTATED"), "harmful, secret.db overwrite ForeignValue"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_value_that_cannot_be_seen_is_judged_by_its_author() {
    let write_only = |version| secret(version).set("value", "").set("value_wo_version", 1);
    let bump = || plan().updates(SECRET, json!({"value_wo_version": 2}));
    let generated = |live: &str| {
        let plan = plan().replaces(GENERATOR, json!({"keepers": {"n": "2"}})).updates(SECRET, json!({"value": "? random_password.db.result"}));
        scene([secret("$V2").set("value", live).after(GENERATOR), generator()]).planned(plan)
    };
    judged(&[
        ("write-only, over the version in the state", scene([write_only("$V1")]).planned(bump()).storing("$DB", "$V1=$PASSWORD"), "safe, assumes OwnValue"),
        ("write-only, over a newer one", scene([write_only("$V1")]).planned(bump()).storing("$DB", "$V1=$PASSWORD $V2=$ROTATED"), "unknown, secret.db OutsideWrite"),
        ("generated, over the generator's result", generated("$PASSWORD").storing("$DB", "$V2=$PASSWORD"), "safe"),
        ("generated, over another value", generated("set-by-hand").storing("$DB", "$V1=$PASSWORD $V2=set-by-hand"), "unknown, secret.db OutsideWrite"),
    ]);
}

#[test]
#[rustfmt::skip]
fn without_an_earlier_value_nothing_is_cleared_in_silence() {
    let with = |access, versions| azure("$ROTATED", "$PASSWORD").storing("$DB", versions).values(access);
    let (one, two) = ("$V2=$ROTATED", "$V1=$PASSWORD $V2=$ROTATED");
    judged(&[
        ("--metadata-only", with(ValueAccess::TurnedOff, two), "safe, assumes NewValue"),
        ("the same, where the past has it", with(ValueAccess::TurnedOff, two).backup([secret("$V1")]), GOES_BACK),
        ("no permission, and one version", with(ValueAccess::Refused, one), "safe, assumes NewValue"),
        ("no permission, and a version to compare", with(ValueAccess::Refused, two), "unknown, secret.db Unanswered"),
        ("the same, where the past has it", with(ValueAccess::Refused, two).backup([secret("$V1")]), GOES_BACK),
        ("the same, where the past has only some other value", with(ValueAccess::Refused, two).backup([secret("$V3").set("value", "another-value")]), "unknown, secret.db Unanswered"),
        ("the same, where the past is whole", with(ValueAccess::Refused, two).began_with([secret("$V3").set("value", "another-value")]), "safe, assumes NewValue"),
        ("the store fails", with(ValueAccess::Failing, one), "unknown, secret.db Unanswered"),
        ("the version before is disabled, as after a leak", with(ValueAccess::Granted, "$V1:disabled= $V2=$ROTATED"), "unknown, secret.db OutsideWrite"),
        ("the store could not undo it", unversioned("$ROTATED", "$PASSWORD"), "unknown, secret.db Irreversible"),
        ("the same, with a past that is whole", unversioned("$PASSWORD", "$NEWER").began_with([generic_secret()]), "safe"),
    ]);
}

#[test]
fn a_message_names_the_version_and_what_was_missing() {
    let harm = &outlook_of(&azure("$ROTATED", "$PASSWORD").storing("$DB", "$V1=$PASSWORD $V2=$ROTATED")).harms[0];
    assert!(harm.says().contains(&spell("puts back the value as in version $V1.")), "{}", harm.says());
    let partly = outlook_of(&azure("$NEWER", "another-value").storing("$DB", "$V3:disabled= $V1=$PASSWORD $V2=$NEWER"));
    let assumption = partly.assumptions[0].what.says();
    assert!(assumption.contains(&spell("Version $V3 is disabled.")), "{assumption}");
}

#[test]
fn only_what_a_ruling_needs_is_read() {
    let read = |scene: Scene| {
        let read = outlook_of(&scene.backup([secret("$V1"), kv_secret("1")])).read;
        (read.secrets, read.earlier_states)
    };
    let tagged = scene([secret("$V1")]).planned(plan().updates(SECRET, json!({"tags": {"a": "b"}})));
    assert_eq!(read(tagged.storing("$DB", "$V1=$PASSWORD")), (0, 0));
    assert_eq!(read(azure("$ROTATED", "$PASSWORD").storing("$DB", "$V1=$PASSWORD $V2=$ROTATED")), (1, 0));
    assert_eq!(read(azure("$ROTATED", "$NEWER").storing("$DB", "$V1=$PASSWORD $V2=$ROTATED")), (1, 1));
    let own = scene([kv_secret("1")]).planned(plan().updates(KV_SECRET, json!({"data_json": "$NEWER"})));
    assert_eq!(read(own.storing("kv/data/db", "1=$PASSWORD")), (1, 0));
}
