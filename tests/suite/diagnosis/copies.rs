//! Copies of a rotated secret's value, and the generator that made it.

use serde_json::{Value, json};
use tfmend::diagnosis::{Remedy, Repair};
use tfmend::repair::Selection;

use crate::support::*;

const DATABASE: &str = "aws_db_instance.main";
const OLD_AND_NEW: &str = "$V1=$PASSWORD $V2=$ROTATED";

fn database(dependency: &str) -> Item {
    item(DATABASE, json!({"id": "db", "password": "$PASSWORD"})).after(dependency)
}

fn fed(secret: Item) -> Item {
    secret.with("dependencies", [GENERATOR])
}

fn from_generator(address: &str, argument: &str) -> String {
    block(address, &format!("{argument} = random_password.db.result"))
}

/// The generator feeds the secret and a database.
fn generated(secret: Item) -> Scene {
    let configuration = [block(GENERATOR, ""), from_generator(SECRET, "value"), from_generator(DATABASE, "password")];
    scene([generator().set("bcrypt_hash", "$2a$10$earlier"), fed(secret), database(GENERATOR)])
        .config(configuration.concat())
}

fn said_of(scene: &Scene, address: &str) -> String {
    scene.diagnosed(|_, diagnosis| {
        let finding = diagnosis.findings.iter().find(|finding| finding.address == address).expect(address);
        let blocked = if let Remedy::Blocked(why) = &finding.recommended().remedy { why } else { "" };
        let choices = Vec::from_iter(finding.choices.iter().map(|choice| &*choice.text)).join(" | ");
        format!("{choices} | {} | {} | {blocked}", finding.if_left_alone, finding.cautions.join(" "))
    })
}

fn attributes_after(scene: &Scene, address: &str) -> Value {
    let (repairs, after) = scene.repaired(&Selection::default()).unwrap();
    assert!(!serde_json::to_string(&repairs.patch).unwrap().contains(PASSWORD));
    let after = after.unwrap();
    after.raw_attributes(after.find(&address.parse().unwrap()).unwrap()).parse().unwrap()
}

#[test]
fn a_copy_is_outdated_when_its_source_is_and_says_why_no_apply_updates_it() {
    let rotated = |copy: Item, body: &str| {
        let configuration = ignoring(SECRET, "value") + &block(DATABASE, body) + "variable \"db_password\" {}\n";
        scene([secret("$V1"), copy]).config(configuration).cloud("$DB", versions("$V1 $V2"))
    };
    let ignored = "password = azurerm_key_vault_secret.db.value\n  lifecycle {\n    ignore_changes = [password]\n  }";
    for (scene, expected) in [
        (rotated(database(SECRET), "password = azurerm_key_vault_secret.db.value"), "after the repair, the next apply"),
        (rotated(database(SECRET), ignored), "remove `password` from its ignore_changes"),
        (rotated(database(VAULT), "password = \"$PASSWORD\""), "replace the old value in main.tf:8"),
        (rotated(database(VAULT), "password = var.db_password"), "put the new value in the variable db_password"),
        (rotated(database(VAULT), "password = file(\"x\")"), "give it the new value in the configuration"),
        (
            rotated(database(VAULT), "password = var.db_password").environment("TF_VAR_db_password", "new"),
            "the next apply",
        ),
    ] {
        let said = said_of(&scene, DATABASE);
        assert!(said.starts_with(expected), "{said}");
    }
}

#[test]
fn a_data_source_shows_the_old_value_unless_it_asks_for_that_version_or_the_new_one_is_the_same() {
    let reader = |version| secret(version).at("data.azurerm_key_vault_secret.db");
    let copy = database("data.azurerm_key_vault_secret.db");
    let reading = |body| {
        scene([reader("$V1"), copy.clone()])
            .config(block("data.azurerm_key_vault_secret.db", body) + &block(DATABASE, ""))
    };
    let cloud = |scene: Scene| scene.cloud("$DB", versions("$V1 $V2"));
    check(&[
        ("read again", cloud(reading("")), "instance.main outdated apply"),
        ("pinned", cloud(reading("version = \"$V1\"")), ""),
        ("healthy", reading("").cloud("$DB", versions("$V1")), ""),
        (
            "same value",
            cloud(scene([secret("$V1"), database(SECRET)]).beside([reader("$V2")])),
            "secret.db outdated repoint",
        ),
        (
            "only a name",
            cloud(scene([secret("$V1"), item(DATABASE, json!({"username": "$PASSWORD"}))])),
            "secret.db outdated repoint",
        ),
        (
            "a saved refresh has the new value",
            cloud(scene([refreshed(), database(SECRET)])),
            "secret.db outdated repoint",
        ),
    ]);
}

