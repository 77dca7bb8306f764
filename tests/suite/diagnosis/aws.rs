use serde_json::json;

use crate::support::*;

fn managed(stage: &str) -> Scene {
    scene([aws_secret(), aws_version("$V1", stage)])
}

fn ignored(scene: Scene) -> Scene {
    scene.config(ignoring(AWS_VERSION, "secret_string"))
}

#[test]
#[rustfmt::skip]
fn a_version_is_repointed_only_where_the_old_value_cannot_win() {
    let rotated = |scene: Scene| scene.cloud("$ARN", held_by("$ARN", "$V1:superseded $V2"));
    let pair = |stage| scene([aws_version("$V1", stage), aws_version("$V2", "AWSCURRENT").at("aws_secretsmanager_secret_version.next")]);
    check(&[
        ("value ignored", ignored(rotated(managed("AWSCURRENT"))), "version.db outdated repoint"),
        ("write-only", rotated(managed("AWSCURRENT")).config(enforcing(AWS_VERSION, "secret_string_wo")), "version.db outdated repoint"),
        ("value enforced", rotated(managed("AWSCURRENT")).config(enforcing(AWS_VERSION, "secret_string")), "version.db outdated edit-config"),
        ("no configuration", rotated(managed("AWSCURRENT")), "version.db outdated edit-config"),
        ("tainted", ignored(rotated(scene([aws_version("$V1", "AWSCURRENT").with("status", "tainted")]))), "version.db outdated none"),
        ("in the middle of a rotation", managed("AWSCURRENT").cloud("$ARN", held_by("$ARN", "$V1 $V2:pending")), ""),
        ("a label of its own", ignored(rotated(managed("blue"))), ""),
        ("kept beside the current one", ignored(rotated(pair("AWSPREVIOUS"))), ""),
        ("kept beside the current one, unrefreshed", ignored(rotated(pair("AWSCURRENT"))), ""),
        ("no longer kept", ignored(managed("AWSCURRENT")).cloud("$ARN", held_by("$ARN", "$V2")), "version.db gone repoint"),
    ]);
    ignored(rotated(managed("AWSPREVIOUS"))).assert_becomes(&[aws_secret(), aws_version("$V2", "AWSCURRENT")]);
}

#[test]
#[rustfmt::skip]
fn a_secret_takes_its_versions_with_it() {
    let all = |status| ignored(managed("AWSCURRENT")).cloud("$ARN", status);
    let policy = || item("aws_secretsmanager_secret_policy.db", json!({"id": "$ARN", "secret_arn": "$ARN"}));
    let remade = |text| scene([aws_secret(), app(text, AWS_SECRET)]).cloud("$ARN", held_by("$REMADE", "$V2"));
    check(&[
        ("scheduled for deletion", all(deleted()), "secret.db recoverable recover, version.db recoverable recover"),
        ("purged", all(gone()), "secret.db gone forget, version.db gone forget"),
        ("denied", all(forbidden()), "secret.db unverified none, version.db unverified none"),
        ("made again", all(held_by("$REMADE", "$V2")), "secret.db replaced repoint, version.db replaced repoint"),
        ("made again, empty", all(held_by("$REMADE", "")), "secret.db replaced repoint, version.db gone forget"),
        ("a full ARN breaks", remade("$ARN:password::"), "secret.db replaced repoint, data.app replaced apply"),
        ("a partial ARN follows the name", remade("$PARTIAL"), "secret.db replaced repoint"),
        ("the earlier secret's ARN", scene([aws_secret(), app("$REMADE", AWS_SECRET)]), "data.app replaced apply"),
        ("a new ARN is stated, with no producer here", scene([app("$ARN", AWS_SECRET)]).current("$REMADE"), "data.app replaced edit-config"),
        ("another secret whose name is longer", scene([aws_secret(), app("$PARTIAL-backup", AWS_SECRET)]), ""),
    ]);
    let items = |version| [aws_secret(), aws_version(version, "AWSCURRENT"), policy()];
    let remade = ignored(scene(items("$V1"))).cloud("$ARN", held_by("$REMADE", "$V2"));
    remade.assert_becomes(&items("$V2").map(|item| item.replacing("$ARN", "$REMADE")));
}

#[test]
#[rustfmt::skip]
fn parameters_keys_and_aliases() {
    const PARAMETER: &str = "aws_ssm_parameter.token";
    let parameter = |status| scene([item(PARAMETER, json!({"arn": "$SSM", "version": 1, "type": "SecureString", "value": "$PASSWORD"}))]).cloud("$SSM", status);
    let key = || item("aws_kms_key.data", json!({"id": "$UUID", "arn": "$KMS", "is_enabled": true}));
    let alias = || item("aws_kms_alias.data", json!({"arn": "$ALIAS", "target_key_arn": "$KMS"}));
    let off = || key().set("is_enabled", false);
    let by_alias = |status| scene([app("$ALIAS", "aws_kms_key.data"), key()]).cloud("$ALIAS", held_by("$KMS", "")).cloud("$KMS", status);
    check(&[
        ("a refresh takes up a parameter", parameter(versions("2")).config(ignoring(PARAMETER, "value")), "parameter.token outdated apply"),
        ("an apply would overwrite it", parameter(versions("2")).config(enforcing(PARAMETER, "value")), "parameter.token outdated edit-config"),
        ("a deleted parameter", parameter(gone()), "parameter.token gone forget"),
        ("a key pending deletion, used through its alias", by_alias(deleted()), "key.data recoverable recover, data.app recoverable none"),
        ("a usable key behind an alias", by_alias(versions("")), ""),
        ("a deleted key", scene([key(), app("$KMS", "aws_kms_key.data")]).cloud("$KMS", gone()), "key.data gone forget, data.app gone apply"),
        ("Terraform disabled it, and nothing uses it", scene([off(), alias()]).cloud("$KMS", disabled()), ""),
        ("Terraform disabled it, and it is used", scene([off(), app("$KMS", "aws_kms_key.data")]), "key.data recoverable recover, data.app recoverable none"),
    ]);
}

#[test]
fn a_secret_that_a_service_manages_is_no_reference() {
    let found = |name| tfmend::stores::find_references(&spell("$ARN").replace("prod/db", name)).len();
    assert_eq!([found("rds!db-1"), found("rds-db-1")], [0, 1]);
}

#[test]
fn a_replica_key_is_managed_and_loses_nothing_that_its_primary_can_decrypt() {
    for address in ["aws_kms_replica_key.data", "aws_kms_replica_external_key.data"] {
        scene([aws_key().at(address)]).cloud("$KMS", gone()).diagnosed(|_, diagnosis| {
            let finding = &diagnosis.findings[0];
            assert!(
                finding.role == tfmend::stores::Role::Producer && !finding.if_left_alone.contains("is lost"),
                "{finding:?}"
            );
        });
    }
}
