//! The rulings on plans that write or delete a Secret.

use serde_json::json;

use super::*;
use crate::support::{STATE, Sketch, plan, state_text};

const KEYS: &str = "kubernetes_secret_v1_data.db";

/// The apply's status, and then the kind of each harm.
fn ruling_after(earlier: Option<Item>, items: &[Item], sketch: Sketch, server: &Server) -> String {
    let desk = desk(items, server);
    desk.put("plan.json", sketch.text(items));
    if let Some(earlier) = earlier {
        desk.put(&format!("{STATE}.backup"), state_text(1, &[earlier]));
    }
    let report = desk.run(&format!("scan {STATE} --live --plan plan.json --format json")).json();
    let harms = report["apply"]["harms"].as_array().unwrap().iter().map(|harm| &harm["harm"]);
    Vec::from_iter([&report["apply"]["status"]].into_iter().chain(harms).map(|word| word.as_str().unwrap())).join(" ")
}

#[track_caller]
fn assert_rulings(rows: Vec<(&str, Item, Sketch, Cluster, &str)>) {
    let mut wrong = String::new();
    for (name, held, sketch, cluster, expected) in rows {
        let found = ruling_after(None, &[held], sketch, &cluster.start());
        if found != expected {
            wrong += &format!("\n{name}: expected {expected}, found {found}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

fn writes(password: &str) -> Sketch {
    plan().updates(SECRET, json!({"data": data(password)}))
}

fn patched() -> Cluster {
    cluster("$PASSWORD").written("kubectl-patch", "password", "$ROTATED")
}

fn write_only() -> Item {
    secret("").set("data", Value::Null).set("data_wo_revision", 1)
}

fn some_keys(password: &str) -> Item {
    let metadata = json!([{"name": "db", "namespace": "shop"}]);
    item(
        KEYS,
        json!({"id": "shop/db", "metadata": metadata, "data": {"password": password}, "field_manager": "Terraform"}),
    )
}

#[test]
#[rustfmt::skip]
fn a_plan_that_loses_someone_elses_data_is_stopped() {
    let with_token = || secret("").set("data", json!({"password": "$PASSWORD", "host": "db1", "token": "$NEWER"}));
    let token_added = || cluster("$PASSWORD").written("kubectl-edit", "token", "$NEWER");
    let keys_back = || plan().updates(KEYS, json!({"data": {"password": "$PASSWORD"}}));
    let binary = |encoded: &str| secret("").set("data", json!({"host": "db1"})).set("binary_data", json!({"password": encoded}));
    const OVERWRITE: &str = "harmful overwrite";
    assert_rulings(vec![
        ("patched", secret("$PASSWORD"), writes("$PASSWORD").finds(secret("$ROTATED")), patched(), OVERWRITE),
        ("then a saved refresh", secret("$ROTATED"), writes("$PASSWORD"), patched(), OVERWRITE),
        ("stringData, and a saved refresh", secret("$ROTATED"), writes("$PASSWORD"), cluster("$PASSWORD").applied("kubectl", "password", "$ROTATED"), OVERWRITE),
        ("stringData, and then Terraform's own change", secret("$ROTATED"), writes("$PASSWORD"), cluster("$PASSWORD").applied("kubectl", "password", "$ROTATED").recorded(TERRAFORM, "f:data", "host", "db1").merged(), "unknown"),
        ("by another stack", secret("$PASSWORD"), writes("$PASSWORD").finds(secret("$ROTATED")), cluster("$ROTATED"), OVERWRITE),
        ("after the plan", secret("$PASSWORD"), plan().updates(SECRET, json!({"data": {"password": "$PASSWORD", "host": "db2"}})), patched(), OVERWRITE),
        ("a key was added", secret("$PASSWORD"), writes("$PASSWORD").finds(with_token()), token_added(), OVERWRITE),
        ("then a saved refresh", with_token(), writes("$PASSWORD"), token_added(), OVERWRITE),
        ("binary data", binary("/wE="), plan().updates(SECRET, json!({"binary_data": {"password": "/wA="}})), patched(), OVERWRITE),
        ("re-created", secret("$PASSWORD"), writes("$PASSWORD").finds(secret("$ROTATED")), cluster("").recreated("$ROTATED"), OVERWRITE),
        ("immutable", secret("$ROTATED"), plan().replaces(SECRET, json!({"data": data("$PASSWORD")})), cluster("").recreated("$ROTATED"), OVERWRITE),
        ("emptied", secret("$PASSWORD"), writes(""), cluster("$PASSWORD"), OVERWRITE),
        ("another type", secret("$PASSWORD"), plan().replaces(SECRET, json!({"type": "kubernetes.io/tls"})), cluster("$PASSWORD"), "harmful destroy"),
        ("deleted", secret("$PASSWORD"), plan().deletes(SECRET), cluster("$PASSWORD"), "harmful destroy"),
        ("its namespace", namespace(), plan().deletes(NAMESPACE), cluster("$PASSWORD"), "harmful destroy"),
        ("write-only", write_only(), plan().updates(SECRET, json!({"data_wo_revision": 2})), patched(), "unknown"),
        ("the other write-only map", write_only(), plan().updates(SECRET, json!({"binary_data_wo_revision": 1})), patched(), "unknown"),
        ("not known yet", secret("$ROTATED"), plan().updates(SECRET, json!({"data": "?"})), patched(), "unknown"),
        ("some keys", some_keys("$ROTATED"), keys_back(), patched(), OVERWRITE),
        ("some keys, for the first time", namespace(), plan().creates(KEYS, some_keys("$PASSWORD").attributes().clone()), patched(), OVERWRITE),
    ]);
}

impl Cluster {
    /// A real server has one entry for each manager, with the time of its last change.
    fn merged(mut self) -> Self {
        let entries = self.secret["metadata"]["managedFields"].as_array_mut().unwrap();
        for entry in entries.iter_mut().filter(|entry| entry["manager"] == TERRAFORM) {
            entry["time"] = "2024-01-02T00:00:00Z".into();
        }
        self
    }
}

#[test]
#[rustfmt::skip]
fn ordinary_work_passes() {
    let own = || cluster("$PASSWORD");
    let labelled = || plan().updates(SECRET, json!({"metadata": [{"name": "db", "namespace": "shop", "labels": {"a": "b"}}]}));
    let new_secret = || plan().creates(SECRET, json!({"metadata": [{"name": "db", "namespace": "shop"}], "data": data("$PASSWORD")}));
    let new_key = json!({"metadata": [{"name": "db", "namespace": "shop"}], "data": {"token": "$NEWER"}});
    assert_rulings(vec![
        ("a new value", secret("$PASSWORD"), writes("$NEWER"), own(), "safe"),
        ("a new key", secret("$PASSWORD"), plan().updates(SECRET, json!({"data": {"password": "$PASSWORD", "host": "db1", "token": "$NEWER"}})), own(), "safe"),
        ("a generated value", secret("$PASSWORD"), plan().updates(SECRET, json!({"data": "?"})), own(), "safe"),
        ("immutable", secret("$PASSWORD"), plan().replaces(SECRET, json!({"data": data("$NEWER")})), own(), "safe"),
        ("write-only", write_only(), plan().updates(SECRET, json!({"data_wo_revision": 2})), own(), "safe"),
        ("a label, beside a rotation", secret("$ROTATED"), labelled(), patched(), "safe"),
        ("a label, beside a write-only value", write_only(), labelled(), patched(), "safe"),
        ("another key than the rotated one", secret("$ROTATED"), plan().updates(SECRET, json!({"data": {"password": "$ROTATED", "host": "db2"}})), patched(), "safe"),
        ("an empty namespace is deleted", namespace(), plan().deletes(NAMESPACE), own().without_secret(), "safe"),
        ("a new secret", namespace(), new_secret(), own().without_secret(), "safe"),
        ("immutable and write-only", write_only().set("immutable", true), plan().updates(SECRET, json!({"data_wo_revision": 2})), own(), "fails"),
        ("its name is taken", namespace(), new_secret(), own(), "fails"),
        ("its own keys", some_keys("$PASSWORD"), plan().updates(KEYS, json!({"data": {"password": "$NEWER"}})), own().written("Terraform", "password", "$PASSWORD").written("helm", "token", "$ROTATED"), "safe"),
        ("keys of its own, for the first time", namespace(), plan().creates(KEYS, new_key), patched(), "safe"),
    ]);
}

#[test]
fn a_key_that_someone_removed_does_not_come_back() {
    let server = cluster("$PASSWORD").without_key("password").start();
    let lacking = || secret("").set("data", json!({"host": "db1"}));
    assert_eq!(
        ruling_after(None, &[secret("$PASSWORD")], writes("$PASSWORD").finds(lacking()), &server),
        "harmful overwrite"
    );
    assert_eq!(
        ruling_after(Some(secret("$PASSWORD")), &[lacking()], writes("$PASSWORD"), &server),
        "harmful overwrite"
    );
}

#[test]
fn an_outsiders_value_gives_way_only_to_one_that_the_whole_past_lacks() {
    let (server, held) = (patched().start(), [secret("$ROTATED")]);
    assert_eq!(ruling_after(Some(secret("$PASSWORD")), &held, writes("$NEWER"), &server), "safe");
    assert_eq!(ruling_after(Some(secret("$PASSWORD")), &held, writes("$PASSWORD"), &server), "harmful overwrite");
    assert_eq!(ruling_after(None, &held, writes("$NEWER"), &server), "harmful overwrite");
    let after_import = plan().updates(SECRET, json!({"data": data("$NEWER"), "wait_for_service_account_token": true}));
    assert_eq!(ruling_after(Some(namespace()), &held, after_import, &server), "harmful overwrite");
}

#[test]
fn an_earlier_value_is_stopped_although_terraform_wrote_last_as_any_stack_has_that_name() {
    let (server, held) = (cluster("$ROTATED").start(), [secret("$ROTATED")]);
    assert_eq!(ruling_after(Some(secret("$PASSWORD")), &held, writes("$PASSWORD"), &server), "harmful overwrite");
    assert_eq!(ruling_after(Some(secret("$PASSWORD")), &held, writes("$NEWER"), &server), "safe");
}

#[test]
fn a_secret_that_has_lost_its_record_of_writers_clears_no_unseen_value() {
    let mut traceless = cluster("$ROTATED");
    traceless.secret["metadata"]["managedFields"] = json!([]);
    let next_revision = || plan().updates(SECRET, json!({"data_wo_revision": 2}));
    let server = traceless.start();
    for earlier in [None, Some(write_only())] {
        assert_eq!(ruling_after(earlier, &[write_only()], next_revision(), &server), "unknown");
    }
}

#[test]
fn a_deleted_secret_does_not_come_back_with_older_data_than_the_state_has() {
    let (server, held) = (cluster("").without_secret().start(), [secret("$ROTATED")]);
    let creates = |password| {
        let arguments = json!({"metadata": [{"name": "db", "namespace": "shop"}], "data": data(password)});
        plan().drops(SECRET).creates(SECRET, arguments)
    };
    let earlier = || Some(secret("$PASSWORD"));
    assert_eq!(ruling_after(earlier(), &held, creates("$PASSWORD"), &server), "harmful overwrite");
    assert_eq!(ruling_after(None, &held, creates("changeme"), &server), "harmful overwrite");
    assert_eq!(ruling_after(earlier(), &held, creates("$ROTATED"), &server), "safe");
    assert_eq!(ruling_after(earlier(), &held, creates("$NEWER"), &server), "safe");
}

#[test]
fn a_cluster_that_does_not_answer_clears_no_write() {
    let server = Server::start(|_| Reply::new(503, ""));
    assert_eq!(ruling_after(None, &[secret("$PASSWORD")], writes("$NEWER"), &server), "unknown");
    assert_eq!(ruling_after(None, &[namespace()], plan().deletes(NAMESPACE), &server), "unknown");
    let new_namespace = plan().creates(NAMESPACE, json!({"metadata": [{"name": "shop"}]}));
    assert_eq!(ruling_after(None, &[], new_namespace, &server), "safe");
}
