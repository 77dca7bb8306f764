//! What the stores' own tables and parsers promise.

use serde_json::json;
use tfmend::stores::{Inventory, Store, find_references, find_resource_type};

use crate::server::{Reply, Server};
use crate::support::*;

const BY_NUMBER: &str = "projects/4711/secrets/db";

#[test]
fn each_type_belongs_to_its_stores_provider() {
    for store in Store::ALL {
        assert!(store.types().iter().all(|row| Store::of_type(row.name) == Some(store)), "{store}");
    }
}

#[test]
fn a_type_makes_only_its_own_kind_of_object() {
    for (type_name, made, other) in [
        ("azurerm_key_vault", "$KV", "https://kv-shop.managedhsm.azure.net"),
        ("azurerm_key_vault_secret", "$DB", "$GSM"),
        ("azurerm_key_vault_certificate", "$DB", "$KV"),
        ("aws_secretsmanager_secret_version", "$ARN", "$SSM"),
        ("aws_kms_replica_key", "$KMS", "$ALIAS"),
        ("google_kms_crypto_key_version", "$GKEY", "$GSM"),
    ] {
        let makes =
            |text| find_resource_type(type_name).unwrap().makes(&find_references(&spell(text))[0].reference.target);
        assert_eq!([made, other].map(makes), [true, false], "{type_name}");
    }
}

#[test]
fn an_id_that_gains_its_version_keeps_the_names_capitals() {
    let key = in_vault("key", "StorageCMK", "$V1");
    let malformed = key.clone().set("id", "$KV/keys/StorageCMK");
    scene([vault(), malformed]).assert_becomes(&[vault(), key]);
}

fn version_by_number(number: &str) -> Item {
    google_version(number).set("secret", BY_NUMBER)
}

fn project(address: &str, id: &str) -> Item {
    item(address, json!({"id": format!("projects/{id}"), "project_id": id, "number": "4711"}))
}

fn consumer_by_id() -> Item {
    app("$GSM/versions/1", GOOGLE_VERSION)
}

fn count_objects(others: &[Item]) -> usize {
    let items = [&[version_by_number("2"), consumer_by_id()], others].concat();
    Inventory::of(&parsed(&state_text(1, &items))).objects().keys().filter(|it| it.to_string().ends_with("/db")).count()
}

#[test]
fn anything_in_the_state_pairs_a_projects_id_and_number() {
    assert_eq!(count_objects(&[]), 2);
    for pairing in [
        project("google_project.shop", "shop"),
        project("data.google_project.shop", "shop"),
        google_secret().replacing("$GSM", "projects/shop/secrets/api").replacing("/db", "/api"),
        google_secret().set("id", BY_NUMBER),
        google_version("1")
            .set("secret", "projects/shop/secrets/api")
            .replacing("/db", "/api")
            .at(&format!("{GOOGLE_VERSION}2")),
    ] {
        assert_eq!(count_objects(std::slice::from_ref(&pairing)), 1, "{pairing:?}");
    }
}

#[test]
fn a_doubtful_pairing_is_not_used() {
    assert_eq!(count_objects(&[project("google_project.a", "shop"), project("google_project.b", "other")]), 2);
    assert_eq!(count_objects(&[project("google_project.a", "shop/secrets")]), 2);
    // This `project` may be the provider's default.
    assert_eq!(count_objects(&[version_by_number("3").set("project", "shop").at(&format!("{GOOGLE_VERSION}2"))]), 2);
}

#[test]
fn another_state_pairs_a_projects_id_and_number() {
    let desk = Desk::of(&[version_by_number("2"), consumer_by_id()]);
    desk.put("other.tfstate", state_text(1, &[project("google_project.shop", "shop")]));
    desk.on_state("scan", "").exits(0);
    desk.on_state("scan", "other.tfstate").exits(2).says(APP);
}

#[test]
fn a_repair_keeps_the_projects_spelling() {
    let desk = Desk::of(&[version_by_number("1"), project("google_project.shop", "shop")]);
    let flags = format!("--current $GSM/versions/2 --repoint {GOOGLE_VERSION} --no-rehearse");
    desk.on_state("fix", &format!("{flags} --emit hcl")).says(&format!("id = \"{BY_NUMBER}/versions/2\""));
    desk.on_state("fix", &format!("{flags} --out after.tfstate"));
    let after = desk.read("after.tfstate");
    assert!(after.contains(&format!("{BY_NUMBER}/versions/2")) && !after.contains(&spell("$GSM")));
}

/// A Google that answers with the project's number, however it is asked.
fn google() -> Server {
    Server::start(|seen| {
        let name = seen.path.replace("/v1/", "").replace("/shop/", "/4711/");
        let version = |number| json!({"name": format!("{name}/{number}"), "state": "ENABLED"});
        let body = match name.rsplit('/').next().unwrap() {
            "versions" => json!({"versions": [version(1), version(2)]}),
            "data" => json!({"name": name, "primary": version(3)}),
            _ => json!({"name": name, "state": "ENABLED"}),
        };
        Reply::new(200, body)
    })
}

#[test]
fn a_reply_pairs_a_projects_id_and_number() {
    let server = google();
    let desk = Desk::of(&[version_by_number("2"), consumer_by_id()]).connected(&server);
    for flags in ["--live --save-evidence saved.json", "--evidence saved.json"] {
        assert_eq!(desk.findings(flags), [format!("{APP} outdated apply")]);
    }
}

#[test]
fn a_key_that_is_named_both_ways_keeps_all_its_versions() {
    let by_number = spell("$GKEY/cryptoKeyVersions/2").replace("/shop/", "/4711/");
    let only_by_number = app("projects/4711/secrets/api/versions/2", APP).at("terraform_data.api");
    let items = [app("$GKEY/cryptoKeyVersions/1", APP), app(&by_number, APP).at("terraform_data.disk"), only_by_number];
    let server = google();
    Desk::of(&items).connected(&server).on_state("scan", "--live").exits(0).says("3 of 3 checked");
}

#[test]
fn a_check_differs_only_where_the_store_has_changed() {
    let check = |status| tfmend::evidence::Check {
        answers: vec![tfmend::evidence::Answer {
            target: tfmend::stores::find_references(&spell("$DB")).remove(0).reference.target,
            status,
        }],
        at: Default::default(),
        identities: Default::default(),
        places: Default::default(),
        passed_over: Default::default(),
    };
    for (now, differs) in [(versions("$V1"), false), (forbidden(), false), (versions("$V1 $V2"), true), (gone(), true)]
    {
        assert_eq!(check(now).differs_from(&check(versions("$V1")), |_| true), differs);
    }
}
