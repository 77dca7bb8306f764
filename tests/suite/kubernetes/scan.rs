//! What a live check finds, and what it never reads.

use serde_json::json;

use super::*;
use crate::support::summaries;

const ENFORCED: &str = r#"
resource "kubernetes_secret_v1" "db" {
  metadata {
    name      = "db"
    namespace = "shop"
  }
  data = { password = var.password, host = "db1" }
}
variable "password" {}
resource "random_password" "db" {}
"#;

fn findings(items: &[Item], configuration: &str, cluster: Cluster) -> Vec<String> {
    let server = cluster.start();
    let desk = desk(items, &server);
    desk.put("main.tf", configuration);
    desk.findings("--live --config .")
}

#[test]
fn each_change_from_outside_has_its_finding() {
    let ignoring = ENFORCED.replace("  data =", "  lifecycle { ignore_changes = [data] }\n  data =");
    let patched = || cluster("$PASSWORD").written("kubectl-patch", "password", "$ROTATED");
    let rows = [
        (ENFORCED, cluster("$PASSWORD"), ""),
        (ENFORCED, patched(), "outdated edit-config"),
        (&ignoring, patched(), "outdated apply"),
        (ENFORCED, cluster("$PASSWORD").applied("kubectl", "password", "$ROTATED"), "outdated edit-config"),
        (ENFORCED, cluster("$PASSWORD").recreated("$ROTATED"), "replaced edit-config"),
        (&ignoring, cluster("$PASSWORD").recreated("$ROTATED"), "replaced apply"),
        (ENFORCED, cluster("$PASSWORD").without_secret(), "gone forget"),
    ];
    for (configuration, cluster, expected) in rows {
        let found = findings(&[namespace(), secret("$PASSWORD")], configuration, cluster);
        assert_eq!(found.join(", ").replace(&format!("{SECRET} "), ""), expected);
    }
}

#[test]
fn a_deleted_namespace_is_the_cause_of_all_in_it() {
    let server = cluster("$PASSWORD").without_namespace().start();
    let desk = desk(&[namespace(), secret("$PASSWORD")], &server);
    assert_eq!(desk.findings("--live"), [format!("{NAMESPACE} gone forget"), format!("{SECRET} gone forget")]);
    desk.on_state("scan", "--live").says("cannot prove that it asked the right cluster").says("last copy");
    assert_eq!(server.count(SECRET_PATH), 0);
}

#[test]
fn a_declared_secret_that_left_the_state_is_found() {
    let found = findings(&[namespace()], ENFORCED, cluster("$PASSWORD"));
    assert_eq!(found, [format!("{SECRET} dropped edit-config")]);
}

#[test]
fn after_a_saved_refresh_a_note_sends_the_operator_to_guard() {
    let server = cluster("$PASSWORD").written("kubectl-patch", "password", "$ROTATED").start();
    let desk = desk(&[secret("$ROTATED").set("metadata", metadata("uid-db", "11"))], &server);
    desk.on_state("scan", "--live").says("shop/db was written outside Terraform");
}

#[test]
fn after_a_saved_refresh_a_known_configuration_shows_the_rollback() {
    let refreshed = secret("$ROTATED").set("metadata", metadata("uid-db", "11"));
    let items = [refreshed, item("random_password.db", json!({"id": "none", "result": "$PASSWORD"}))];
    let adopted = format!("{SECRET} outdated adopt, random_password.db outdated adopt");
    let rows = [
        ("\"$NEWER\"", format!("{SECRET} outdated edit-config")),
        ("random_password.db.result", adopted),
        ("\"$ROTATED\"", String::new()),
        ("var.password", String::new()),
    ];
    for (expression, expected) in rows {
        let patched = cluster("$PASSWORD").written("kubectl-patch", "password", "$ROTATED");
        let found = findings(&items, &ENFORCED.replace("var.password", &spell(expression)), patched);
        assert_eq!(found.join(", "), expected, "{expression}");
    }
}

