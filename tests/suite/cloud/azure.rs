use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use super::*;
use crate::server::{Reply, SUBSCRIPTION, Seen};

pub const SECRET: &str = "https://kv-shop.vault.azure.net/secrets/db";
const URL: &str = "https://kv-shop.vault.azure.net/";
const HOST: &str = "kv-shop.vault.azure.net";
const OTHER: &str = "22222222-2222-4222-8222-222222222222";
const PURGE: &str = "2030-01-01T00:00:00Z";

fn id(subscription: &str) -> String {
    format!("/subscriptions/{subscription}/resourceGroups/rg/providers/Microsoft.KeyVault/vaults/kv-shop")
}

fn error(status: u16, code: &str) -> Reply {
    Reply::new(status, json!({"error": {"code": code, "message": "azure-credential"}}))
}

fn page(rows: Value) -> Reply {
    Reply::new(200, json!({"value": rows}))
}

fn version(digit: char, attributes: Value) -> Value {
    json!({"id": format!("{SECRET}/{}", digit.to_string().repeat(32)), "attributes": attributes})
}

pub fn one_version() -> Reply {
    page(json!([version('a', json!({"created": 1}))]))
}

fn deleted_vault(subscription: &str) -> Value {
    let properties = json!({"vaultId": id(subscription), "location": "westeurope", "scheduledPurgeDate": PURGE});
    json!({"name": "kv-shop", "properties": properties})
}

/// An Azure with no vault in it, but for the first of `replies` whose text ends the request's path.
fn azure(resolves: bool, replies: &[(&str, Reply)]) -> Server {
    let replies: Vec<_> = replies.iter().map(|(end, reply)| (end.to_string(), reply.clone())).collect();
    Server::azure(if resolves { &[] } else { &[HOST] }, move |seen| {
        match (replies.iter().find(|(end, _)| seen.path.ends_with(end)), seen.path.rsplit('/').next().unwrap()) {
            (Some((_, reply)), _) => reply.clone(),
            (_, "subscriptions") => page(json!([{"subscriptionId": SUBSCRIPTION}, {"subscriptionId": OTHER}])),
            (_, "checkNameAvailability" | "checkMhsmNameAvailability") => {
                Reply::new(200, json!({"nameAvailable": true}))
            }
            (_, "kv-shop") => error(404, "ResourceNotFound"),
            _ => page(json!([])),
        }
    })
}

fn taken() -> (&'static str, Reply) {
    ("checkNameAvailability", Reply::new(200, json!({"nameAvailable": false})))
}

fn list_in(subscription: &str, list: &str) -> String {
    format!("{subscription}/providers/Microsoft.KeyVault/{list}")
}

#[test]
fn a_vault_is_found_by_its_id_though_no_list_has_it() {
    let held = id(SUBSCRIPTION);
    let server = azure(true, &[(&held, Reply::new(200, json!({"id": held, "systemData": {"createdAt": PURGE}})))]);
    let expected = Presence {
        unique_id: Some(held.clone()),
        created: PURGE.parse().ok(),
        is_unlisted: true,
        ..Presence::default()
    };
    assert_eq!(ask_one(&server, &held), Status::Present(expected));
    assert_eq!(server.count("management"), 3);

    let as_resource = [(&*held, Reply::new(200, json!({"id": held}))), ("/resources", page(json!([{"id": held}])))];
    assert!(!presence(&ask_one(&azure(true, &as_resource), &held)).is_unlisted);
}

#[test]
fn a_moved_vault_is_found_in_another_subscription() {
    let listed = page(json!([{"id": id(OTHER)}]));
    let server =
        azure(true, &[(&list_in(OTHER, "vaults"), listed), (&id(OTHER), Reply::new(200, json!({"id": id(OTHER)})))]);
    for text in [&id(SUBSCRIPTION), URL] {
        assert_eq!(presence(&ask_one(&server, text)).unique_id, Some(id(OTHER)));
    }
}

#[test]
fn a_deleted_vault_is_recoverable_and_its_contents_are_not_asked_about() {
    let recovery =
        Recovery { unique_id: Some(id(SUBSCRIPTION)), location: Some("westeurope".into()), ..Recovery::default() };
    let expected = [recoverable(Some(PURGE), recovery)];
    let by_place = azure(true, &[("westeurope/deletedVaults/kv-shop", Reply::new(200, deleted_vault(SUBSCRIPTION)))]);
    let vault = Question { location: Some("West Europe".into()), ..about(&id(SUBSCRIPTION)) };
    assert_eq!(ask(&by_place, &[], &[vault, about(SECRET)]), expected);
    assert_eq!(by_place.count(HOST), 0);

    let by_list =
        azure(false, &[taken(), (&list_in(SUBSCRIPTION, "deletedVaults"), page(json!([deleted_vault(SUBSCRIPTION)])))]);
    assert_eq!(ask(&by_list, &[], &[about(URL)]), expected);
}

