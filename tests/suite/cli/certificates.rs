//! Certificates and credentials that end by a date in the state, and certificates that Vault has revoked.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::*;
use crate::server::{Reply, Server};

const TLS: &str = "tls_self_signed_cert.web";
const SOON: &str = "--expiring 30d";

fn tls(pem: &str) -> Item {
    item(TLS, json!({"id": "1", "cert_pem": pem, "early_renewal_hours": 0, "private_key_pem": "$PASSWORD"}))
}

fn report(desk: &Desk, flags: &str, code: i32) -> Value {
    desk.on_state("scan", &format!("{flags} --format json")).exits(code).json()
}

fn advice(report: &Value, index: usize) -> &str {
    report["findings"][index]["repairs"][0]["says"].as_str().unwrap()
}

/// A PKI engine at `pki`, which gives this reply about any certificate.
pub fn pki(status: u16, body: Value) -> Server {
    Server::start(move |seen| match seen.path.as_str() {
        "/v1/sys/internal/ui/mounts/pki" => Reply::new(200, json!({"data": {"path": "pki/", "type": "pki"}})),
        _ => Reply::new(status, body.clone()),
    })
}

pub fn revoking() -> Server {
    pki(200, json!({"data": {"revocation_time": in_days(-2).as_second()}}))
}

#[test]
fn each_type_is_reported_with_its_date_and_its_own_cure() {
    let (pem, end) = (certificate("shop.example", 20), in_days(20));
    let acm = |eligibility| {
        item(
            "aws_acm_certificate.web",
            json!({"not_after": end, "type": "AMAZON_ISSUED", "renewal_eligibility": eligibility}),
        )
    };
    let acme = |days| item("acme_certificate.web", json!({"certificate_pem": pem, "min_days_remaining": days}));
    let password = json!({"end_date": end, "value": "$PASSWORD"});
    for (instance, repair, cure) in [
        (tls(&pem), "none", "only after"),
        (tls(&pem).set("early_renewal_hours", 720), "apply", "the next apply issues"),
        (tls(&pem).with("status", "tainted"), "apply", "the next apply issues"),
        (tls("").set("validity_end_time", end.to_string()), "none", "-replace"),
        (acme(30), "apply", "the next apply issues"),
        (acme(-1), "none", "does not renew it"),
        (acm("ELIGIBLE"), "none", "may have renewed it"),
        (acm("INELIGIBLE"), "none", "does not renew this one"),
        (item("aws_iam_server_certificate.web", json!({"certificate_body": pem})), "none", "get a new certificate"),
        (issued_by_vault(&pem), "none", "does not renew it"),
        (issued_by_vault("").set("expiration", end.as_second()).set("auto_renew", true), "none", "only after"),
        (item("vault_pki_secret_backend_root_cert.ca", json!({"certificate": pem})), "none", "Do not replace it"),
        (item("azuread_application_password.ci", password.clone()), "none", "a later `end_date`"),
        (item("azuread_application.ci", json!({"password": [password]})), "none", "a later `end_date`"),
    ] {
        let desk = Desk::of(std::slice::from_ref(&instance));
        desk.on_state("scan", "").exits(0);
        desk.on_state("scan", "--expiring 10d").exits(0);
        let report = report(&desk, SOON, 2);
        assert_eq!(summaries(&report["findings"]), [format!("{} outdated {repair}", instance.address())]);
        assert_eq!(report["findings"][0]["expires_at"], end.to_string());
        assert!(advice(&report, 0).contains(cure), "{cure}");
    }
}

#[test]
fn a_certificate_is_found_however_it_is_wrapped() {
    let pem = certificate("shop.example", 20);
    let script = |indent: &str| STANDARD.encode(format!("{indent}cat <<E\n{pem}E\n"));
    let wrapped = [
        pem.replace('\n', "\r\n"),
        json!({"inner": json!({"tls": pem}).to_string()}).to_string().replace('/', "\\/"),
        format!("tls:\n  crt: |\n    {}", pem.replace('\n', "\n    ")),
        certificate("ca.example", 900) + &pem,
        format!("data: {}\n", STANDARD.encode(&pem)),
        STANDARD.encode(format!("certificate-authority-data: {}", STANDARD.encode(&pem))),
        script(""),
        script(" "),
        script("  "),
    ];
    let holders = wrapped.iter().enumerate().map(|(index, text)| app(text, TLS).at(&format!("{APP}[{index}]")));
    let items: Vec<_> = holders.chain([tls(&pem), item("output.crt", json!(pem))]).collect();
    let report = report(&Desk::of(&items), SOON, 2);
    let findings = report["findings"].as_array().unwrap();
    assert_eq!((findings.len(), &findings[0]["address"]), (items.len(), &json!(TLS)));
    assert!(findings.iter().all(|it| it["cause"] == "certificate shop.example (serial 1a:2b:3c:4d…)"));
    assert!(advice(&report, 1).contains("changes this too"));
}

