//! `--previous backend`, with stand-ins for the clouds' CLIs and HCP Terraform on loopback.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::*;
use crate::server::{Reply, Server};

const CLI: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
echo "$* $AZURE_STORAGE_KEY" >> "$BACKEND/asked"
[ ! -e "$BACKEND/watch" ] || . "$BACKEND/watch"
case "$*" in
  login*) ;;
  sts*) echo '{"Credentials": {"AccessKeyId": "'"$2"'", "SecretAccessKey": "s", "SessionToken": "t"}}' ;;
  *list* | *" ls "*) cat "$BACKEND/listing" ;;
  *--version-id=* | *--snapshot=* | *#*)
    cat "$BACKEND/version-$(echo "$*" | sed -E 's/.*(--version-id=|--snapshot=|#)[^ ]*([0-9])Z?( .*|$)/\2/')" ;;
  *download*) cat "$BACKEND/version-5" ;;
  *) exit 1 ;;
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

/// A host that serves `services` for discovery, and its state versions under `/remote/tfe/v2/` alone.
fn discovered(services: Value) -> (Desk, Server) {
    let server = Server::start(move |seen| match &*seen.path {
        "/.well-known/terraform.json" => Reply::new(200, &services),
        "/remote/tfe/v2/organizations/acme/workspaces/shop" => Reply::new(200, json!({"data": {"id": "ws-1"}})),
        "/remote/tfe/v2/state-versions" => Reply::new(200, json!({"data": [{"id": "sv-4"}, {"id": "sv-5"}]})),
        _ => Reply::new(404, json!({"errors": []})),
    });
    let settings = json!({"hostname": "vault.test", "organization": "acme", "workspaces": {"name": "shop"}});
    (stack(Desk::empty().connected(&server), "remote", settings, Value::Null), server)
}

#[test]
fn a_host_says_where_its_api_is() {
    for services in [json!({"tfe.v2": "/remote/tfe/v2"}), json!({"tfe.v2.1": "https://VAULT.test:443/remote/tfe/v2/"})]
    {
        let (desk, _server) = discovered(services);
        run(&desk, "scan").exits(0);
        run(&desk, "history --versions --format json").exits(0).says("sv-4");
    }
}

#[test]
fn discovery_cannot_send_the_token_elsewhere_unless_the_operator_does() {
    for origin in ["https://other.cluster.test", "//other.cluster.test", "http://vault.test", "https://vault.test:8443"]
    {
        let (desk, server) = discovered(json!({"tfe.v2": format!("{origin}/remote/tfe/v2/")}));
        run(&desk, "history --versions").refuses("its API is on another host");
        assert!(server.log().iter().all(|seen| seen.host == "vault.test" && seen.path.starts_with("/.well-known")));
    }
    let (desk, _server) = discovered(Value::Null);
    let services = r#"services = { "tfe.v2" = "https://other.cluster.test/remote/tfe/v2/" }"#;
    desk.put("home/.terraformrc", format!("host \"vault.test\" {{\n{services}\n}}\n"));
    run(&desk, "history --versions --format json").exits(0).says("sv-4");
}

#[test]
fn a_workspaces_key_in_s3_is_joined_as_terraform_joins_it() {
    for (prefix, key) in
        [(json!(""), "prod/a/shop"), (Value::Null, "env:/prod/a/shop"), (json!("x//y"), "x/y/prod/a/shop")]
    {
        let rows = (1..=5).map(|serial| json!({"Key": key, "VersionId": format!("v{serial}")}));
        let settings = json!({"bucket": "states", "key": "./a/shop", "workspace_key_prefix": prefix});
        let desk = stack(Desk::empty(), "s3", settings, json!({"Versions": rows.collect::<Value>()}));
        run(&desk, "history --versions --workspace prod --format json").exits(0).says("v3");
    }
}

/// Reads an earlier version. Returns what `watch`, a part of the CLI's script, printed in all its runs.
fn watched(desk: &Desk, watch: &str) -> String {
    desk.put("backend/watch", format!("{{ {watch}\n}} >> \"$BACKEND/watched\""));
    desk.put("private/.keep", "");
    let mut command = desk.command("diff backend:3 .");
    command.env("BACKEND", desk.path("backend")).env("XDG_RUNTIME_DIR", desk.path("private"));
    let ran = Ran::of(&mut command).exits(0);
    assert!(!format!("{}{}{}", desk.read("backend/asked"), ran.out, ran.err).contains("-credential"));
    assert_eq!(fs::read_dir(desk.path("private")).unwrap().count(), 1, "a file with a secret is left");
    desk.read("backend/watched")
}

const SHOW_FILES: &str = r#"for word; do case $word in *://*/* | @*) cat "/${word#*/}"; echo ;; esac; done"#;

