use serde_json::json;

use super::*;
use crate::server::{Reply, Server};

/// A vault that is where the state says, whose secret has these versions, oldest first. Terraform wrote `$V1`.
pub fn azure(versions: &'static [&str]) -> Server {
    Server::azure(&[], move |seen| {
        let row = |(id, created)| json!({"id": spell(&format!("$DB/{id}")), "attributes": {"enabled": true, "created": created}});
        let rows: Vec<_> = versions.iter().zip((1_700_000_000..).step_by(86_400)).map(row).collect();
        let value = |id: String| {
            let value = if id == spell("$V1") { "$PASSWORD" } else { "rotated-$PASSWORD" };
            json!({"id": spell(&format!("$DB/{id}")), "value": spell(value)})
        };
        let body = match seen.path.strip_prefix("/secrets/db/") {
            _ if seen.path.ends_with("/versions") => json!({"value": rows}),
            Some("") => value(spell(versions.last().unwrap())),
            Some(id) => value(id.to_owned()),
            None => json!({"id": spell("$ARM")}),
        };
        Reply::new(200, body)
    })
}

/// An AWS whose secret is scheduled for deletion.
pub fn aws_deleting() -> Server {
    Server::start(|_| Reply::new(200, json!({"ARN": spell("$ARN"), "Name": "prod/db", "DeletedDate": 1_800_000_000})))
}

fn unrefreshed() -> Desk {
    Desk::of(&[vault(), secret("$V1"), app("$DB/$V1", SECRET)])
}

#[test]
fn a_rotation_is_found_and_repaired_from_metadata_alone() {
    let server = azure(&["$V1", "$V2"]);
    let desk = unrefreshed().connected(&server);
    desk.on_state("scan", "").exits(0);
    assert_eq!(server.connections(), 0);
    desk.on_state("scan", "--live").exits(2).says("3 of 3 checked");
    assert_eq!(server.count("/secrets/db/versions"), 1);
    desk.on_state("fix", "--live --write --yes").exits(0).says("An apply gives the current reference to 1 instance");
    assert_eq!(desk.read(STATE), repaired_text());
    for seen in server.log().iter().filter(|seen| !seen.host.starts_with("login.")) {
        assert!(
            seen.method == "GET"
                && (seen.path.ends_with("/versions")
                    || seen.path.ends_with("/vaults")
                    || seen.path.ends_with("/resources")
                    || seen.path == spell("$ARM")),
            "{seen:?}"
        );
    }
}

#[test]
fn a_refusal_exits_3_and_removes_nothing() {
    let server = Server::azure(&[], |_| Reply::new(403, json!({"error": {"code": "Forbidden"}})));
    let desk = unrefreshed().connected(&server);
    let before = desk.read(STATE);
    desk.on_state("scan", "--live").exits(3).says("may still exist, so do not remove them");
    desk.on_state("fix", "--live --write --yes").exits(0);
    assert_eq!(desk.read(STATE), before);
}

#[test]
fn an_aws_secret_that_is_being_deleted_gets_a_command_and_no_write() {
    let server = aws_deleting();
    let desk = Desk::of(&[aws_secret(), aws_version("$V1", "AWSCURRENT")]).connected(&server);
    let before = desk.read(STATE);
    desk.on_state("fix", "--live --write --yes").exits(0).says("restore-secret --region us-east-1 --secret-id $ARN");
    assert_eq!(desk.read(STATE), before);
    assert!(
        server
            .log()
            .iter()
            .all(|seen| !seen.header("x-amz-target").contains("Restore")
                && !seen.header("x-amz-target").contains("Value"))
    );
}

#[test]
fn saved_evidence_serves_someone_without_access() {
    let server = azure(&["$V1", "$V2"]);
    let (theirs, ours) = (unrefreshed().connected(&server), unrefreshed());
    theirs.on_state("scan", "--save-evidence cloud.json").exits(2);
    theirs.on_state("scan", "--save-evidence terraform.tfstate").refuses("exists");
    let saved = theirs.read("cloud.json");
    assert!(!saved.contains(PASSWORD) && !saved.contains("-credential"));
    theirs.run("scan absent missing --save-evidence cloud.json").exits(1);
    assert_eq!(theirs.read("cloud.json"), saved);
    theirs.on_state("scan", "--save-evidence cloud.json").exits(2);
    ours.put("cloud.json", &saved);
    assert_eq!(
        ours.on_state("scan", "--evidence cloud.json --format json").json()["findings"][0]["evidence"][0]["origin"],
        "saved"
    );
    ours.put("forged.json", saved.replace(&spell("$V2"), "'; reboot #"));
    ours.on_state("scan", "--evidence forged.json").exits(0);
    ours.on_state("fix", "--evidence cloud.json --write --yes").exits(0);
    assert_eq!(ours.read(STATE), repaired_text());
}

#[test]
fn saved_evidence_does_not_forget_what_an_apply_may_have_made_again() {
    let server = Server::start(|seen| match seen.header("x-amz-target") {
        "" => Reply::new(200, "<Account>123456789012</Account>"),
        _ => Reply::new(200, json!({"Parameters": []})),
    });
    let desk = Desk::of(&[ssm_parameter(1)]).connected(&server);
    assert_eq!(desk.findings("--save-evidence cloud.json"), [format!("{SSM_PARAMETER} gone forget")]);
    assert_eq!(desk.findings("--evidence cloud.json"), [format!("{SSM_PARAMETER} gone forget")]);
    desk.put(STATE, state_text(9, &[ssm_parameter(1)]));
    assert!(desk.findings("--evidence cloud.json").iter().all(|finding| !finding.ends_with("forget")));
}

#[test]
fn a_key_or_certificate_that_no_check_covers_is_named() {
    let server = azure(&["$V1"]);
    let certificate = item("vault_pki_secret_backend_cert.web", json!({"id": "pki/web/shop"}));
    let desk = Desk::of(&[vault(), certificate]).connected(&server);
    desk.on_state("scan", "--live")
        .says("cannot ask about this type of key or certificate: vault_pki_secret_backend_cert.web");
}
