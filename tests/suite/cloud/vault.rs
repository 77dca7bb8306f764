use serde_json::{Value, json};
use tfmend::stores::vault;

use super::*;
use crate::server::Reply;

pub fn at(mount: &str, name: &str) -> Question {
    question(Target::Vault(vault::Target::new("", mount, name, false).unwrap()))
}

fn data(data: Value) -> Reply {
    Reply::new(200, json!({"data": data}))
}

fn errors(status: u16, errors: &[&str]) -> Reply {
    Reply::new(status, json!({"errors": errors}))
}

/// Version 2 at `team/kv`, version 1 at `old`, and a PKI engine.
pub fn vault() -> Server {
    Server::start(|seen| {
        let mounts = [("team/kv/", "kv", "2"), ("old/", "kv", "1"), ("pki/", "pki", "")];
        let mount = |path: &str| mounts.into_iter().find(|mount| format!("{path}/").starts_with(mount.0));
        let path = seen.path.strip_prefix("/v1/").unwrap();
        match (path.strip_prefix("sys/internal/ui/mounts/").map(mount), path) {
            (Some(Some((path, engine, version))), _) => {
                data(json!({"path": path, "type": engine, "options": {"version": version}, "accessor": "kv_1234"}))
            }
            (Some(None), _) => errors(403, &["preflight capability check returned 403"]),
            (_, "team/kv/metadata/db") => {
                data(json!({"current_version": 10, "created_time": "2020-01-01T00:00:00Z", "versions": {
                    "10": {"deletion_time": "2999-01-01T00:00:00Z"},
                    "8": {"destroyed": true, "deletion_time": ""},
                    "9": {"deletion_time": "2021-01-01T00:00:00Z"},
                }}))
            }
            (_, "sys/internal/ui/mounts") => {
                data(json!({"secret": {"team/kv/": {"accessor": "kv_1234", "type": "kv"}}}))
            }
            (_, "sys/internal/ui/resultant-acl") => data(
                json!({"glob_paths": {"old/": {"capabilities": ["list"]}, "old/readable/": {"capabilities": ["list", "read"]}}}),
            ),
            (_, "old/app") => data(json!({"keys": ["db", "folder/"]})),
            _ if path.contains("hidden") => errors(403, &["permission denied"]),
            _ if mount(path).is_some() => errors(404, &[]),
            _ => errors(404, &["no handler for route"]),
        }
    })
}

#[test]
fn version_2_gives_each_version_however_the_path_was_spelled() {
    let questions = [at("team/kv", "db"), at("", "team/kv/db"), at("", "team/kv/data/db"), at("team/kv", "")];
    let server = vault();
    let statuses = ask(&server, &[], &questions);
    for found in statuses[..3].iter().map(presence) {
        assert_eq!(healths(found), [("8", Health::Destroyed), ("9", Health::Deleted), ("10", Health::Usable)]);
        assert_eq!((found.latest.as_deref(), found.created), (Some("10"), "2020-01-01T00:00:00Z".parse().ok()));
    }
    assert_eq!((presence(&statuses[3]).unique_id.as_deref(), server.count("ui/mounts")), (Some("kv_1234"), 1));
    let others = ask(&server, &[], &[at("team/kv", "api"), at("team/kv", "hidden")]);
    assert_eq!(words(&others), ["gone", "403: no permission to read its metadata"]);
}

#[test]
fn version_1_and_other_engines_are_only_ever_listed() {
    let server = vault();
    let questions = [at("", "old/app/db"), at("old", "app/folder"), at("", "old/readable/db"), at("", "pki/cert/ca")];
    assert_eq!(words(&ask(&server, &[], &questions)), ["present", "gone", "gone"]);
    let reads = server.log().into_iter().filter(|seen| !seen.path.contains("sys/internal/ui/"));
    assert_eq!(reads.map(|seen| seen.query).collect::<Vec<_>>(), ["list=true"; 2]);
}

#[test]
fn a_gone_mount_says_where_it_was_looked_for() {
    let server = vault();
    let statuses = ask(&server, &[("VAULT_NAMESPACE", "shop/")], &[at("lost", ""), at("lost", "db")]);
    let proof = format!("nothing is mounted at lost on {}, in namespace shop; is that the right place?", server.url());
    assert_eq!(statuses, [Status::gone(proof)]);
    assert_eq!(server.log()[0].header("x-vault-namespace"), "shop");
}

#[test]
fn a_mount_that_cannot_be_seen_is_not_gone() {
    let statuses = ask(&vault(), &[], &[at("hidden", ""), at("old/inner", "")]);
    assert_eq!(words(&statuses), ["403: the mount is hidden or missing", "its mount's path lies inside another mount"]);
    for (status, error, expected) in [
        (503, "Vault is sealed", "503: Vault is sealed"),
        (403, "permission denied\n\t* invalid token", "403: the token is wrong or has expired"),
        (404, "no handler for route", "404: no such namespace, or not a Vault"),
    ] {
        let server = Server::start(move |_| errors(status, &[error]));
        assert_eq!(words(&ask(&server, &[], &[at("kv", ""), at("kv", "a"), at("kv", "b")])), [expected; 3]);
        assert_eq!(server.log().len(), 1);
    }
}

#[test]
fn a_mount_that_has_moved_is_not_gone() {
    let held = |accessor: &str| [Question { unique_ids: vec![accessor.into()], ..at("lost", "") }, at("lost", "db")];
    let statuses = ask(&vault(), &[], &held("kv_1234"));
    assert_eq!(words(&statuses), ["the mount has moved to another path"; 2]);
    assert!(matches!(&statuses[0], Status::Unknown { next_step, .. } if next_step.contains("it is at team/kv")));
    assert_eq!(words(&ask(&vault(), &[], &held("kv_9999"))), ["gone"]);
}

#[test]
fn spaces_and_accents_in_a_name_are_encoded() {
    let server = vault();
    assert_eq!(words(&ask(&server, &[], &[at("team/kv", "ma clé")])), ["gone"]);
    assert_eq!(server.log().pop().unwrap().path, "/v1/team/kv/metadata/ma%20cl%C3%A9");
}

#[test]
fn a_list_that_a_policy_could_have_filtered_proves_nothing() {
    assert_eq!(words(&ask(&vault(), &[], &[at("", "old/none/db")])), ["not in the list, but a policy can filter it"]);
}

#[test]
fn a_version_1_resource_may_spell_the_api_path_of_a_known_version_2_mount() {
    assert_eq!(words(&ask(&vault(), &[], &[at("team/kv", "data/db")])), ["present"]);
}

#[test]
fn a_standby_that_does_not_know_the_token_yet_is_asked_again() {
    let server = Server::start(|_| errors(412, &["required index state not present"]));
    ask(&server, &[], &[at("kv", "")]);
    assert_eq!(server.log().len(), 4);
}
