//! `ADDRESS@MARK` allows one objection, and lapses by itself.

use serde_json::json;
use tfmend::evidence::{Allowance, Status};

use super::{judged, outlook_of};
use crate::support::*;

fn entry_of(scene: &Scene) -> String {
    let outlook = outlook_of(scene);
    let (harms, doubts) = (outlook.harms.into_iter().map(|it| it.allow), outlook.doubts.into_iter().map(|it| it.allow));
    harms.chain(doubts).chain(outlook.failures.into_iter().map(|it| it.allow)).next().flatten().unwrap()
}

fn rollback(live: &'static str, value: &str, planned: &str) -> Scene {
    let plan = plan().updates(SECRET, json!({"value": planned}));
    scene([secret(live).set("value", value)]).planned(plan).storing("$DB", &format!("$V1={planned} {live}={value}"))
}

#[test]
#[rustfmt::skip]
fn an_entry_allows_just_what_it_was_printed_for() {
    let first = || rollback("$V2", "$ROTATED", "$PASSWORD");
    let entry = &entry_of(&first());
    let deleted = scene([secret("$V2")]).planned(plan().deletes(SECRET)).storing("$DB", "$V1=$PASSWORD $V2=$ROTATED");
    let emptied = scene([secret("$V2")]).planned(plan().updates(SECRET, json!({"value": ""}))).storing("$DB", "$V1=$ROTATED $V2=$PASSWORD");
    judged(&[
        ("the same plan", first().allow(entry), "safe, secret.db allowed"),
        ("after another rotation", rollback("$V3", "$NEWER", "$PASSWORD").allow(entry), "harmful, secret.db overwrite GoesBack, notes LapsedAllowance"),
        ("another action", deleted.allow(entry), "harmful, secret.db destroy NotDeclared, notes LapsedAllowance"),
        ("an empty value", emptied.allow(entry), "harmful, secret.db overwrite Emptied, notes LapsedAllowance"),
        ("a mistyped mark", first().allow(&format!("{SECRET}@00000000")), "harmful, secret.db overwrite GoesBack, notes LapsedAllowance"),
        ("after the apply", scene([secret("$V3")]).planned(plan()).allow(entry), "safe"),
    ]);
}

#[test]
fn a_doubt_and_a_predicted_failure_can_be_allowed_too() {
    let unasked = scene([]).planned(plan().creates(KV_SECRET, json!({"mount": "kv", "name": "db"})));
    let taken = scene([]).planned(plan().creates(VAULT, json!({"name": "kv-shop"}))).cloud("$KV", versions(""));
    let allowed = |scene: Scene| scene.clone().allow(&entry_of(&scene));
    judged(&[
        ("a doubt", allowed(unasked), "safe, assumes Allowed"),
        ("a failure", allowed(taken), "safe, assumes Allowed"),
    ]);
}

#[test]
fn a_mark_is_made_of_no_value() {
    assert_eq!(
        entry_of(&rollback("$V2", "$ROTATED", "$PASSWORD")),
        entry_of(&rollback("$V2", "one-value", "another-value"))
    );
    let generator = |result: &str| generator().set("result", result).set("id", result);
    let replaced = |result| {
        let plan = plan().replaces(GENERATOR, json!({"length": 9})).updates(APP, json!({"input": UNKNOWN}));
        scene([generator(result), app("a hash", GENERATOR)]).planned(plan)
    };
    assert_eq!(entry_of(&replaced("$PASSWORD")), entry_of(&replaced("$ROTATED")));
}

#[test]
fn a_file_is_read_as_people_write_it() {
    let entries =
        |text: &str| Allowance::parse_file(text).map(|all| Vec::from_iter(all.iter().map(ToString::to_string)));
    let text = "# agreed with the owner\r\n\r\n  vault_mount.old@0A1B2C3D  # moved\r\n\
                --allow 'module.a[\"x#1@y\"].vault_mount.kv@0a1b2c3d'\nvault_mount.kv[\"a b\"]@0a1b2c3d";
    assert_eq!(
        entries(text).unwrap(),
        [
            "vault_mount.old@0a1b2c3d",
            r#"module.a["x#1@y"].vault_mount.kv@0a1b2c3d"#,
            r#"vault_mount.kv["a b"]@0a1b2c3d"#
        ]
    );
    for (line, words) in [
        ("vault_mount.old", "it has no mark"),
        ("vault_mount.old@0a1b", "must have 8"),
        ("vault_mount.kv[a]@0a1b2c3d", "A shell may have removed its quotes"),
        ("please allow this", "it is no entry"),
    ] {
        let problem = entries(&format!("# first\n{line}\n")).unwrap_err().what;
        assert!(problem.starts_with("line 2") && problem.contains(words), "{problem}");
    }
}

#[test]
fn an_entry_does_not_cover_a_second_harm_in_the_same_change() {
    let value = |password: &str, token: &str| json!({"password": password, "old_token": token}).to_string();
    let (first, live) = (value("$PASSWORD", "$NEWER"), value("$ROTATED", "$NEWER"));
    let secret = scene([secret("$V2").set("value", &*live)])
        .planned(plan().updates(SECRET, json!({"value": value("$PASSWORD", "")})))
        .storing("$DB", &format!("$V1={first} $V2={live}"));
    let database = |suffix: &str| {
        item(APP, json!({"id": "db", "password": format!("one-{suffix}"), "token": format!("two-{suffix}")}))
    };
    let back = plan()
        .marks("password")
        .marks("token")
        .finds(database("rotated"))
        .updates(APP, database("first").attributes().clone());
    let allowed = |scene: Scene| scene.clone().allow(&entry_of(&scene));
    judged(&[
        ("two fields", allowed(secret), "harmful, secret.db overwrite GoesBack(password), secret.db allowed"),
        (
            "two attributes",
            allowed(scene([database("first")]).planned(back)),
            "harmful, data.app overwrite GoesBack(token), data.app allowed",
        ),
    ]);
}

#[test]
fn where_nothing_tells_an_object_from_the_next_an_entry_lapses_with_the_serial() {
    let lapses = |held: Item, plan: Sketch, status: Option<(&'static str, Status)>| {
        let scene = status
            .into_iter()
            .fold(scene([held.clone()]).planned(plan), |it, (object, status)| it.cloud(object, status));
        entry_of(&scene) != entry_of(&scene.after_write(&parsed(&state_text(8, &[held]))))
    };
    let signing_key = item("vault_identity_oidc_key.main", json!({"id": "main"}));
    assert!(lapses(generic_secret(), plan().deletes(GENERIC_SECRET), Some(("kv/db", versions("")))));
    assert!(lapses(signing_key.clone(), plan().deletes(signing_key.address()), None));
    assert!(lapses(aws_key(), plan().updates(AWS_KEY, json!({"is_enabled": false})), None));
    assert!(!lapses(aws_key(), plan().deletes(AWS_KEY), None));
    assert!(!lapses(kv_mount(), plan().deletes(KV_MOUNT), None));
    assert!(!lapses(secret("$V1"), plan().deletes(SECRET), Some(("$DB", versions("$V1")))));
}
