//! Types that are no object of a store: judged by a short table, or by what the plan shows, or named as not judged.

use serde_json::{Value, json};
use tfmend::evidence::Silence;
use tfmend::render::apply;

use super::{OWN, judged, outlook_of};
use crate::support::*;

const CLUSTER: &str = "aws_rds_cluster.orders";

fn deleting(address: &str, attributes: Value) -> Scene {
    scene([item(address, attributes)]).planned(plan().deletes(address))
}

#[test]
#[rustfmt::skip]
fn a_sensitive_value_that_the_apply_changes_back_is_overwritten() {
    const SECRET: &str = "nomad_secret.db";
    const FUNCTION: &str = "aws_lambda_function.api";
    let data = |password: &str| json!({"password": password, "host": "db1"});
    let secret = |password| item(SECRET, json!({"id": "shop/db", "data": data(password)}));
    let back = || plan().marks("data").updates(SECRET, json!({"data": data("$PASSWORD")}));
    let unknown = || plan().marks("data").updates(SECRET, json!({"data": "? local.data"}));
    let removed = || plan().marks("data").updates(SECRET, json!({"data": {"host": "db1"}}));
    let variables = |name: &str, value: &str| json!([{"variables": {name: value}}]);
    let function = |name, held, found| {
        let function = |value| item(FUNCTION, json!({"id": "api", "environment": variables(name, value)}));
        scene([function(held)]).planned(plan().finds(function(found)).updates(FUNCTION, json!({"environment": variables(name, held)})))
    };
    judged(&[
        ("the refresh found it changed", scene([secret("$PASSWORD")]).planned(back().finds(secret("$ROTATED"))), "harmful, secret.db overwrite GoesBack(data.password)"),
        ("a refresh was saved", scene([secret("$ROTATED")]).planned(back()).backup([secret("$PASSWORD")]), "unknown, secret.db MayGoBack"),
        ("a value that it never had", scene([secret("$NEWER")]).planned(back()).began_with([secret("$NEWER")]), "safe"),
        ("the same, without the state's past", scene([secret("$NEWER")]).planned(back()), "safe, assumes NewValue"),
        ("it is emptied", scene([secret("$NEWER")]).planned(plan().marks("data").updates(SECRET, json!({"data": data("")}))), "harmful, secret.db overwrite Emptied(data.password)"),
        ("it had another address then", scene([secret("$ROTATED")]).planned(back()).backup([secret("$PASSWORD").at("nomad_secret.old")]), "unknown, secret.db MayGoBack"),
        ("it is not known yet, over a rotation", scene([secret("$PASSWORD")]).planned(unknown().finds(secret("$ROTATED"))), "unknown, secret.db UnknownOverDrift"),
        ("it is not known yet", scene([secret("$PASSWORD")]).planned(unknown()), "safe, assumes OwnValue"),
        ("a rotated key is removed", scene([secret("$PASSWORD")]).planned(removed().finds(secret("$ROTATED"))), "harmful, secret.db overwrite DropsFields(data.password)"),
        ("a key is removed", scene([secret("$PASSWORD")]).planned(removed()), "safe, secret.db not judged"),
        ("a file goes back", scene([secret("[db]\nsecond")]).planned(plan().marks("data").updates(SECRET, json!({"data": data("[db]\nfirst")}))).backup([secret("[db]\nfirst")]), "safe, assumes SettingsRollBack"),
        ("it is write-only", scene([secret("")]).planned(plan().updates(SECRET, json!({"data_wo_revision": 2}))), "safe, assumes OwnValue"),
        ("a variable that ends in KEY", function("STRIPE_KEY", "$PASSWORD", "$ROTATED"), "harmful, function.api overwrite GoesBack(environment.0.variables.STRIPE_KEY)"),
        ("only its name shows a secret", function("DB_PASSWORD", "$PASSWORD", "$ROTATED"), "harmful, function.api overwrite GoesBack(environment.0.variables.DB_PASSWORD)"),
        ("ordinary drift", function("LOG_LEVEL", "info", "debug"), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn keys_credentials_and_containers_need_an_allowance() {
    const ACCESS_KEY: &str = "aws_iam_access_key.ci";
    let access_key = |plan| scene([item(ACCESS_KEY, json!({"id": "AKIA1", "secret": "$PASSWORD"}))]).planned(plan);
    judged(&[
        ("a transit key", deleting("vault_transit_secret_backend_key.data", json!({"id": "transit/keys/data"})), "harmful, key.data destroy NotDeclared"),
        ("a root CA", deleting("vault_pki_secret_backend_root_cert.root", json!({"id": "pki/root"})), "harmful, cert.root destroy NotDeclared"),
        ("an auth mount", deleting("vault_auth_backend.people", json!({"id": "userpass"})), "harmful, backend.people destroy NotDeclared"),
        ("an access key", access_key(plan().deletes(ACCESS_KEY)), "harmful, key.ci destroy NotDeclared"),
        ("an access key, rotated on purpose", access_key(plan().replaces_because(ACCESS_KEY, "replace_by_request")), "safe"),
        ("a generator that nothing holds any more", deleting(GENERATOR, json!({"id": "none", "result": "$PASSWORD"})), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_group_is_judged_by_the_vaults_in_it() {
    let group = || deleting("azurerm_resource_group.app", json!({"id": "$SUB/resourceGroups/rg-app"}));
    let unprotected = "provider \"azurerm\" {\nfeatures {\nresource_group { prevent_deletion_if_contains_resources = false }\n}\n}\n";
    let refused = Silence::NoAnswer { why: "403".into(), next_step: "ask for Reader".into() };
    judged(&[
        ("another team's vault", group().config(unprotected.to_owned() + &block("azurerm_resource_group.app", "")).search_finds(Ok(vec!["$ARM"])), "harmful, group.app destroy HoldsVaults"),
        ("the provider refuses by default", group().search_finds(Ok(vec!["$ARM"])), "fails, group.app GroupNotEmpty"),
        ("none", group().search_finds(Ok(Vec::new())), "safe, group.app not judged"),
        ("no answer", group().search_finds(Err(refused)), "unknown, group.app UnknownContents"),
        ("not asked", group(), "unknown, group.app UnknownContents"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_key_is_not_made_unusable() {
    const TRANSIT: &str = "vault_transit_secret_backend_key.data";
    let transit = |from: u32, to: u32| scene([item(TRANSIT, json!({"id": "t", "min_decryption_version": from}))]).planned(plan().updates(TRANSIT, json!({"min_decryption_version": to})));
    let policy = |effect: &str| json!({"Statement": [{"Effect": effect, "Principal": "*", "Action": "kms:*", "Resource": "*"}]}).to_string();
    let with_policy = |effect| scene([aws_key()]).planned(plan().updates(AWS_KEY, json!({"policy": policy(effect)})));
    judged(&[
        ("old data cannot be decrypted", transit(1, 3), "harmful, key.data lock-out LockOut"),
        ("it can again", transit(3, 1), "harmful, key.data re-enable Switch"),
        ("a key is disabled", scene([aws_key()]).planned(plan().updates(AWS_KEY, json!({"is_enabled": false}))), "harmful, key.data lock-out LockOut"),
        ("a policy denies everyone", with_policy("Deny"), "harmful, key.data lock-out LockOut"),
        ("a policy is not known yet", scene([aws_key()]).planned(plan().updates(AWS_KEY, json!({"policy": UNKNOWN}))), "safe, assumes KeyStaysUsable"),
        ("a policy allows", with_policy("Allow"), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_replacement_that_a_reference_forces_destroys() {
    let cluster = |plan| scene([item(CLUSTER, json!({"id": "orders", "kms_key_id": "$KMS", "engine": "mysql"}))]).planned(plan);
    let other_key = "arn:aws:kms:us-east-1:123456789012:key/11111111-7d2f-4a39-9c55-3e1f8a2b4d60";
    judged(&[
        ("another key", cluster(plan().replaces(CLUSTER, json!({"kms_key_id": other_key}))), "harmful, cluster.orders destroy ForcedByReference"),
        ("another reason", cluster(plan().replaces(CLUSTER, json!({"engine": "postgres"}))), "safe, cluster.orders not judged"),
    ]);
}

#[test]
fn what_was_not_judged_is_named_in_place_of_a_bare_no_harm() {
    let outlook = outlook_of(&deleting(CLUSTER, json!({"id": "orders"})));
    assert_eq!(
        apply::headline(&outlook).to_string(),
        "0 to add, 0 to change, 1 to destroy. No secret or key is harmed. Not judged: 1 to destroy (aws_rds_cluster.orders)."
    );
    let json = apply::as_json(outlook.status(), &[(OWN, &outlook)], &[]);
    assert_eq!(
        json["not_judged"],
        json!([{"source": "own", "workspace": null, "address": CLUSTER, "action": "delete"}])
    );
}

#[test]
#[rustfmt::skip]
fn what_only_an_unsaved_state_has_is_left_behind() {
    let again = || scene([vault()]).planned(plan().creates(AWS_KEY, json!({}))).began_with([vault()]);
    judged(&[
        ("a new key", again().unsaved(8, [vault(), aws_key()]), "harmful, key.data unmanage Unsaved"),
        ("a new value", scene([generator()]).planned(plan()).unsaved(8, [generator().set("result", "$NEWER")]), "unknown, password.db UnsavedValues"),
        ("it was pushed, and left lying", scene([aws_key()]).planned(plan()).unsaved(7, [aws_key()]), "safe"),
        ("it is old, and its key was deleted since", scene([vault()]).planned(plan()).unsaved(3, [vault(), aws_key()]), "safe"),
    ]);
}
