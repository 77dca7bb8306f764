//! What has expired or is about to, and what an ephemeral resource reads.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::*;
use crate::server::{Reply, Server};

/// A vault whose every object has one version, which expires in so many days. `lost` has been purged.
fn expiring(days: i64) -> (Server, Timestamp) {
    let end = Timestamp::from_second(Timestamp::now().as_second()).unwrap() + SignedDuration::from_hours(24 * days);
    let server = Server::azure(&[], move |seen| {
        let rows = match seen.path.strip_suffix("/versions").filter(|path| !path.ends_with("lost")) {
            Some(path) => {
                json!([{"id": spell(&format!("$KV{path}/$V1")), "attributes": {"created": 1, "exp": end.as_second()}}])
            }
            None => json!([]),
        };
        Reply::new(200, json!({"value": rows, "id": spell("$ARM")}))
    });
    (server, end)
}

#[test]
fn what_has_expired_and_is_in_use_is_a_finding_with_its_date() {
    let (server, end) = expiring(-1);
    for noun in ["secret", "key", "certificate"] {
        let desk = Desk::of(&[app(&format!("$KV/{noun}s/db/$V1"), VAULT)]).connected(&server);
        let report = desk.on_state("scan", "--live --format json").exits(2).json();
        assert_eq!(report["findings"][0]["expires_at"], end.to_string(), "{noun}");
    }
}

#[test]
fn what_expires_soon_is_reported_only_on_request() {
    let (server, end) = expiring(20);
    let desk = Desk::of(&[secret("$V1")]).connected(&server);
    desk.on_state("scan", "--live").exits(0);
    desk.on_state("scan", "--expiring 10d").exits(0);
    let report = desk.on_state("scan", "--expiring 30d --format json").exits(2).json();
    assert_eq!(summaries(&report["findings"]), [format!("{SECRET} outdated none")]);
    assert_eq!(report["findings"][0]["expires_at"], end.to_string());
    desk.on_state("scan", "--expiring soon").exits(1).says("30d");
}

#[test]
fn an_ephemeral_resource_is_checked_though_the_state_lacks_it() {
    let (server, _) = expiring(400);
    let desk = Desk::of(&[vault()]).connected(&server);
    let reader = |name| {
        format!(
            "ephemeral \"azurerm_key_vault_secret\" \"{name}\" {{\nname = \"{name}\"\nkey_vault_id = {VAULT}.id\n}}\n"
        )
    };
    desk.put("main.tf", block(VAULT, "") + &reader("db") + &reader("lost"));
    assert_eq!(desk.findings("--live"), ["ephemeral.azurerm_key_vault_secret.lost gone edit-config"]);
}
