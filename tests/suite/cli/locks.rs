//! A scan shows a held lock, with stand-ins for the clouds' CLIs and HCP Terraform on loopback.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::*;
use crate::server::{Reply, Server};

/// It answers from a file that is named after the command's second word.
const CLI: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
echo "$*" >> "$BACKEND/asked"
[ ! -e "$BACKEND/before-look" ] || . "$BACKEND/before-look"
cat "$BACKEND/answer-$2"
"#;
const HOLDER: &str = "The state is locked by ana@ci for apply, taken 3 hours ago";

fn description() -> String {
    let created = Timestamp::now() - SignedDuration::from_mins(190);
    json!({"ID": "1f-2e", "Operation": "OperationTypeApply", "Who": "ana@ci", "Created": created}).to_string()
}

fn stack(desk: Desk, backend: &str, settings: Value) -> Desk {
    desk.put("main.tf", block(AWS_SECRET, ""));
    let pointer = json!({"version": 3, "backend": {"type": backend, "config": settings}});
    desk.put(".terraform/terraform.tfstate", pointer.to_string());
    desk.put("backend/stored", state_text(5, &[aws_secret()]));
    for name in ["bin/aws", "bin/az", "bin/gcloud"] {
        desk.put(name, CLI);
        fs::set_permissions(desk.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    symlink(in_tests("suite/backend/stand-in.sh"), desk.path("bin/terraform")).unwrap();
    desk
}

fn s3() -> Desk {
    stack(Desk::empty(), "s3", json!({"bucket": "states", "key": "shop", "use_lockfile": true}))
}

fn scan(desk: &Desk, flags: &str) -> Ran {
    let mut command = desk.command(&format!("scan {flags}"));
    Ran::of(command.env("BACKEND", desk.path("backend")).env("TF_TOKEN_vault_test", "hcp-credential")).exits(0)
}

#[track_caller]
fn shows_no_lock(desk: &Desk) {
    assert!(!scan(desk, "").out.contains("locked"));
}

#[test]
fn an_s3_lock_file_is_shown_with_its_holder_its_age_and_the_command() {
    let desk = s3();
    shows_no_lock(&desk);
    desk.put("backend/answer-get-object", description() + "\n");
    scan(&desk, "").says(HOLDER).says("holds the lock is dead. Only then run `terraform force-unlock 1f-2e`");
    scan(&desk, "--workspace staging").says("TF_WORKSPACE=staging terraform force-unlock 1f-2e");
    let asked = desk.read("backend/asked");
    assert!(asked.lines().all(|line| line.starts_with("s3api get-object")));
    assert!(asked.contains("--key=shop.tflock") && asked.contains("--key=env:/staging/shop.tflock"));
}

#[test]
fn a_dynamodb_table_is_asked_at_its_own_endpoint() {
    let endpoints = json!({"s3": "http://127.0.0.1:1", "dynamodb": "http://127.0.0.1:2"});
    let settings = json!({"bucket": "states", "key": "shop", "dynamodb_table": "locks", "endpoints": endpoints});
    let desk = stack(Desk::empty(), "s3", settings);
    desk.put("backend/answer-get-item", "");
    shows_no_lock(&desk);
    desk.put("backend/answer-get-item", json!({"Item": {"Info": {"S": description()}}}).to_string());
    scan(&desk, "").says(HOLDER).says("force-unlock 1f-2e");
    let is_right = |line: &str| {
        line.contains(r#"--table-name=locks --key={"LockID":{"S":"states/shop"}}"#) && line.ends_with("127.0.0.1:2")
    };
    assert!(desk.read("backend/asked").lines().all(is_right));
}

#[test]
fn a_gcs_lock_is_lifted_by_its_generation() {
    let desk = stack(Desk::empty(), "gcs", json!({"bucket": "states", "prefix": "shop"}));
    shows_no_lock(&desk);
    desk.put("backend/answer-objects", r#"{"generation": "1735"}"#);
    desk.put("backend/answer-cat", description());
    scan(&desk, "").says(HOLDER).says("force-unlock 1735`");
    assert!(desk.read("backend/asked").contains("cat gs://states/shop/default.tflock#1735"));
}

#[test]
fn an_azure_blob_is_locked_only_while_it_is_leased() {
    let mut settings = json!({"storage_account_name": "st", "container_name": "states", "key": "shop"});
    let desk = stack(Desk::empty(), "azurerm", settings.clone());
    let blob = |status: &str, metadata: &Value| {
        let reply = json!({"properties": {"lease": {"status": status}}, "metadata": metadata});
        desk.put("backend/answer-blob", reply.to_string());
    };
    let metadata = json!({"Terraformlockid": BASE64_STANDARD.encode(description())});
    blob("unlocked", &metadata);
    shows_no_lock(&desk);
    blob("locked", &metadata);
    scan(&desk, "").says(HOLDER).says("force-unlock 1f-2e");
    blob("locked", &json!({}));
    scan(&desk, "").says("it has no ID for `force-unlock`");

    settings["metadata_host"] = "management.stack.test".into();
    let in_other_cloud = stack(Desk::empty(), "azurerm", settings);
    let leased = json!({"properties": {"lease": {"status": "locked"}}, "metadata": metadata});
    in_other_cloud.put("backend/answer-blob", leased.to_string());
    let active_cloud = |address: &str| {
        in_other_cloud.put("backend/answer-show", json!({"endpoints": {"resourceManager": address}}).to_string());
    };
    active_cloud("https://management.azure.com/");
    shows_no_lock(&in_other_cloud);
    assert!(in_other_cloud.read("backend/asked").lines().all(|line| line.starts_with("cloud show")));
    active_cloud("https://management.stack.test/");
    scan(&in_other_cloud, "").says(HOLDER);
}

#[test]
fn hcp_terraform_names_the_holder() {
    let server = Server::start(|_| {
        let holder = json!({"locked-by": {"data": {"type": "runs", "id": "run-7"}}});
        Reply::new(200, json!({"data": {"id": "ws-1", "attributes": {"locked": true}, "relationships": holder}}))
    });
    let settings = json!({"hostname": "vault.test", "organization": "acme", "workspaces": {"name": "shop"}});
    let desk = stack(Desk::empty().connected(&server), "cloud", settings);
    scan(&desk, "").says("locked by the run run-7").says("force-unlock acme/shop");
    assert!(server.log().iter().all(|seen| seen.method == "GET"));
}

#[test]
fn a_damaged_or_odd_description_stays_text() {
    let desk = s3();
    desk.put("backend/answer-get-object", "{\"ID\": ");
    scan(&desk, "").says("The state is locked.");
    desk.put("backend/answer-get-object", json!({"ID": "a; b", "Who": "\u{1b}[2J"}).to_string());
    scan(&desk, "").says("force-unlock 'a; b'");
}

#[test]
fn the_look_runs_beside_the_pull() {
    let desk = s3();
    let meeting = |own: &str, other: &str| {
        format!(
            ": > $BACKEND/{own}; for _ in $(seq 70); do [ -e $BACKEND/{other} ] || sleep 0.1; done; [ -e $BACKEND/{other} ] || exit 1"
        )
    };
    desk.put("backend/before-pull", meeting("pulling", "looking"));
    desk.put("backend/before-look", meeting("looking", "pulling"));
    desk.put("backend/answer-get-object", description());
    scan(&desk, "").says(HOLDER);
}

#[test]
fn a_cli_that_hangs_or_is_missing_does_not_stop_a_scan() {
    let (desk, started) = (s3(), Instant::now());
    desk.put("backend/before-look", "sleep 100");
    shows_no_lock(&desk);
    assert!(started.elapsed() < Duration::from_secs(60));
    fs::remove_file(desk.path("bin/aws")).unwrap();
    shows_no_lock(&desk);
}