#[test]
fn a_vault_is_gone_only_when_every_sign_agrees() {
    let held = id(SUBSCRIPTION);
    let denied = |end| (end, error(403, "AuthorizationFailed"));
    let cases = [
        (false, vec![], "gone"),
        (
            false,
            vec![("checkNameAvailability", error(409, "ReadOnlyDisabledSubscription"))],
            "409: ReadOnlyDisabledSubscription",
        ),
        (false, vec![denied("checkNameAvailability")], "403: no permission to check whether its name is free"),
        (false, vec![("checkNameAvailability", Reply::new(503, ""))], "503: the server keeps failing"),
        (false, vec![("/vaults", page(json!([{"id": held}])))], "gone"),
        (true, vec![], "not at its id, yet it answers"),
        (false, vec![taken()], "not at its id, yet its name is taken"),
        (false, vec![denied("deletedVaults")], "403: no permission to read deleted vaults"),
        (false, vec![denied("kv-shop")], "gone"),
        (false, vec![denied("kv-shop"), taken()], "403: no permission to read the vault"),
        (false, vec![("kv-shop", error(404, "SubscriptionNotFound"))], "its subscription is not visible"),
        (false, vec![("kv-shop", Reply::new(404, "<html>"))], "404: the reply is not the store's own"),
        (true, vec![taken(), ("/secrets", Reply::new(500, ""))], "not at its id, yet its name is taken"),
    ];
    for (resolves, replies, expected) in cases {
        assert_eq!(word(&ask_one(&azure(resolves, &replies), &held)), expected);
    }
}

#[test]
fn a_vault_known_only_by_its_url_is_judged_by_its_host_and_its_name() {
    let cases = [
        (true, vec![("/secrets", error(403, "Forbidden"))], "present"),
        (false, vec![], "gone"),
        (false, vec![taken()], "its name is taken, but it does not answer"),
        (
            false,
            vec![("checkNameAvailability", error(403, "AuthorizationFailed"))],
            "the proxy could not reach the host",
        ),
        (true, vec![taken(), ("/secrets", Reply::new(403, "blocked"))], "its name is taken, but it does not answer"),
    ];
    for (resolves, replies, expected) in cases {
        assert_eq!(word(&ask_one(&azure(resolves, &replies), URL)), expected);
    }
}

#[test]
fn a_vault_that_answers_is_present_though_resource_manager_refuses() {
    let server = azure(true, &[("kv-shop", error(403, "AuthorizationFailed"))]);
    assert_eq!(
        ask_one(&server, &id(SUBSCRIPTION)),
        Status::Present(Presence { is_unlisted: true, ..Presence::default() })
    );
}

#[test]
fn an_hsm_has_its_own_lists_and_audience() {
    let held = id(SUBSCRIPTION).replace("/vaults/", "/managedHSMs/");
    let row = json!({"name": "kv-shop", "properties": {"mhsmId": held, "location": "westeurope"}});
    let server = azure(true, &[("deletedManagedHSMs", page(json!([row])))]);
    assert_eq!(word(&ask_one(&server, &held)), "recoverable");
    assert_eq!(word(&ask_one(&server, "https://kv-shop.managedhsm.azure.net/keys/k")), "gone");
    let last = server.log().pop().unwrap();
    assert_eq!(last.path, "/deletedkeys");
    assert_eq!(last.header("authorization"), "Bearer https%3A%2F%2Fmanagedhsm.azure.net%2F.default");
}

