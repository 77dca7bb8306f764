//! `--previous backend`, with stand-ins for the clouds' CLIs and HCP Terraform on loopback.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::*;
use crate::server::{Reply, Server};

const CLI: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
echo "$* $AZURE_STORAGE_KEY" >> "$BACKEND/asked"
case "$*" in
  *list* | *" ls "*) cat "$BACKEND/listing" ;;
  *) cat "$BACKEND/version-$(echo "$*" | sed -E 's/.*(--version-id=|#)[^ ]*([0-9])Z?( .*|$)/\2/')" ;;
esac
"#;

/// Two `state rm` commands made the serials 4 and 5. Before serial 3, the password was another.
fn version(serial: u64) -> String {
    let (pet, password) = (item("random_pet.name", json!({"id": "cat"})), generator().set("length", serial.min(3)));
    state_text(serial, &[aws_secret(), password, pet][..6 - serial.max(3) as usize])
}

fn stack(desk: Desk, backend: &str, settings: Value, listing: Value) -> Desk {
    desk.put("main.tf", [block(AWS_SECRET, ""), block(GENERATOR, ""), block("random_pet.name", "")].concat());
    desk.put(
        ".terraform/terraform.tfstate",
        json!({"version": 3, "backend": {"type": backend, "config": settings}}).to_string(),
    );
    desk.put("backend/stored", version(5));
    desk.put("backend/listing", listing.to_string());
    (1..=5).for_each(|serial| desk.put(&format!("backend/version-{serial}"), version(serial)));
    for name in ["bin/aws", "bin/az", "bin/gcloud"] {
        desk.put(name, CLI);
        fs::set_permissions(desk.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    symlink(in_tests("suite/backend/stand-in.sh"), desk.path("bin/terraform")).unwrap();
    desk
}

fn run(desk: &Desk, line: &str) -> Ran {
    Ran::of(desk.command(line).env("BACKEND", desk.path("backend")).env("TF_TOKEN_vault_test", "hcp-credential"))
}

fn time(serial: u64) -> String {
    format!("2025-01-01T00:00:0{serial}Z")
}

fn s3(serials: std::ops::RangeInclusive<u64>) -> Desk {
    let row = |key, serial| json!({"Key": key, "VersionId": format!("v{serial}"), "LastModified": time(serial)});
    let rows: Vec<_> = serials.rev().map(|serial| row("shop", serial)).chain([row("shop.tflock", 9)]).collect();
    stack(
        Desk::empty(),
        "s3",
        json!({"bucket": "states", "key": "shop", "region": "eu-west-1"}),
        json!({"Versions": rows}),
    )
}

#[track_caller]
fn finds_its_versions(desk: &Desk) {
    run(desk, "scan --previous backend").exits(2).says("backend:3 has it").says("--previous backend:3 --write");
    run(desk, "diff backend:2 backend:4").exits(0).says("1 removed, 0 added, 1 changed");
    run(desk, "scan --previous backend:8").refuses("no version with the serial 8");
    assert_eq!(run(desk, "history --versions --format json").json()["versions"].as_array().unwrap().len(), 5);
    run(desk, "fix --previous backend --write --yes --no-rehearse").exits(0);
    run(desk, "diff backend:3 .").says("0 removed, 0 added, 0 changed");
}

#[test]
fn s3_gives_the_last_version_that_had_everything() {
    let desk = s3(1..=5);
    finds_its_versions(&desk);
    assert!(desk.read("backend/asked").lines().all(|line| line.contains("--region=eu-west-1 --bucket=states")));
}

#[test]
fn azurerm_gets_its_key_in_the_environment() {
    let rows = (1..=5).map(|serial| json!({"name": "shop", "versionId": time(serial)})).collect();
    let settings = json!({"storage_account_name": "st", "container_name": "states", "key": "shop", "access_key": "blob-credential"});
    let desk = stack(Desk::empty(), "azurerm", settings, rows);
    finds_its_versions(&desk);
    assert!(desk.read("backend/asked").lines().all(|line| line.ends_with("--container-name=states blob-credential")));
}

#[test]
fn gcs_names_a_version_by_its_generation() {
    let row = |serial| json!({"url": format!("gs://states/shop/default.tfstate#17{serial}"), "metadata": {"timeCreated": time(1)}});
    finds_its_versions(&stack(
        Desk::empty(),
        "gcs",
        json!({"bucket": "states", "prefix": "shop"}),
        (1..=5).map(row).collect(),
    ));
}

#[test]
fn hcp_terraform_keeps_its_token_from_the_host_that_it_redirects_to() {
    let server = Server::start(|seen| {
        let serial = seen.path.rsplit('-').next().unwrap().parse().unwrap_or(0);
        let row = |serial| json!({"id": format!("sv-{serial}"), "attributes": {"serial": serial, "created-at": time(serial)}});
        let url = format!("https://vault.test/download-{serial}");
        match (&*seen.host, serial, seen.path.starts_with("/download")) {
            ("vault.test", 0, _) => Reply::new(200, json!({"data": (1..=5).map(row).collect::<Value>()})),
            ("vault.test", _, false) => {
                Reply::new(200, json!({"data": {"attributes": {"hosted-state-download-url": url}}}))
            }
            ("vault.test", ..) => {
                Reply::new(307, "").with("location", &format!("https://archive.googleapis.com/signed-{serial}"))
            }
            _ => Reply::new(200, version(serial)),
        }
    });
    let settings = json!({"hostname": "vault.test", "organization": "acme", "workspaces": {"name": "shop"}});
    finds_its_versions(&stack(Desk::empty().connected(&server), "cloud", settings, Value::Null));
    for seen in server.log() {
        let token = if seen.host == "vault.test" { "Bearer hcp-credential" } else { "" };
        assert_eq!([&*seen.method, seen.header("authorization")], ["GET", token]);
    }
}

#[test]
fn a_backend_without_versioning_says_how_to_turn_it_on() {
    run(&s3(5..=5), "scan --previous backend").refuses("put-bucket-versioning --bucket states");
    let other = stack(Desk::empty(), "http", json!({}), Value::Null);
    run(&other, "scan --previous backend").refuses("cannot list versions in the http backend");
}
