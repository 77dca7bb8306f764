use serde_json::json;
use tfmend::evidence::{Silence, Status};

use super::judged;
use crate::support::*;

#[test]
#[rustfmt::skip]
fn live_contents_are_not_left_outside_the_state() {
    let new_vault = || plan().drops(VAULT).creates(VAULT, json!({"name": "kv-shop"}));
    let with_secret = new_vault().drops(SECRET).creates(SECRET, json!({"name": "db", "key_vault_id": "? azurerm_key_vault.main.id"}));
    let moved = Status::Unknown { why: "moved".into(), next_step: "move it back".into(), moved_to: Some("team/kv".into()) };
    let new_mount = || scene([kv_mount()]).planned(plan().drops(KV_MOUNT).creates(KV_MOUNT, json!({"path": "kv"})));
    let new_key = || scene([aws_key()]).planned(plan().drops(AWS_KEY).creates(AWS_KEY, json!({})));
    let lost_key = scene([]).previous(state_text(6, &[aws_key()])).planned(plan().creates(AWS_KEY, json!({})));
    judged(&[
        ("a recovered vault's", scene([vault(), secret("$V1")]).planned(with_secret).cloud("$KV", deleted()), "harmful, vault.main unmanage RecoveredVault"),
        ("a recovered vault without contents", scene([vault()]).planned(new_vault()).cloud("$KV", deleted()), "safe"),
        ("a moved mount's", new_mount().cloud("kv", moved), "harmful, mount.kv unmanage MovedMount"),
        ("a mount that may have moved", new_mount().cloud("kv", forbidden()), "unknown, mount.kv Unanswered"),
        ("a mount that is gone", new_mount().cloud("kv", gone()), "safe, assumes NotMoved"),
        ("a key that waits for deletion", new_key().cloud("$KMS", deleted()), "harmful, key.data unmanage Abandoned"),
        ("a key that left the state", lost_key.cloud("$KMS", versions("")), "harmful, key.data unmanage Abandoned"),
        ("a key that is gone", new_key().cloud("$KMS", gone()), "safe"),
        ("a key that could not be checked", new_key().cloud("$KMS", forbidden()), "unknown, key.data Unanswered"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_key_that_a_saved_refresh_dropped_is_still_seen() {
    const LEFT: &str = "harmful, key.data unmanage Abandoned";
    let created = |items: &[Item]| scene(items).planned(plan().creates(AWS_KEY, json!({})));
    let other = || item(r#"aws_kms_key.data["b"]"#, json!({"arn": "arn:aws:kms:us-east-1:123456789012:key/11111111-7d2f-4a39-9c55-3e1f8a2b4d60"}));
    let sibling = |plan: Sketch| scene([other(), app("$KMS", AWS_KEY)]).planned(plan.creates(r#"aws_kms_key.data["a"]"#, json!({}))).cloud("$KMS", deleted());
    judged(&[
        ("the backup has it", created(&[]).backup([aws_key()]).cloud("$KMS", deleted()), LEFT),
        ("and it is deleted for good", created(&[]).backup([aws_key()]).cloud("$KMS", gone()), "safe"),
        ("what was computed from it still has it", created(&[app("$KMS", AWS_KEY)]).cloud("$KMS", deleted()), LEFT),
        ("the resource has another instance", sibling(plan().updates(APP, json!({"input": UNKNOWN}))), r#"harmful, key.data["a"] unmanage Abandoned"#),
        ("and what has the key stays as it is", sibling(plan()), "safe, assumes FirstOfItsKind"),
        ("something else has another key", created(&[app("$KMS", VAULT)]).cloud("$KMS", deleted()), "safe, assumes FirstOfItsKind"),
    ]);
}

#[test]
#[rustfmt::skip]
fn without_a_past_the_store_is_searched_for_the_earlier_object() {
    let refused = || Err(Silence::NoAnswer { why: "403".into(), next_step: "allow it".into() });
    let described = || plan().creates(AWS_KEY, json!({"description": "orders", "region": "us-east-1"}));
    let key = || scene([]).planned(described());
    let mount = || scene([]).planned(plan().creates(KV_MOUNT, json!({"path": "kv"})).creates(KV_SECRET, json!({"mount": "kv", "name": "db"}))).cloud("kv", gone());
    let managed = || aws_key().at("aws_kms_key.other");
    judged(&[
        ("a key with its description", key().search_finds(Ok(vec!["$KMS"])), "unknown, key.data Lookalike"),
        ("this state manages that key", scene([managed()]).planned(described()).search_finds(Ok(vec!["$KMS"])), "safe, assumes FirstOfItsKind"),
        ("another state does", key().beside([managed()]).search_finds(Ok(vec!["$KMS"])), "safe, assumes FirstOfItsKind"),
        ("no such key", key().search_finds(Ok(vec![])), "safe, assumes FirstOfItsKind"),
        ("no answer", key().search_finds(refused()), "unknown, key.data LookalikesUnknown"),
        ("the whole past lacks it", key().began_with([]).search_finds(refused()), "safe"),
        ("a mount that could not be searched for", mount().search_finds(refused()), "unknown, mount.kv LookalikesUnknown"),
        ("the same, for a secret by its path", scene([]).planned(plan().creates(KV_MOUNT, json!({"path": "kv"})).creates(GENERIC_SECRET, json!({"path": "kv/db", "data_json": "{}"}))).cloud("kv", gone()).search_finds(refused()), "unknown, secret.db Unanswered, mount.kv LookalikesUnknown"),
    ]);
}