#[test]
fn an_adoption_gives_the_generator_the_live_value_and_its_hash_and_needs_no_edit() {
    for secret in [secret("$V1"), refreshed().set("value", "$ROTATED")] {
        let scene = generated(secret).storing("$DB", OLD_AND_NEW).reading_values_to_adopt();
        check(&[(
            "",
            scene.clone(),
            "secret.db outdated adopt, password.db outdated adopt, instance.main outdated apply",
        )]);
        assert!(scene.diagnosed(|_, diagnosis| diagnosis.findings.iter().all(|finding| finding.edits.is_empty())));
        let (generator, own) = (attributes_after(&scene, GENERATOR), attributes_after(&scene, SECRET));
        assert_eq!(
            [&generator["result"], &own["value"], &own["id"]],
            [&spell("$ROTATED"), &spell("$ROTATED"), &spell("$DB/$V2")]
        );
        assert!(bcrypt::verify(spell("$ROTATED"), generator["bcrypt_hash"].as_str().unwrap()).unwrap());
        assert_eq!(attributes_after(&scene, DATABASE)["password"], PASSWORD);
    }
}

#[test]
fn a_field_of_a_secret_that_is_never_read_back_is_adopted_with_its_version() {
    let own =
        fed(kv_secret("1").set("data_json", r#"{"password":"$PASSWORD","user":"app"}"#.replace("$PASSWORD", PASSWORD)));
    let stored = r#"1={"password":"$PASSWORD","user":"app"} 2={"user":"app","password":"new<2024>"}"#;
    let scene = scene([kv_mount(), generator(), own]).storing("kv/data/db", stored).reading_values_to_adopt();
    assert_eq!(attributes_after(&scene, GENERATOR)["result"], "new<2024>");
    let own = attributes_after(&scene, KV_SECRET);
    assert_eq!(
        [&own["data_json"], &own["metadata"]["version"]],
        [r#"{"password":"new\u003c2024\u003e","user":"app"}"#, "2"]
    );
}

#[test]
fn a_generator_stays_a_finding_after_its_secret_was_repaired_another_way() {
    let ignoring = block(SECRET, "value = random_password.db.result\n  lifecycle {\n    ignore_changes = [value]\n  }");
    let repaired =
        |value| scene([generator(), fed(secret("$V2").set("value", value))]).config(block(GENERATOR, "") + &ignoring);
    let read = |versions| repaired("$ROTATED").storing("$DB", versions).reading_values_to_adopt();
    check(&[
        ("offline", repaired("$ROTATED"), "password.db outdated adopt"),
        ("read", read(OLD_AND_NEW), "password.db outdated adopt"),
        ("healthy", repaired("$PASSWORD"), ""),
    ]);
    assert_eq!(attributes_after(&read(OLD_AND_NEW), GENERATOR)["result"], spell("$ROTATED"));
    assert!(said_of(&repaired("$ROTATED"), GENERATOR).contains("Add --live"));
    assert!(said_of(&read("$V2=$ROTATED"), GENERATOR).contains("the generator may be the newer"));
}

#[test]
fn without_versions_the_scan_already_asks_for_an_earlier_state() {
    let ignoring = "data_json = random_password.db.result\n  lifecycle {\n    ignore_changes = [data_json]\n  }";
    let refreshed = scene([generator(), fed(generic_secret().set("data_json", "$ROTATED"))])
        .config(block(GENERATOR, "") + &block(GENERIC_SECRET, ignoring))
        .cloud("kv/db", versions(""));
    assert!(said_of(&refreshed, GENERATOR).contains("give an earlier state with --previous"));
}

#[test]
fn a_generator_that_is_ahead_of_its_secret_or_is_replaced_adopts_nothing() {
    let ahead = generated(secret("$V1").set("value", "$NEWER")).storing("$DB", "$V1=$NEWER").reading_values_to_adopt();
    let same = generated(secret("$V1")).storing("$DB", "$V1=$PASSWORD $V2=$PASSWORD").reading_values_to_adopt();
    let replaced = generated(secret("$V1"))
        .storing("$DB", OLD_AND_NEW)
        .planned(plan().replaces(GENERATOR, json!({"keepers": {"n": "2"}, "result": UNKNOWN})));
    for scene in [ahead, same, replaced] {
        assert!(scene.diagnosed(|_, diagnosis| diagnosis.findings.iter().all(|it| it.choice(Repair::Adopt).is_none())));
    }
}

#[test]
fn nothing_is_adopted_on_a_guess_and_ignoring_names_what_it_leaves_behind() {
    let read = |versions| generated(secret("$V1")).storing("$DB", versions).reading_values_to_adopt();
    let other = in_vault("secret", "other", "$V1").with("dependencies", [GENERATOR]);
    let two = scene([generator(), fed(secret("$V1")), other]).storing("$DB", OLD_AND_NEW).reading_values_to_adopt();
    for (scene, why) in [
        (read("$V1=$PASSWORD $V2="), "empty, very short or a placeholder"),
        (read("$V1=$PASSWORD $V2=abc"), "empty, very short or a placeholder"),
        (read(r#"$V1=$PASSWORD $V2={"user":"a","password":"$ROTATED"}"#), "another form"),
        (read(OLD_AND_NEW).values(ValueAccess::Refused), "could not be read (403)"),
        (two.storing("$KV/secrets/other", "$V1=$PASSWORD $V2=$NEWER"), "their live values differ"),
    ] {
        assert!(said_of(&scene, GENERATOR).contains(why), "{}", said_of(&scene, GENERATOR));
        let (repairs, _) = scene.repaired(&Selection::default()).unwrap();
        assert_eq!(repairs.patch.adoptions().count(), 0);
    }
    let left = "the old value stays in random_password.db and aws_db_instance.main";
    assert!(said_of(&read(OLD_AND_NEW).values(ValueAccess::Refused), SECRET).contains(left));
    assert!(said_of(&read(OLD_AND_NEW), SECRET).contains(left));
}

#[test]
fn a_variable_is_named_with_all_that_it_feeds() {
    let configuration = block(SECRET, "value = var.db_password") + &block(DATABASE, "password = var.db_password");
    let scene = scene([secret("$V1"), database(VAULT)]).config(configuration + "variable \"db_password\" {}\n");
    let said = said_of(&scene.cloud("$DB", versions("$V1 $V2")), SECRET);
    assert!(said.contains("The variable db_password feeds this secret, and also aws_db_instance.main."), "{said}");
}

#[test]
fn a_password_that_is_left_in_a_url_or_ends_in_a_line_break_is_not_adopted() {
    let with_url = |password: &str| spell(&format!(r#"{{"password":"{password}","url":"pg://app:$PASSWORD@db"}}"#));
    let (then, now) = (with_url("$PASSWORD"), with_url("correct-horse-41d7"));
    let half = generated(secret("$V1").set("value", &*then)).storing("$DB", &format!("$V1={then} $V2={now}"));
    let (then, now) = (spell(r#"{"password":"$PASSWORD"}"#), spell(r#"{"password":"correct-horse-41d7\n"}"#));
    let echoed = generated(secret("$V1").set("value", &*then)).storing("$DB", &format!("$V1={then} $V2={now}"));
    for (scene, why) in [(half, "such as a URL"), (echoed, "a line break at one end")] {
        let said = said_of(&scene.reading_values_to_adopt(), GENERATOR);
        assert!(said.contains(why), "{said}");
    }
}

#[test]
fn an_adoption_says_which_other_fields_have_changed() {
    let value = |user: &str, password: &str| spell(&format!(r#"{{"password":"{password}","username":"{user}"}}"#));
    let cautions = |user| {
        let (then, now) = (value("app", "$PASSWORD"), value(user, "$ROTATED"));
        let scene = generated(secret("$V1").set("value", &*then)).storing("$DB", &format!("$V1={then} $V2={now}"));
        let (repairs, _) = scene.reading_values_to_adopt().repaired(&Selection::default()).unwrap();
        repairs.cautions.iter().any(|it| it.contains("more has changed than the password: username."))
    };
    assert!(cautions("app_clone") && !cautions("app"));
}

#[test]
fn a_random_string_adopts_nothing_because_each_plan_prints_it() {
    const STRING: &str = "random_string.db";
    let own = secret("$V1").with("dependencies", [STRING]);
    let scene = scene([generator().at(STRING), own]).storing("$DB", OLD_AND_NEW).reading_values_to_adopt();
    assert!(said_of(&scene, STRING).contains("Use a random_password in its place"), "{}", said_of(&scene, STRING));
    assert_eq!(scene.repaired(&Selection::default()).unwrap().0.patch.adoptions().count(), 0);
}