#[test]
fn versions_are_read_past_empty_pages_and_ordered_by_age() {
    let server = Server::azure(&[], |seen: &Seen| {
        let next = |page| format!("https://{HOST}:443/secrets/db/versions?page={page}");
        let body = match seen.query.as_str() {
            "page=2" => json!({"value": [], "nextLink": next(3)}),
            "page=3" => json!({"nextLink": null, "value": [
                version('c', json!({"created": 20})),
                version('d', json!({"created": 10, "exp": 11})),
                version('e', json!({"created": 30, "nbf": 99_999_999_999_u64})),
            ]}),
            _ => json!({"nextLink": next(2), "value": [
                version('a', json!({"created": 40, "enabled": false})),
                version('b', json!({"created": 20, "enabled": true})),
            ]}),
        };
        Reply::new(200, body)
    });
    let status = ask_one(&server, SECRET);
    let [a, b, c, d, e] = ["a", "b", "c", "d", "e"].map(|digit| digit.repeat(32));
    use Health::*;
    assert_eq!(healths(presence(&status)), [(&*d, Expired), (&b, Usable), (&c, Usable), (&e, Pending), (&a, Disabled)]);
    assert_eq!((&presence(&status).latest, &presence(&status).tied), (&Some(a), &vec![b, c]));
}

#[test]
fn a_next_page_elsewhere_or_without_end_is_not_followed() {
    for (link, expected, requests) in [
        ("https://kv-other.vault.azure.net/secrets/db/versions?x", "the list's next page is somewhere else", 1),
        ("https://kv-shop.vault.azure.net/secrets/db?x", "the list's next page is somewhere else", 1),
        ("https://kv-shop.vault.azure.net/secrets/db/versions?x", "the list does not end", 2),
    ] {
        let server = azure(true, &[("versions", Reply::new(200, json!({"value": [], "nextLink": link})))]);
        assert_eq!((word(&ask_one(&server, SECRET)), server.count("vault.azure.net")), (expected, requests));
    }
}

#[test]
fn a_missing_object_is_looked_for_in_deleted_lists_that_are_read_once() {
    let row = |path| json!([{"id": format!("{URL}{path}"), "scheduledPurgeDate": 1_893_456_000}]);
    let replies = [
        ("deletedsecrets", page(row("secrets/DB"))),
        ("deletedcertificates", page(row("certificates/tls"))),
        ("tls/versions", error(404, "SecretNotFound")),
    ];
    let server = azure(true, &replies);
    let statuses = ask(&server, &[], &["db", "tls", "old"].map(|name| about(&format!("{URL}secrets/{name}"))));
    assert_eq!(statuses[0], recoverable(Some(PURGE), Recovery::default()));
    assert_eq!(statuses[1], recoverable(Some(PURGE), Recovery { certificate: true, ..Recovery::default() }));
    assert_eq!((word(&statuses[2]), server.count("/deleted")), ("gone", 2));
}

#[test]
fn a_refusal_or_an_odd_reply_is_never_a_deletion() {
    let firewall = json!({"error": {"code": "Forbidden", "innererror": {"code": "ForbiddenByFirewall"}}});
    let odd_id = json!([{"id": format!("{SECRET}/$(id)"), "attributes": {"created": 1}}]);
    for (end, reply, expected) in [
        ("versions", error(403, "Forbidden"), "403: no permission to list secrets"),
        ("versions", Reply::new(403, firewall), "403: the vault's firewall refuses this network"),
        ("versions", error(401, "Unauthorized"), "401: the token is not accepted here"),
        ("versions", error(404, "NotFound"), "404: NotFound"),
        ("versions", error(400, "not a word"), "400: refused"),
        ("versions", page(odd_id), "the reply holds an id of an unknown form"),
        ("deletedsecrets", error(403, "Forbidden"), "403: no permission to list deleted secrets"),
        ("deletedcertificates", error(403, "Forbidden"), "403: no permission to list deleted certificates"),
    ] {
        assert_eq!(word(&ask_one(&azure(true, &[(end, reply)]), SECRET)), expected);
    }
}

#[test]
fn a_token_goes_only_to_the_configured_cloud() {
    let server = azure(true, &[]);
    assert_eq!(
        word(&ask_one(&server, "https://kv-shop.vault.azure.cn/secrets/db")),
        "it is in another of Azure's clouds"
    );
    assert_eq!((server.log().len(), server.connections()), (1, 1));
}

#[test]
fn a_silent_hsm_is_gone_only_if_its_name_is_free() {
    let hsm = id(SUBSCRIPTION).replace("/vaults/", "/managedHSMs/");
    for (is_free, expected) in [(true, "gone"), (false, "not at its id, yet its name is taken")] {
        let server = Server::azure(&["kv-shop.managedhsm.azure.net"], move |seen| match seen.path.rsplit('/').next() {
            Some("kv-shop") => error(404, "ResourceNotFound"),
            Some("checkMhsmNameAvailability") => Reply::new(200, json!({"nameAvailable": is_free})),
            _ => page(json!([])),
        });
        assert_eq!(word(&ask_one(&server, &hsm)), expected);
        assert_eq!(server.refused_tunnels(), 3);
    }
}