fn s3_with(mut settings: Value) -> Desk {
    (settings["bucket"], settings["key"]) = ("states".into(), "shop".into());
    let row = |serial| json!({"Key": "shop", "VersionId": format!("v{serial}"), "LastModified": time(serial)});
    stack(Desk::empty(), "s3", settings, json!({"Versions": (1..=5).map(row).collect::<Value>()}))
}

#[test]
fn s3_gets_its_encryption_key_and_a_web_identity_in_files() {
    let desk = s3_with(json!({
        "encrypt": true,
        "sse_customer_key": BASE64_STANDARD.encode("key-credential"),
        "assume_role_with_web_identity": {"role_arn": "first", "web_identity_token": "oidc-credential"},
        "assume_role": {"role_arn": "second", "session_name": "ci"},
    }));
    let seen = watched(&desk, &format!("echo \"$2 as $AWS_ACCESS_KEY_ID\"; {SHOW_FILES}"));
    let signing_in =
        "assume-role-with-web-identity as \noidc-credential\nassume-role as assume-role-with-web-identity\n";
    assert!(seen.starts_with(signing_in), "{seen}");
    assert!(seen.contains("get-object as assume-role\nkey-credential\n"), "{seen}");
    assert!(desk.read("backend/asked").contains("--role-arn=second --role-session-name=ci"));
}

#[test]
fn s3_gets_the_shared_file_that_has_the_profile() {
    let desk = s3_with(json!({"profile": "ci", "shared_credentials_files": ["one", "~/two", "three"]}));
    desk.put("one", "[ci]\n");
    desk.put("home/two", "[ci]\n");
    desk.put("three", "[default]\n");
    assert!(watched(&desk, "echo $AWS_SHARED_CREDENTIALS_FILE").lines().all(|line| line.ends_with("home/two")));
}

#[test]
fn gcs_gets_its_key_and_its_credentials_in_files_and_its_delegates_in_order() {
    let row = |serial| json!({"url": format!("gs://states/default.tfstate#17{serial}"), "metadata": {"timeCreated": time(1)}});
    let settings = json!({
        "bucket": "states", "prefix": "/", "encryption_key": "key-credential", "credentials": "{own-credential}",
        "impersonate_service_account": "last", "impersonate_service_account_delegates": ["first", "second"],
    });
    let desk = stack(Desk::empty(), "gcs", settings, (1..=5).map(row).collect());
    let seen = watched(&desk, "cat $CLOUDSDK_STORAGE_KEY_STORE_PATH $CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE; echo");
    assert!(seen.lines().all(|line| line == r#"{"decryption_keys":["key-credential"]}{own-credential}"#), "{seen}");
    assert!(desk.read("backend/asked").contains("--impersonate-service-account=first,second,last"));
}

fn azurerm(mut settings: Value, rows: Vec<Value>) -> Desk {
    for (name, value) in [("storage_account_name", "st"), ("container_name", "states"), ("key", "shop")] {
        settings[name] = value.into();
    }
    stack(Desk::empty(), "azurerm", settings, rows.into())
}

#[test]
fn azurerm_snapshots_count_as_versions() {
    let snapshot = |serial| json!({"name": "shop", "snapshot": time(serial)});
    let version = |serial| json!({"name": "shop", "versionId": time(serial)});
    finds_its_versions(&azurerm(json!({}), (1..=4).map(snapshot).chain([json!({"name": "shop"})]).collect()));
    // Versioning began at serial 3, and the later snapshots only repeat its versions.
    finds_its_versions(&azurerm(json!({}), (1..=4).map(snapshot).chain((3..=5).map(version)).collect()));
}

#[test]
fn azurerm_signs_in_as_the_backends_client_in_its_cloud_and_apart_from_the_operator() {
    let rows: Vec<_> = (1..=5).map(|serial| json!({"name": "shop", "versionId": time(serial)})).collect();
    for (proof, option) in [("client_secret", "--password @"), ("oidc_token", "--federated-token @")] {
        let settings = json!({"client_id": "app", "tenant_id": "shop", "use_oidc": true, proof: "client-credential", "environment": "china"});
        let desk = azurerm(settings, rows.clone());
        let seen =
            watched(&desk, &format!("echo \"$1 $3 $AZURE_CLOUD_NAME ${{AZURE_CONFIG_DIR:+apart}}\"; {SHOW_FILES}"));
        assert!(
            seen.contains("AzureChinaCloud apart\nclient-credential\nstorage list AzureChinaCloud apart\n"),
            "{seen}"
        );
        assert!(desk.read("backend/asked").contains(option));
    }
}

#[test]
fn a_backend_without_versioning_says_how_to_turn_it_on() {
    run(&s3(5..=5), "scan --previous backend").refuses("put-bucket-versioning --bucket states");
    let other = stack(Desk::empty(), "http", json!({}), Value::Null);
    run(&other, "scan --previous backend").refuses("cannot list versions in the http backend");
}
