use serde_json::{Value, json};

use super::*;
use crate::server::Reply;

pub const SECRET: &str = "projects/shop-prod/secrets/db";
const KEY: &str = "projects/shop-prod/locations/global/keyRings/ring/cryptoKeys/key";
const TIME: &str = "2030-01-01T00:00:00Z";

pub fn error(code: u16, status: &str) -> Reply {
    Reply::new(code, json!({"error": {"code": code, "status": status, "message": "google-credential"}}))
}

/// In the words that Config Connector's logs record for Secret Manager and Cloud KMS.
pub fn not_found(path: &str) -> Reply {
    let name = path.trim_start_matches("/v1/");
    let message = if name.contains("keyRings") {
        format!("CryptoKey {name} not found.")
    } else {
        format!("Secret [{name}] not found.")
    };
    Reply::new(404, json!({"error": {"code": 404, "status": "NOT_FOUND", "message": message}}))
}

fn version(number: u32, state: &str) -> Value {
    json!({"name": format!("versions/{number}"), "state": state, "destroyTime": TIME})
}

#[test]
fn a_secret_has_all_its_versions_in_order() {
    let server = Server::start(|seen| {
        let body = match seen.query.as_str() {
            "" => json!({"name": SECRET, "createTime": TIME, "versionAliases": {"stable": "9"}}),
            "pageSize=100" => json!({"versions": [version(10, "DISABLED")], "nextPageToken": "a+b"}),
            "pageSize=100&pageToken=a%2Bb" => json!({"nextPageToken": "c"}),
            _ => json!({"versions": [version(9, "ENABLED"), version(1, "DESTROYED")]}),
        };
        Reply::new(200, body)
    });
    let status = ask_one(&server, SECRET);
    let found = presence(&status);
    assert_eq!(healths(found), [("1", Health::Destroyed), ("9", Health::Usable), ("10", Health::Disabled)]);
    assert_eq!(
        (found.latest.as_deref(), &*found.labels["stable"], found.created),
        (Some("10"), "9", TIME.parse().ok())
    );
}

#[test]
fn a_key_has_its_primary_and_the_named_versions() {
    let server = Server::start(|seen| match seen.path.rsplit('/').next().unwrap() {
        "key" => Reply::new(200, json!({"name": KEY, "primary": version(3, "ENABLED")})),
        "2" => Reply::new(200, version(2, "DESTROY_SCHEDULED")),
        "4" => Reply::new(200, version(4, "PENDING_IMPORT")),
        _ => not_found(&seen.path),
    });
    let question = Question { versions: ["2", "3", "9"].map(String::from).to_vec(), ..about(KEY) };
    let statuses = ask(&server, &[], &[question]);
    let found = presence(&statuses[0]);
    assert_eq!(healths(found), [("2", Health::Deleted), ("3", Health::Usable)]);
    assert_eq!((found.latest.as_deref(), found.versions[0].until), (Some("3"), TIME.parse().ok()));
    assert_eq!(word(&ask_one(&server, &format!("{KEY}/cryptoKeyVersions/4"))), "a version is PENDING_IMPORT");
}

#[test]
fn only_googles_own_404_is_gone() {
    for text in [SECRET, KEY] {
        assert_eq!(word(&ask_one(&Server::start(|seen| not_found(&seen.path)), text)), "gone");
    }
    for (code, status, expected) in [
        (404, "NOT_FOUND", "404, but not about this secret"),
        (403, "PERMISSION_DENIED", "403: no permission to view the secret"),
        (401, "UNAUTHENTICATED", "401: the token is wrong or has expired"),
    ] {
        assert_eq!(word(&ask_one(&Server::start(move |_| error(code, status)), SECRET)), expected);
    }
}

#[test]
fn a_regional_secret_goes_to_its_own_host_whatever_the_global_override() {
    let server = Server::start(|_| error(404, "NOT_FOUND"));
    let endpoint = format!("{}/v1/", server.url());
    for text in [SECRET, "projects/shop-prod/locations/europe-west1/secrets/db"] {
        ask(&server, &[("GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT", &endpoint)], &[about(text)]);
    }
    let [global, regional] = &server.log()[..] else { panic!() };
    assert_eq!(format!("http://{}{}", global.host, global.path), format!("{endpoint}{SECRET}"));
    assert_eq!(regional.host, "secretmanager.europe-west1.rep.googleapis.com");
}
