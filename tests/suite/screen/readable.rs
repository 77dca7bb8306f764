//! What the resources page shows, folds and finds.

use std::sync::Arc;

use serde_json::{Value, json};
use tfmend::render::masking;
use tfmend::render::readable::Readable;
use tfmend::stores::{Holder, MASK};
use tfmend::tui::{Driver, ScreenOptions};
use tfmend::workflow::{Inputs, MultiStateScan};

use super::{lacks, open, shows, theme};
use crate::support::*;

const TOKEN: &str = "kq7Zp2Lx9Vb4Nw8Rt";

fn inputs(desk: &Desk) -> Arc<Inputs> {
    Arc::new(Inputs { home: Some(desk.path("home")), ..Inputs::new(Default::default()) })
}

fn cluster() -> Item {
    let attributes = json!({
        "engine": "aurora-postgresql", "storage_encrypted": true, "backup_retention_period": 7,
        "master_password": "$PASSWORD", "tags": {"owner": "ann-of-payments"},
    });
    item("aws_rds_cluster.orders", attributes)
        .with("sensitive_attributes", json!([[{"type": "get_attr", "value": "master_password"}]]))
}

fn resources(items: &[Item]) -> (Desk, Driver) {
    let desk = Desk::of(items);
    let mut screen = open(ScreenOptions::new(vec![desk.path(STATE)], inputs(&desk), theme("terminal")));
    screen.press("2");
    (desk, screen)
}

#[test]
#[rustfmt::skip]
fn a_value_is_shown_only_if_its_name_and_its_form_are_plain() {
    let rows: Vec<(&str, Value, bool)> = vec![
        ("thing", json!({"deletion_protection": false}), true),
        ("thing", json!({"manage_master_user_password": true}), true),
        ("thing", json!({"ingress": [{"from_port": 5432}]}), true),
        ("thing", json!({"max_message_size": 262144}), true),
        ("thing", json!({"id": "orders-prod"}), true),
        ("thing", json!({"subnet_ids": ["subnet-0a1b2c3d4e5f60718"]}), true),
        ("thing", json!({"role_arn": "arn:aws:iam::123456789012:role/app"}), true),
        ("thing", json!({"endpoint": "orders.cluster-c9akciq32xyz.eu-west-1.rds.amazonaws.com:5432"}), true),
        ("thing", json!({"private_ip": "10.0.3.7"}), true),
        ("thing", json!({"tenant_id": "$UUID"}), true),
        ("random_password", json!({"length": 24}), true),
        ("thing", json!({"pin": 482}), false),
        ("thing", json!({"door": 4821}), false),
        ("thing", json!({"access_code": 482}), false),
        ("thing", json!({"password": "true"}), false),
        ("random_integer", json!({"result": 48}), false),
        ("random_integer", json!({"max": 49}), false),
        ("random_id", json!({"dec": "77"}), false),
        ("thing", json!({"tags": {"port": 80}}), false),
        ("thing", json!({"settings": {"enabled": true}}), false),
        ("thing", json!({"env": [{"value": "true"}]}), false),
        ("thing", json!({"id": "$UUID"}), false),
        ("thing", json!({"id": "da39a3ee5e6b4b0d3255bfef95601890afd80709"}), false),
        ("thing", json!({"id": "2843105927"}), false),
        ("thing", json!({"id": "Xk29fj3Lq0"}), false),
        ("thing", json!({"id": "app:open-sesame", "password": "open-sesame"}), false),
        ("thing_token", json!({"id": "plain-words"}), false),
        ("thing", json!({"secret_id": "plain-words"}), false),
        ("thing", json!({"external_id": "plain-words"}), false),
        ("thing", json!({"credentials": [{"id": "plain-words"}]}), false),
        ("thing", json!({"url": "https://hooks.example.com/services/abc"}), false),
        ("thing", json!({"endpoint": "postgres://app:pw@db.example.com"}), false),
        ("thing", json!({"description": "plain words"}), false),
        ("thing", json!({"host": "$PASSWORD.example.com"}), false),
        ("thing", json!({"name": TOKEN}), false),
        ("thing", json!({"timeout": 7391}), false),
    ];
    let numbered = rows.iter().enumerate().map(|(number, row)| item(&format!("{}.n{number}", row.0), row.1.clone()));
    let secrets = [
        cluster(),
        secret("$V1").set("value", json!({"token": TOKEN}).to_string()),
        item("random_integer.pin", json!({"id": "7391", "result": 7391})),
    ];
    let desk = Desk::of(&Vec::from_iter(numbered.chain(secrets)));
    let session = MultiStateScan::take(&[desk.path(STATE)], inputs(&desk), &|_| {}).unwrap().sessions.remove(0);
    for (number, (type_name, attributes, is_shown)) in rows.iter().enumerate() {
        let instance = session.state().find(&format!("{type_name}.n{number}").parse().unwrap()).unwrap();
        let leaves = Readable::of(&session.scanned()).leaves(Holder::Instance(instance));
        assert_eq!(!leaves[0].shown.contains(MASK), *is_shown, "{type_name} {attributes}");
    }
}

#[test]
fn what_leaves_the_screen_keeps_the_narrow_rule() {
    let state = parsed(&state_text(7, &[cluster()]));
    let leaves = masking::leaves(&state, &tfmend::stores::Inventory::of(&state), Holder::Instance(0));
    assert_eq!(Vec::from_iter(leaves.iter().filter(|it| it.shown != MASK).map(|it| &*it.path)), ["engine"]);
}

#[test]
fn hidden_values_are_one_line_that_opens() {
    let (_desk, mut screen) = resources(&[cluster()]);
    shows(&screen, "storage_encrypted = true");
    shows(&screen, "2 hidden: master_password, tags.owner");
    shows(screen.press("enter j j"), "2 hidden");
    shows(screen.press("j"), "tags.owner = ••••");
    lacks(&screen, PASSWORD);
    shows(screen.press("j x"), "tags.owner = ann-of-payments");
    shows(screen.press("esc"), "2 hidden");
    shows(screen.press("X"), "tags.owner = ann-of-payments");
    lacks(&screen, PASSWORD);
    shows(screen.press("esc x"), PASSWORD);
}

#[test]
fn a_search_finds_names_and_shown_values_and_is_not_padded() {
    let team = |name: &str| item(&format!("module.team[\"{name}\"].thing.a"), json!({"id": "a"}));
    let (_desk, mut screen) = resources(&[cluster(), team("mail"), team("main-pool")]);
    for (text, found) in [
        ("aurora-postgresql", 1),
        ("MASTER_password", 1),
        ("orders tags.owner", 1),
        ("team[\"mail\"]", 1),
        ("tmthng", 2),
        (PASSWORD, 0),
        ("ann-of-payments", 0),
    ] {
        shows(screen.press("2 /").type_text(text), &format!("{found} found"));
        screen.press("esc");
    }
}