#[test]
fn whoever_holds_an_arn_or_a_password_is_listed_also_in_another_stack() {
    const ARN: &str = "arn:aws:acm:us-east-1:123456789012:certificate/$UUID";
    let desk = Desk::of(&[
        item("aws_acm_certificate.web", json!({"arn": ARN, "not_after": in_days(9)})),
        item("azuread_application_password.ci", json!({"end_date": in_days(-3), "value": "$PASSWORD"})),
        item("aws_lb_listener.web", json!({"certificate_arn": ARN})),
    ]);
    desk.put("other.tfstate", state_text(1, &[app("", VAULT)]).replace(LINEAGE, "other"));
    let report = report(&desk, &format!("other.tfstate {SOON}"), 2);
    let cause = |address: &str| {
        report["findings"].as_array().unwrap().iter().find(|it| it["address"] == address).unwrap()["cause"].clone()
    };
    assert_eq!(cause("aws_lb_listener.web"), "the certificate of aws_acm_certificate.web");
    assert_eq!(cause(APP), format!("the client secret of azuread_application_password.ci in {STATE}"));
    desk.on_state("scan", SOON).says("expired 3 days ago").says("does not depend on aws_acm_certificate.web");
    desk.on_state("scan", "").exits(0).says("Expired, by the date in the state: azuread_application_password.ci");
}

#[test]
fn a_certificate_that_stands_only_in_a_secret_keeps_its_name_hidden() {
    let desk = Desk::of(&[secret("$V1").set("value", certificate("hidden.example", 5))]);
    for format in ["text", "json"] {
        let ran = desk.on_state("scan", &format!("{SOON} --offline --format {format}")).exits(2);
        assert!(!ran.out.contains("hidden.example") && !ran.out.contains("1a:2b"));
        ran.says(&format!("a certificate in {SECRET}")).says("--live --expiring 30d");
    }
}

#[test]
fn what_is_passed_over_is_named_and_is_no_finding() {
    let old = certificate("old.example", -5);
    let desk = Desk::of(&[
        app(&old.repeat(11), TLS).at("terraform_data.roots"),
        app(&old.replacen("MII", "AAA", 1), TLS).at("terraform_data.broken"),
        app("echo -----BEGIN CERTIFICATE----- é", TLS),
        tls(&old).with("deposed", "00000001"),
        item("aws_acm_certificate.pending", json!({"not_after": "0001-01-01T00:00:00Z"})),
    ]);
    let ran = desk.on_state("scan", SOON).exits(0);
    ran.says("trusted CAs, in terraform_data.roots.").says("cannot read, in terraform_data.broken.");
}

#[test]
fn offline_asks_no_store() {
    let server = revoking();
    let desk = Desk::of(&[kv_mount(), issued_by_vault(&certificate("shop.example", 90))]).connected(&server);
    desk.on_state("scan", &format!("{SOON} --offline")).exits(0).says(&format!("Not checked for revocation: {ISSUED}"));
    assert_eq!(server.log().len(), 0);
    desk.on_state("scan", &format!("{SOON} --offline --live")).exits(1);
}

#[test]
fn a_revoked_certificate_is_a_finding_with_its_holders_also_from_saved_evidence() {
    let (pem, server) = (certificate("shop.example", 90), revoking());
    let desk = Desk::of(&[issued_by_vault(&pem), app(&pem, ISSUED)]).connected(&server);
    let found = [format!("{ISSUED} outdated none"), format!("{APP} outdated none")];
    assert_eq!(desk.findings("--save-evidence saved.json"), found);
    assert_eq!(server.count(&format!("/v1/pki/cert/{SERIAL}")), 1);
    assert_eq!(desk.findings("--evidence saved.json"), found);
    desk.on_state("scan", "--live").exits(2).says("revoked 2 days ago").says(&format!("-replace={ISSUED}"));
}

#[test]
fn a_revocation_that_cannot_be_seen_is_named() {
    let issued = [issued_by_vault(&certificate("shop.example", 90))];
    for (server, why) in [
        (pki(404, json!({"errors": []})), "Vault has no record of it"),
        (pki(403, json!({"errors": ["permission denied"]})), "no permission to read the certificate"),
        (pki(200, json!({"data": {}})), "not the store's own"),
    ] {
        Desk::of(&issued).connected(&server).on_state("scan", "--live").exits(0).says("for revocation").says(why);
    }
    let server = pki(200, json!({"data": {"revocation_time": 0}}));
    assert!(!Desk::of(&issued).connected(&server).on_state("scan", "--live").exits(0).out.contains("Not checked"));
}

#[test]
fn a_key_value_engine_at_the_mounts_path_is_never_read() {
    let server = Server::start(|_| Reply::new(200, json!({"data": {"path": "pki/", "type": "kv", "keys": [SERIAL]}})));
    let desk = Desk::of(&[issued_by_vault(&certificate("shop.example", 90))]).connected(&server);
    desk.on_state("scan", "--live").exits(0);
    assert_eq!(server.count(SERIAL), 0);
}
