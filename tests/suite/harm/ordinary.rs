//! Work that the team means. An alarm on any of it teaches them to switch the guard off.

use serde_json::json;

use super::judged;
use crate::support::*;

#[test]
#[rustfmt::skip]
fn a_new_object_is_safe() {
    let in_new_vault = |name: &str| plan().creates(VAULT, json!({"name": name})).creates(SECRET, json!({"name": "db", "key_vault_id": "? azurerm_key_vault.main.id", "value": "$NEWER"}));
    let aws = plan().creates(AWS_SECRET, json!({"name": "prod/db", "region": "us-east-1"})).creates(GENERATOR, json!({}))
        .creates(AWS_VERSION, json!({"secret_id": "? aws_secretsmanager_secret.db.id", "secret_string": "? random_password.db.result"}));
    let google = plan().creates(GOOGLE_SECRET, json!({"secret_id": "db", "project": "shop"})).creates(GOOGLE_VERSION, json!({"secret": "? google_secret_manager_secret.db.id", "secret_data": "$NEWER"}));
    let kv = || plan().creates(KV_SECRET, json!({"mount": "kv", "name": "db", "data_json": "$NEWER"}));
    let mounted = || kv().creates(KV_MOUNT, json!({"path": "kv"}));
    judged(&[
        ("nothing changes", scene([vault(), secret("$V1")]).planned(plan()), "safe"),
        ("no store changes", scene([app("a", VAULT)]).planned(plan().deletes(APP)), "safe, data.app not judged"),
        ("an Azure secret", scene([vault()]).planned(plan().creates(SECRET, json!({"name": "db", "key_vault_id": "$ARM", "value": "$NEWER"}))).cloud("$DB", gone()), "safe"),
        ("a vault with contents", scene([]).planned(in_new_vault("kv-shop")).cloud("$KV", gone()), "safe"),
        ("the same, named by the files", scene([]).config(block(VAULT, "name = \"kv-shop\"") + &block(SECRET, "name = \"db\"\nkey_vault_id = azurerm_key_vault.main.id")).planned(in_new_vault("kv-shop")).cloud("$KV", gone()), "safe"),
        ("a vault with a random name", scene([]).planned(in_new_vault("? random_pet.name.id").creates("random_pet.name", json!({}))), "safe"),
        ("a secret with a random name", scene([]).planned(plan().creates("random_pet.name", json!({})).creates(KV_SECRET, json!({"mount": "kv", "name": "? random_pet.name.id"}))), "safe, assumes NameIsFree"),
        ("an AWS secret with a generated value", scene([]).planned(aws).cloud("prod/db", gone()), "safe"),
        ("the first version of an AWS secret", scene([aws_secret()]).planned(plan().creates(AWS_VERSION, json!({"secret_id": "$ARN", "secret_string": "$NEWER"}))).cloud("$ARN", made_lately("")), "safe"),
        ("a parameter", scene([]).planned(plan().creates(SSM_PARAMETER, json!({"name": "/app/token", "region": "us-east-1", "overwrite": true}))).cloud("/app/token", gone()), "safe"),
        ("an AWS key", scene([]).planned(plan().creates(AWS_KEY, json!({}))).began_with([]), "safe"),
        ("a Google secret with its version", scene([]).planned(google).cloud("$GSM", gone()), "safe"),
        ("a Vault secret", scene([kv_mount()]).planned(kv()).cloud("kv/data/db", gone()), "safe"),
        ("a mount with contents", scene([]).planned(mounted().refers(KV_SECRET, "mount", "vault_mount.kv.path")).cloud("kv", gone()).began_with([]), "safe"),
        ("a mount, hard-coded in its contents", scene([]).planned(mounted()).cloud("kv", gone()).search_finds(Ok(vec![])), "safe, assumes FirstOfItsKind"),
        ("a Vault setting", scene([]).planned(plan().creates(GENERIC_SECRET, json!({"path": "sys/config/cors", "data_json": "{}"}))), "safe"),
        ("after a purge", scene([vault(), secret("$V1")]).planned(plan().drops(SECRET).creates(SECRET, json!({"name": "db", "key_vault_id": "$ARM"}))).cloud("$DB", gone()), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_new_tag_is_safe() {
    let tagged = |item: Item| scene([item.clone()]).planned(plan().updates(item.address(), json!({"tags": {"team": "shop"}})));
    let rotated = refreshed().set("value", "$ROTATED");
    judged(&[
        ("a vault", tagged(vault()), "safe"),
        ("an Azure secret", tagged(secret("$V1")), "safe"),
        ("a rotated one whose value is ignored", scene([secret("$V1")]).planned(plan().finds(rotated).updates(SECRET, json!({"tags": {}}))).cloud("$DB", versions("$V1 $V2")), "safe"),
        ("a write-only one that was rotated", tagged(refreshed().set("value", "").set("value_wo_version", 1)), "safe"),
        ("an AWS secret", tagged(aws_secret()), "safe"),
        ("a parameter", tagged(ssm_parameter(4)), "safe"),
        ("a key that stays disabled", tagged(aws_key().set("is_enabled", false)), "safe"),
        ("a Google secret", tagged(google_secret()), "safe"),
        ("a Vault secret", tagged(kv_secret("1")).storing("kv/data/db", "1=$PASSWORD"), "safe"),
        ("one that is read back", tagged(generic_secret()).storing("kv/db", "=$PASSWORD"), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_new_value_over_terraforms_own_is_safe() {
    let updated = |item: Item, argument: &str| scene([item.clone()]).planned(plan().updates(item.address(), json!({argument: "$NEWER"}))).began_with([]);
    let replaced = |item: Item, argument: &str| scene([item.clone()]).planned(plan().replaces(item.address(), json!({argument: "$NEWER"}))).began_with([]);
    let own = || aws_version("$OWN1", "AWSCURRENT");
    judged(&[
        ("Azure", updated(secret("$V2"), "value").storing("$DB", "$V1=$ROTATED $V2=$PASSWORD"), "safe"),
        ("Azure, write-only", scene([secret("$V1").set("value", "").set("value_wo_version", 1)]).planned(plan().updates(SECRET, json!({"value_wo_version": 2}))).cloud("$DB", versions("$V1")), "safe, assumes OwnValue"),
        ("AWS", replaced(own(), "secret_string").cloud("$ARN", versions("$OWN1")), "safe"),
        ("AWS, binary", replaced(own().set("secret_string", "").set("secret_binary", "$PASSWORD"), "secret_binary").cloud("$ARN", versions("$OWN1")), "safe"),
        ("AWS, under a label of its own", scene([aws_version("$OWN1", "BLUE")]).planned(plan().replaces(AWS_VERSION, json!({"secret_string": "?", "version_stages": ["BLUE"]}))).cloud("$ARN", versions("$OWN1:superseded $V2")), "safe"),
        ("SSM", updated(ssm_parameter(3), "value").storing("$SSM", "2=$ROTATED 3=$PASSWORD"), "safe"),
        ("Google", replaced(google_version("2"), "secret_data").storing("$GSM", "1:destroyed= 2=$PASSWORD"), "safe, notes DestroysOldVersion"),
        ("Google, in place of a leaked one", replaced(google_version("1").set("enabled", false), "secret_data").storing("$GSM", "1:disabled="), "safe, assumes OwnValue, notes DestroysOldVersion"),
        ("Vault", updated(kv_secret("3"), "data_json").storing("kv/data/db", "2=$ROTATED 3=$PASSWORD"), "safe"),
        ("Vault, read back", updated(generic_secret(), "data_json").storing("kv/db", "=$PASSWORD"), "safe"),
        ("a tainted version that is the live one", scene([own()]).planned(plan().replaces_because(AWS_VERSION, "replace_because_tainted")).cloud("$ARN", versions("$OWN1")), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_rotation_by_a_new_instance_is_safe() {
    let [aws_first, aws_second, google_first, google_second] = [(AWS_VERSION, 1), (AWS_VERSION, 2), (GOOGLE_VERSION, 1), (GOOGLE_VERSION, 2)].map(|(it, key)| format!("{it}[\"v{key}\"]"));
    let aws = |address: &str, plan| scene([aws_secret(), aws_version("$OWN1", "AWSCURRENT").at(address)]).storing("$ARN", "$OWN1=$PASSWORD").planned(plan);
    let google = |plan| scene([google_secret(), google_version("1").at(&google_first)]).storing("$GSM", "1=$PASSWORD").began_with([]).planned(plan);
    let new_aws = |address: &str| plan().creates(address, json!({"secret_id": "$ARN", "secret_string": "$NEWER"}));
    let new_google = || plan().creates(&google_second, json!({"secret": "$GSM", "secret_data": "$NEWER"}));
    judged(&[
        ("AWS, in place of the old key", aws(&aws_first, new_aws(&aws_second).deletes(&aws_first)), "safe"),
        ("AWS, beside the old key", aws(&aws_first, new_aws(&aws_second)), "safe"),
        ("AWS, at the address that the old one moves from", aws(AWS_VERSION, new_aws(AWS_VERSION).moves(AWS_VERSION, "aws_secretsmanager_secret_version.old")), "safe"),
        ("Google, in place of the old key", google(new_google().deletes(&google_first)), "safe, notes DestroysOldVersion"),
        ("Google, beside the old key", google(new_google()), "safe"),
        ("an AWS key beside the one that moves", scene([aws_key()]).planned(plan().moves(AWS_KEY, "aws_kms_key.old").creates(AWS_KEY, json!({}))).began_with([]), "safe"),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_loses_no_value_may_go() {
    let deleted = |item: Item| scene([item.clone()]).planned(plan().deletes(item.address()));
    judged(&[
        ("a moved block", scene([secret("$V1")]).planned(plan().moves(SECRET, "module.app.azurerm_key_vault_secret.db")), "safe"),
        ("a moved block and a new value", scene([secret("$V1")]).planned(plan().moves(SECRET, "azurerm_key_vault_secret.new").updates("azurerm_key_vault_secret.new", json!({"value": "$NEWER"}))).storing("$DB", "$V1=$PASSWORD").began_with([]), "safe"),
        ("a removed block", scene([vault(), secret("$V1")]).planned(plan().forgets(SECRET).forgets(VAULT)), "safe"),
        ("an access policy", deleted(item("azurerm_key_vault_access_policy.app", json!({"id": "$ARM/objectId/$UUID", "key_vault_id": "$ARM"}))), "safe, policy.app not judged"),
        ("a rotation schedule", deleted(item("aws_secretsmanager_secret_rotation.db", json!({"id": "$ARN"}))), "safe, rotation.db not judged"),
        ("an alias", deleted(item("aws_kms_alias.data", json!({"arn": "$ALIAS", "target_key_arn": "$KMS"}))), "safe, alias.data not judged"),
        ("an AWS version that is not current", deleted(aws_version("$OWN1", "AWSPREVIOUS")), "safe, notes LeftInStore"),
        ("the current one, which the provider leaves in the store", deleted(aws_version("$OWN1", "AWSCURRENT")), "safe, notes LeftInStore"),
        ("a version that is destroyed already", deleted(google_version("1")).cloud("$GSM", versions("1:destroyed 2")), "safe"),
        ("a version that the provider abandons", deleted(google_version("1").set("deletion_policy", "ABANDON")), "safe"),
        ("a Vault setting", deleted(generic_secret().set("path", "auth/userpass/users/app")), "safe, secret.db not judged"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_harm_that_is_meant_passes_and_no_other() {
    let keyed = |key: &str| format!("module.app.{SECRET}[\"{key}\"]");
    let both = || scene(["a", "b"].map(|key| in_vault("secret", key, "$V1").at(&keyed(key)))).planned(plan().deletes(&keyed("a")).deletes(&keyed("b")));
    let unasked = scene([]).planned(plan().creates(KV_SECRET, json!({"mount": "kv", "name": "db"})));
    judged(&[
        ("by module", both().allow("module.app"), r#"safe, secret.db["a"] allowed, secret.db["b"] allowed, notes UnmarkedAllowance"#),
        ("by key", both().allow(r#"module.app.azurerm_key_vault_secret.db["a"]"#), r#"harmful, secret.db["b"] destroy NotDeclared, secret.db["a"] allowed, notes UnmarkedAllowance"#),
        ("a doubt", unasked.allow(KV_SECRET), "safe, assumes Allowed, notes UnmarkedAllowance"),
    ]);
}
