use serde_json::{Value, json};
use tfmend::stores::Inventory;

use crate::support::*;

fn references(items: &[Item]) -> String {
    let inventory = Inventory::of(&parsed(&state_text(1, items)));
    inventory.mentions.iter().map(|mention| mention.reference.to_string()).collect::<Vec<_>>().join(" ")
}

fn assert_each(rows: impl IntoIterator<Item = (Item, &'static str)>) {
    let found =
        rows.into_iter().map(|(item, expected)| (references(std::slice::from_ref(&item)), spell(expected), item));
    let wrong: Vec<_> = found.filter(|(found, expected, _)| found != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn holding(text: &str) -> Item {
    item("helm_release.app", json!({"region": "us-east-1", "values": [{"deep": text}]}))
}

#[test]
#[rustfmt::skip]
fn every_spelling_is_found_in_any_string() {
    assert_each([
        ("$DB/$V1", "$DB/$V1"),
        ("$DB/", "$DB"),
        ("HTTPS://KV-Shop.Vault.Azure.NET:443/Secrets/DB/$V1/", "$DB/$V1"),
        ("$KV/", "$KV"),
        ("$KV/keys/k/$V1 and $KV/certificates/c.", "$KV/keys/k/$V1 $KV/certificates/c"),
        ("$KV/certificates/issuers/digicert", "$KV"),
        ("$KV/certificates/contacts", "$KV"),
        ("$KV/storage/logs", "$KV"),
        ("https://kv-cn.vault.azure.cn/secrets/db", "https://kv-cn.vault.azure.cn/secrets/db"),
        ("https://kv-us.vault.usgovcloudapi.net/keys/k", "https://kv-us.vault.usgovcloudapi.net/keys/k"),
        ("https://kv-de.vault.microsoftazure.de/", "https://kv-de.vault.microsoftazure.de"),
        ("https://hsm.managedhsm.azure.net/keys/k/$V1", "https://hsm.managedhsm.azure.net/keys/k/$V1"),
        ("$ARM", "$KV"),
        ("$ARM/objectId/$UUID", "$KV"),
        ("$ARM/secrets/db/versions/$V1", "$DB/$V1"),
        ("$SUB/resourcegroups/RG/providers/microsoft.keyvault/managedHSMs/hsm", "https://hsm.managedhsm.azure.net"),
        ("@Microsoft.KeyVault(SecretUri=$DB/$V1)", "$DB/$V1"),
        ("@Microsoft.KeyVault(SecretUri=$DB/)", "$DB"),
        ("@Microsoft.KeyVault(VaultName=kv-shop;SecretName=db)", "$DB"),
        ("@microsoft.keyvault( secretversion = $V1; SecretName=db; VaultName=KV-SHOP; )", "$DB/$V1"),
        (r#"{"uri":"https:\/\/kv-shop.vault.azure.net\/secrets\/db\/$V1"}"#, "$DB/$V1"),
        ("$ARN", "$ARN"),
        ("$PARTIAL", "$PARTIAL"),
        ("$ARN|$V1", "$ARN|$V1"),
        ("$ARN|AWSCURRENT", "$ARN|AWSCURRENT"),
        ("$ARN|terraform-20260101000000000000000002", "$ARN|terraform-20260101000000000000000002"),
        ("$ARN:password::", "$ARN"),
        ("$ARN:::$V1", "$ARN|$V1"),
        ("$ARN:password:AWSPREVIOUS:", "$ARN|AWSPREVIOUS"),
        ("{{resolve:secretsmanager:$ARN:SecretString:password::$V1}}", "$ARN|$V1"),
        ("{{resolve:secretsmanager:prod/db:SecretString}}", "arn:aws:secretsmanager:us-east-1::secret:prod/db"),
        ("{{resolve:ssm-secure:/app/token:3}}", "arn:aws:ssm:us-east-1::parameter/app/token:3"),
        ("$SSM:3", "$SSM:3"),
        (r#"{"Resource":["$KMS","$ALIAS"]}"#, "$KMS $ALIAS"),
        ("arn:aws-cn:kms:cn-north-1:123456789012:key/mrk-$V1", "arn:aws-cn:kms:cn-north-1:123456789012:key/mrk-$V1"),
        ("$GSM/versions/3", "$GSM/versions/3"),
        ("$GSM/versions/latest", "$GSM"),
        ("//secretmanager.googleapis.com/$GSM", "$GSM"),
        ("projects/4711/locations/eu/secrets/db/versions/stable", "projects/4711/locations/eu/secrets/db/versions/stable"),
        ("https://cloudkms.googleapis.com/v1/$GKEY/cryptoKeyVersions/2", "$GKEY/cryptoKeyVersions/2"),
    ].map(|(text, expected)| (holding(text), expected)));
}

#[test]
#[rustfmt::skip]
fn a_name_is_read_with_the_place_that_its_neighbours_give() {
    let replicated = aws_secret().set("replica", json!([{"region": "eu-west-1", "kms_key_id": "alias/data"}]));
    let encryption = json!({"region": "us-east-1", "rule": [{"apply": [{"kms_master_key_id": "alias/data"}]}]});
    let encryption = item("aws_s3_bucket_server_side_encryption_configuration.a", encryption);
    let aliased = json!({"project": "shop", "template": [{
        "metadata": [{"annotations": {"run.googleapis.com/secrets": "shared:projects/4711/secrets/db"}}],
        "spec": [{"containers": [{"env": [{"value_from": [{"secret_key_ref": [{"name": "shared", "key": "latest"}]}]}]}]}],
    }]});
    for (item, expected, unwanted) in [
        (replicated, "arn:aws:kms:eu-west-1:123456789012:alias/data", "$ALIAS"),
        (encryption.with("identity", json!({"account_id": "123456789012"})), "$ALIAS", "::alias"),
        (item("google_cloud_run_service.a", aliased), "projects/4711/secrets/db", "secrets/shared"),
    ] {
        let found = references(&[item]);
        assert!(found.contains(&spell(expected)) && !found.contains(&spell(unwanted)), "{found}");
    }
}

#[test]
fn near_misses_are_not_references() {
    let texts = [
        "https://kv-shop.vault.azure.net.evil.example/secrets/db",
        "https://kv-shop.vault.azure.net@evil.example/secrets/db",
        "https://kv-shop.vault.azure.net:8443/secrets/db",
        "https://a.kv-shop.vault.azure.net/secrets/db",
        "https://${name}.vault.azure.net/secrets/db",
        "https://*.vault.azure.net",
        "https://vault.azure.net/.default",
        "privatelink.vaultcore.azure.net",
        "$KV/secrets/***/$V1",
        "$SUB/resourceGroups/rg/providers/Microsoft.RecoveryServices/vaults/backup",
        "Microsoft.KeyVault/vaults/secrets/read",
        "@Microsoft.KeyVault(VaultName=kv-shop)",
        "$PARTIAL-??????",
        "$PARTIAL-*",
        "arn:aws:secretsmanager:*:123456789012:secret:prod/db",
        "arn:aws:secretsmanager:s3-evil:123456789012:secret:prod/db",
        "arn:aws:kms:us-east-1:123456789012:alias/aws/s3",
        "arn:aws:kms:us-east-1:123456789012:key/*",
        "arn:aws:ssm:us-east-1:123456789012:document/run",
        "$UUID",
        "projects/shop/topics/secrets",
        "projects/shop/secrets/db-*",
        "https://gitlab.example/api/v4/projects/7/secrets/db",
        "secret/data/nobody-manages-this",
    ];
    assert_each(texts.map(|text| (holding(text), "")));
}

#[test]
#[rustfmt::skip]
fn split_references_and_bare_names_are_joined() {
    let aws = |mut attributes: Value| {
        attributes["arn"] = "arn:aws:ecs:us-east-1:123456789012:thing/app".into();
        attributes
    };
    let run = |block: Value| json!({"project": "shop", "template": [block]});
    assert_each([
        ("azurerm_storage_account_customer_managed_key.a", json!({"key_vault_id": "$ARM", "key_name": "k", "key_version": "$V1"}), "$KV $KV/keys/k/$V1"),
        ("aws_ecs_task_definition.a", aws(json!({"container_definitions": r#"[{"secrets":[{"valueFrom":"/app/token"},{"valueFrom":"$ARN:user::$V1"}]}]"#})), "$SSM $ARN|$V1"),
        ("aws_codebuild_project.a", aws(json!({"encryption_key": "arn:aws:kms:us-east-1:123456789012:alias/aws/s3", "environment_variable": [{"type": "SECRETS_MANAGER", "value": "prod/db:user"}, {"type": "PLAINTEXT", "value": "prod/api"}]})), "$PARTIAL"),
        ("aws_sqs_queue.a", aws(json!({"kms_master_key_id": "alias/data"})), "$ALIAS"),
        ("aws_ebs_volume.a", aws(json!({"kms_key_id": "$UUID", "name": "$UUID"})), "$KMS"),
        ("google_cloud_run_v2_service.a", run(json!({"secret_key_ref": [{"secret": "db", "version": "2"}]})), "$GSM/versions/2"),
        ("google_cloud_run_v2_job.a", run(json!({"secret": [{"secret": "db", "items": [{"version": "2"}]}]})), "$GSM/versions/2"),
        ("google_cloud_run_service.a", run(json!({"secret_key_ref": [{"name": "db", "key": "latest"}]})), "$GSM"),
        ("google_cloudfunctions2_function.a", run(json!({"secret_environment_variables": [{"project_id": "hub", "secret": "db", "version": "2"}]})), "projects/hub/secrets/db/versions/2"),
    ].map(|(address, attributes, expected)| (item(address, attributes), expected)));
}

#[test]
fn what_only_a_secret_value_names_is_part_of_that_secret() {
    assert_eq!(references(&[secret("$V1").set("value", "$KV/secrets/private/$V2")]), spell("$DB/$V1"));
}
