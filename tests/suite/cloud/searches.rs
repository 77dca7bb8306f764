//! Searches for objects that no state names.

use std::sync::Arc;

use serde_json::json;
use tfmend::evidence::{Connection, Search, Silence};
use tfmend::stores::Store;

use super::aws::aws;
use super::vault::at;
use super::*;
use crate::server::Reply;

fn found(server: &Server, store: Store, searches: &[Search]) -> Vec<String> {
    let (connection, searches) = (Arc::new(Connection::default()), Vec::from_iter(searches));
    let names = |answer| match answer {
        Ok::<Vec<Target>, _>(targets) => Vec::from_iter(targets.iter().map(|it| it.short_name())).join(" "),
        Err(Silence::NoAnswer { why, .. }) => why,
        Err(Silence::NotAsked) => unreachable!(),
    };
    cloud::search(None, (store, &connection), &searches, &environment(server, &[])).into_iter().map(names).collect()
}

fn described(description: &str) -> Search {
    Search::DescribedAs { region: "us-east-1".into(), description: description.into() }
}

fn denied() -> Reply {
    Reply::new(400, json!({"__type": "AccessDeniedException"}))
}

#[test]
fn keys_are_listed_once_and_to_the_last_page() {
    let id = |digit: u8| format!("{digit}1111111-7d2f-4a39-9c55-3e1f8a2b4d60");
    let key = move |digit| json!({"KeyArn": format!("arn:aws:kms:us-east-1:111111111111:key/{}", id(digit))});
    let server = aws(move |action, body| match (action, body["KeyId"].as_str().unwrap_or_default()) {
        ("ListKeys", _) if body["Marker"] == "next" => Reply::new(200, json!({"Keys": [key(3)]})),
        ("ListKeys", _) => Reply::new(200, json!({"Keys": [key(1), key(2)], "NextMarker": "next"})),
        (_, arn) if arn.contains("key/1") => denied(),
        (_, arn) if arn.contains("key/2") => Reply::new(200, json!({"KeyMetadata": {"Description": "logs"}})),
        _ => Reply::new(200, json!({"KeyMetadata": {"Description": "orders"}})),
    });
    assert_eq!(
        found(&server, Store::Aws, &[described("orders"), described("new")]),
        [format!("key/{}", id(3)), String::new()]
    );
    // Two pages, three keys, and STS after the denial.
    assert_eq!(server.log().len(), 6);
    assert_eq!(found(&aws(|_, _| denied()), Store::Aws, &[described("orders")]), ["no permission to ListKeys"]);
}

#[test]
fn a_mount_looks_alike_if_it_has_every_name() {
    let server = Server::start(|seen| {
        let kv = |version: &str| json!({"type": "kv", "options": {"version": version}});
        let data = match seen.path.strip_prefix("/v1/").unwrap() {
            "sys/internal/ui/mounts" => {
                json!({"secret": {"moved/": kv("2"), "old/": kv("1"), "closed/": kv("1"), "pki/": {"type": "pki"}}})
            }
            "moved/metadata" => json!({"keys": ["app/", "db", "more"]}),
            "moved/metadata/app" => json!({"keys": ["key"]}),
            "old" => json!({"keys": ["db"]}),
            _ => return Reply::new(403, json!({"errors": ["permission denied"]})),
        };
        Reply::new(200, json!({"data": data}))
    });
    let holding = |names: &[&str]| Search::Holding {
        container: at("kv", "").target,
        contents: names.iter().map(|name| at("kv", name).target).collect(),
    };
    let searches = [holding(&["db", "app/key"]), holding(&["db"]), holding(&["db", "new"]), holding(&["app/other"])];
    assert_eq!(found(&server, Store::Vault, &searches), ["moved", "moved old", "", ""]);
    assert_eq!(server.log().len(), 6);
}
