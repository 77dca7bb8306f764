use serde_json::json;

use crate::support::*;

const PATH: &str = "team/kv/data/app/db";

fn mounted() -> Vec<Item> {
    let attributes = json!({"id": PATH, "mount": "team/kv", "name": "app/db", "metadata": {"version": "1"}, "data_json": "$PASSWORD"});
    vec![
        item("vault_mount.kv", json!({"id": "team/kv", "path": "team/kv", "type": "kv", "accessor": "kv_1"})),
        item("vault_kv_secret_v2.db", attributes),
        app("https://vault.test/v1/team/kv/data/app/db?version=1", "vault_kv_secret_v2.db"),
    ]
}

#[test]
#[rustfmt::skip]
fn secrets_in_a_mount_with_a_slash() {
    let with = |status| scene(mounted()).cloud(PATH, status);
    let plain = item("vault_generic_secret.old", json!({"id": "team/kv/old", "path": "team/kv/old"}));
    check(&[
        ("current", with(versions("1")), ""),
        ("rotated", with(versions("1 2")), "v2.db outdated apply, data.app outdated apply"),
        ("deleted", with(versions("1:deleted")), "v2.db recoverable recover, data.app recoverable none"),
        ("a refresh would take up a deleted version", with(versions("1 2:deleted")), "v2.db recoverable recover"),
        ("destroyed", with(versions("1:destroyed")), "v2.db gone forget, data.app gone apply"),
        ("destroyed, and one follows", with(versions("1:destroyed 2")), "v2.db gone apply, data.app gone apply"),
        ("destroyed, and a deleted one follows", with(versions("1:destroyed 2:deleted")), "v2.db recoverable recover, data.app recoverable none"),
        ("sealed", with(forbidden()), "v2.db unverified none, data.app unverified none"),
        ("the mount is disabled", scene([mounted(), vec![plain]].concat()).cloud("team/kv", gone()), "mount.kv gone forget, v2.db gone forget, secret.old gone forget, data.app gone apply"),
        ("the mount was made again", with(gone()).cloud("team/kv", held_by("kv_2", "")), "mount.kv replaced repoint, v2.db gone forget, data.app gone apply"),
    ]);
    let (repairs, _) = with(versions("1:deleted")).repaired(&Default::default()).unwrap();
    assert_eq!(repairs.recover, [["vault", "kv", "undelete", "-versions=1", "-mount=team/kv", "app/db"]]);
}