/// The timing is that of azure-cli's `test_keyvault_secret_soft_delete` and of the JavaScript SDK's
/// `recording_can_recover_a_deleted_secret`: for a while, the secret is in neither list.
#[test]
fn a_secret_that_is_being_deleted_or_recovered_gets_a_second_look() {
    let deleted = page(json!([{"id": SECRET, "scheduledPurgeDate": 1_893_456_000}]));
    for (list, later, expected) in [("deletedsecrets", deleted, "recoverable"), ("versions", one_version(), "present")]
    {
        let looks = AtomicUsize::new(0);
        let server =
            Server::azure(&[], move |seen| match seen.path.ends_with(list) && looks.fetch_add(1, SeqCst) > 0 {
                true => later.clone(),
                false => page(json!([])),
            });
        assert_eq!(words(&ask(&server, &[], &[held(SECRET)])), [expected]);
    }
    let purged = azure(true, &[]);
    assert_eq!((words(&ask(&purged, &[], &[held(SECRET)])), purged.count("/versions")), (vec!["gone"], 2));
}

#[test]
fn a_role_for_secrets_alone_proves_that_terraforms_secret_is_gone() {
    let server = azure(true, &[("deletedcertificates", error(403, "Forbidden"))]);
    assert_eq!(words(&ask(&server, &[], &[held(SECRET)])), ["gone"]);
}

#[test]
fn a_deleted_vault_is_found_though_its_role_and_its_group_went_with_it() {
    let row = ("deletedVaults", page(json!([deleted_vault(SUBSCRIPTION)])));
    for (at_id, lacks_group) in
        [(error(403, "AuthorizationFailed"), false), (error(404, "ResourceGroupNotFound"), true)]
    {
        let status = ask_one(&azure(false, &[row.clone(), ("kv-shop", at_id)]), &id(SUBSCRIPTION));
        let Status::Recoverable { recovery, .. } = status else { panic!("{status:?}") };
        let commands = about(URL).target.recover(&recovery);
        assert_eq!(commands.iter().any(|words| words.starts_with(&["az".into(), "group".into()])), lacks_group);
    }
}

#[test]
fn an_id_is_given_in_the_spelling_that_the_provider_reads() {
    let odd = id(SUBSCRIPTION).replace("resourceGroups", "resourcegroups").replace("KeyVault", "keyvault");
    let server = azure(true, &[("kv-shop", Reply::new(200, json!({"id": odd})))]);
    assert_eq!(presence(&ask_one(&server, &id(SUBSCRIPTION))).unique_id, Some(id(SUBSCRIPTION)));
}

/// The row has the shape of azure-cli's `test_keyvault_pending_certificate`: disabled, and without `x5t`.
#[test]
fn a_renewal_that_waits_for_its_issuer_is_not_the_current_version() {
    let mut issued = version('a', json!({"created": 1, "enabled": true}));
    issued["x5t"] = "dGh1bWI".into();
    let rows = json!([issued, version('b', json!({"created": 2, "enabled": false}))]);
    let status = ask_one(&azure(true, &[("versions", page(rows))]), &format!("{URL}certificates/db"));
    assert_eq!(presence(&status).latest, Some("a".repeat(32)));
}

#[test]
fn a_name_without_a_cloud_is_asked_in_the_configured_one() {
    let server = azure(true, &[("versions", one_version())]);
    let question = || [Question { is_cloud_assumed: true, ..about(SECRET) }];
    for name in ["usgovernment", "usgovernmentl4", "dod"] {
        assert_eq!(words(&ask(&server, &[("ARM_ENVIRONMENT", name)], &question())), ["present"]);
        assert_eq!(server.log().pop().unwrap().host, "kv-shop.vault.usgovcloudapi.net");
    }
    assert_eq!(
        words(&ask(&server, &[("ARM_ENVIRONMENT", "moon")], &question())),
        ["this Azure cloud is not supported"]
    );
    let unknown = [Question { is_cloud_assumed: true, ..about(URL) }];
    assert_eq!(words(&ask(&azure(false, &[]), &[], &unknown)), ["not in the public cloud, and its cloud is unknown"]);
    assert_eq!(word(&ask_one(&server, "https://kv-shop.vault.sovcloud-api.fr/")), "it is in another of Azure's clouds");
}