#[test]
fn workloads_and_manifests_name_their_secrets() {
    let typed = |address: &str, spec: Value| {
        item(address, json!({"metadata": [{"name": "web", "namespace": "shop"}], "spec": [spec]}))
    };
    let manifest = |name: &str, spec: Value| {
        let value = json!({"kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}, "spec": spec});
        let wrapped = json!({"value": value, "type": "dynamic"});
        item(&format!("kubernetes_manifest.{name}"), json!({"manifest": wrapped, "object": wrapped}))
    };
    let users = [
        typed(
            "kubernetes_pod_v1.env",
            json!({"container": [{"env": [{"value_from": [{"secret_key_ref": [{"name": "db"}]}]}]}]}),
        ),
        typed("kubernetes_pod_v1.all", json!({"container": [{"env_from": [{"secret_ref": [{"name": "db"}]}]}]})),
        typed("kubernetes_pod_v1.volume", json!({"volume": [{"secret": [{"secret_name": "db"}]}]})),
        typed(
            "kubernetes_pod_v1.projected",
            json!({"volume": [{"projected": [{"sources": [{"secret": [{"name": "db"}]}]}]}]}),
        ),
        typed("kubernetes_pod_v1.pull", json!({"image_pull_secrets": [{"name": "db"}]})),
        typed("kubernetes_ingress_v1.tls", json!({"tls": [{"secret_name": "db"}]})),
        manifest("env", json!({"containers": [{"env": [{"valueFrom": {"secretKeyRef": {"name": "db"}}}]}]})),
        manifest("volume", json!({"volumes": [{"secret": {"secretName": "db"}}]})),
        secret("$PASSWORD").at("data.kubernetes_secret.db"),
    ];
    let others = [
        namespace(),
        typed("kubernetes_pod_v1.optional", json!({"env_from": [{"secret_ref": [{"name": "db", "optional": true}]}]})),
        typed("kubernetes_pod_v1.map", json!({"env_from": [{"config_map_ref": [{"name": "db"}]}]})),
        typed("kubernetes_pod_v1.odd", json!({"image_pull_secrets": [{"name": "../../x?watch=1"}]})),
    ];
    let server = cluster("$PASSWORD").without_secret().start();
    let report = desk(&[&users[..], &others].concat(), &server).on_state("scan", "--live --format json").json();
    let mut found = summaries(&report["findings"]);
    let mut expected: Vec<_> = users.iter().map(|user| format!("{} gone edit-config", user.address())).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    assert!(server.log().iter().all(|seen| SECRET_PATH.starts_with(&seen.path)));
}

#[test]
fn a_scan_asks_for_metadata_alone_and_keeps_no_annotation_or_odd_key() {
    let server = cluster("$PASSWORD").written("kubectl-patch", "tenant-4f9a77", "$ROTATED").start();
    let desk = desk(&[secret("$PASSWORD")], &server);
    desk.on_state("scan", "--live --save-evidence saved.json").says("kubectl-patch");
    let saved = desk.read("saved.json");
    assert!(saved.parse::<Value>().unwrap()["identities"]["kubernetes"].is_string());
    assert!(["hunter2", "last-applied", "tenant-4f9a77", "-credential"].iter().all(|text| !saved.contains(text)));
    for seen in server.log() {
        assert_eq!(seen.header("accept"), "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1");
    }
    assert_eq!(desk.findings("--evidence saved.json"), desk.findings("--live"));
}

#[test]
fn only_the_clusters_own_not_found_is_a_deletion() {
    let status = |code, reason| Reply::new(code, json!({"kind": "Status", "reason": reason, "details": {}}));
    let mut terminating = cluster("$PASSWORD").namespace;
    terminating["metadata"]["deletionTimestamp"] = "2024-02-01T00:00:00Z".into();
    terminating["kind"] = "PartialObjectMetadata".into();
    let rows = [
        (status(401, "Unauthorized"), "401"),
        (status(403, "Forbidden"), "no permission"),
        (status(404, "NotFound"), "404"),
        (status(406, "NotAcceptable"), "406"),
        (status(503, "ServiceUnavailable"), "keeps failing"),
        (Reply::new(404, "default backend"), "not the store's own"),
        (Reply::new(200, cluster("$PASSWORD").secret), "not the store's own"),
        (Reply::new(200, terminating), "is being deleted"),
    ];
    for (reply, words) in rows {
        let server = Server::start(move |_| reply.clone());
        let desk = desk(&[secret("$PASSWORD")], &server);
        assert_eq!(desk.findings("--live"), [format!("{SECRET} unverified none")]);
        desk.on_state("scan", "--live").says(words);
    }
    let silent = Server::start_without(&["shop.cluster.test"], |_| Reply::new(200, ""));
    assert_eq!(desk(&[secret("$PASSWORD")], &silent).findings("--live"), [format!("{SECRET} unverified none")]);
}
