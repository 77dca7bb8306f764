use serde_json::json;

use super::judged;
use crate::support::*;

#[test]
#[rustfmt::skip]
fn an_update_back_to_a_value_that_was_rotated_overwrites() {
    let rotated = || refreshed().set("value", "$ROTATED");
    let back = |held: Item, found: Item, argument: &str| scene([held.clone()]).planned(plan().finds(found.set(argument, "$ROTATED")).updates(held.address(), json!({argument: "$PASSWORD"})));
    let saved_parameter = || scene([ssm_parameter(2).set("value", "$ROTATED")]).planned(plan().updates(SSM_PARAMETER, json!({"value": "$PASSWORD"})));
    judged(&[
        ("Azure", back(secret("$V1"), refreshed(), "value"), "harmful, secret.db overwrite GoesBack"),
        ("Azure, after a saved refresh", scene([rotated()]).planned(plan().updates(SECRET, json!({"value": "$PASSWORD"}))).storing("$DB", "$V1=$PASSWORD $V2=$ROTATED"), "harmful, secret.db overwrite GoesBack"),
        ("Azure, with the live value configured", scene([secret("$V1")]).planned(plan().finds(rotated())), "safe"),
        ("SSM", back(ssm_parameter(1), ssm_parameter(2), "value"), "harmful, parameter.token overwrite GoesBack"),
        ("SSM, as a snapshot shows", saved_parameter().previous(state_text(6, &[ssm_parameter(1)])), "harmful, parameter.token overwrite GoesBack"),
        ("Vault, read back", back(generic_secret(), generic_secret(), "data_json"), "harmful, secret.db overwrite GoesBack"),
    ]);
}

#[test]
fn a_create_overwrites_where_the_provider_skips_its_import_check() {
    let features = "skip_import_check_on_create_and_allow_overwriting_existing_resources = true";
    let created = plan().creates(SECRET, json!({"name": "db", "key_vault_id": "$ARM", "value": "$PASSWORD"}));
    let over_live = || scene([vault()]).planned(created.clone()).cloud("$DB", versions("$V1"));
    let provider = format!("provider \"azurerm\" {{\nfeatures {{\n{features}\n}}\n}}\n");
    judged(&[
        ("by default", over_live(), "fails, secret.db NameTaken"),
        (
            "with the feature",
            over_live().config(provider + &block(VAULT, "") + &block(SECRET, "")),
            "harmful, secret.db overwrite CreateOverLive",
        ),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_old_value_that_is_sent_again_overwrites() {
    let tagged = || plan().updates(KV_SECRET, json!({"custom_metadata": [{"data": {"team": "shop"}}]}));
    let behind = |plan: Sketch| scene([aws_version("$OWN1", "AWSCURRENT")]).planned(plan.finds(aws_version("$OWN1", "AWSPREVIOUS"))).cloud("$ARN", versions("$OWN1:superseded $V2"));
    let google = |plan| scene([google_version("1")]).planned(plan).cloud("$GSM", versions("1 2"));
    judged(&[
        ("a tag on a rotated Vault secret", scene([kv_secret("1")]).planned(tagged().finds(kv_secret("2"))), "harmful, v2.db overwrite ValueSentAgain"),
        ("the same, with the value ignored", scene([kv_secret("2")]).config(ignoring(KV_SECRET, "data_json")).planned(tagged()).storing("kv/data/db", "1=$PASSWORD 2=$ROTATED"), "harmful, v2.db overwrite ValueSentAgain"),
        ("a tainted AWS version that was rotated", behind(plan().replaces_because(AWS_VERSION, "replace_because_tainted")), "harmful, version.db overwrite ValueSentAgain"),
        ("a generated value over a rotated AWS version", behind(plan().replaces(AWS_VERSION, json!({"secret_string": "?"}))), "unknown, version.db OutsideWrite"),
        ("the configuration was given a new value", scene([aws_version("$OWN1", "AWSPREVIOUS")]).planned(plan().replaces(AWS_VERSION, json!({"secret_string": "$ROTATED"}))).storing("$ARN", "$OWN1=$PASSWORD $V2=$ROTATED"), "safe"),
        ("the label goes back", behind(plan().updates(AWS_VERSION, json!({"version_stages": ["AWSCURRENT"]}))), "harmful, version.db overwrite CurrentLabel"),
        ("a tainted Google version that was rotated", google(plan().replaces_because(GOOGLE_VERSION, "replace_because_tainted")), "harmful, version.db overwrite ValueSentAgain"),
        ("repointed at an AWS version that Terraform did not write", scene([aws_version("$V2", "AWSCURRENT").set("secret_string", "$ROTATED")]).planned(plan().replaces(AWS_VERSION, json!({"secret_string": "$PASSWORD"}))).storing("$ARN", "$OWN1=$PASSWORD $V2=$ROTATED"), "harmful, version.db overwrite GoesBack"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_create_over_a_name_that_is_taken_overwrites() {
    let aws = || plan().creates(AWS_VERSION, json!({"secret_id": "$ARN", "secret_string": "$PASSWORD"}));
    let google = || plan().creates(GOOGLE_VERSION, json!({"secret": "$GSM", "secret_data": "$PASSWORD"}));
    let kv = || scene([]).planned(plan().creates(KV_SECRET, json!({"mount": "kv", "name": "db", "data_json": "$PASSWORD"})));
    let parameter = |overwrite| scene([]).planned(plan().creates(SSM_PARAMETER, json!({"name": "/app/token", "region": "us-east-1", "value": "$PASSWORD", "overwrite": overwrite}))).cloud("/app/token", versions("2"));
    let reader = |value: &str| aws_version("$V2", "AWSCURRENT").at("data.aws_secretsmanager_secret_version.live").set("secret_string", value);
    judged(&[
        ("Vault", kv().cloud("kv/data/db", versions("1 2")), "harmful, v2.db overwrite CreateOverLive"),
        ("Vault, deleted", kv().cloud("kv/data/db", versions("1:deleted")), "harmful, v2.db overwrite CreateOverDeleted"),
        ("Vault, all destroyed", kv().cloud("kv/data/db", versions("1:destroyed")), "safe"),
        ("Vault's first engine", scene([]).planned(plan().creates(GENERIC_SECRET, json!({"path": "kv/db"}))).cloud("kv/db", versions("")), "harmful, secret.db overwrite CreateOverLive"),
        ("AWS", scene([aws_secret()]).planned(aws()).cloud("$ARN", versions("$V2")), "harmful, version.db overwrite CreateOverLive"),
        ("AWS, with the value that is live", scene([aws_secret()]).planned(aws().finds(reader("$PASSWORD"))).cloud("$ARN", versions("$V2")), "safe"),
        ("AWS, with another value", scene([aws_secret()]).planned(aws().finds(reader("$ROTATED"))).cloud("$ARN", versions("$V2")), "harmful, version.db overwrite CreateOverLive"),
        ("SSM with overwrite", parameter(true), "harmful, parameter.token overwrite CreateOverLive"),
        ("SSM without", parameter(false), "fails, parameter.token NameTaken"),
        ("Google", scene([google_secret()]).planned(google()).cloud("$GSM", versions("1 2")), "harmful, version.db overwrite CreateOverLive"),
        ("Google, an old version that left the state", scene([google_version("2").at("google_secret_manager_secret_version.new")]).planned(google()).cloud("$GSM", versions("1 2")), "harmful, version.db overwrite CreateOverLive"),
        ("Google, dropped by the refresh", scene([google_version("1")]).planned(google().drops(GOOGLE_VERSION)).cloud("$GSM", versions("1:destroyed 2")), "harmful, version.db overwrite CreateOverLive"),
        ("Azure, deleted", scene([vault()]).planned(plan().creates(SECRET, json!({"name": "db", "key_vault_id": "$ARM"}))).cloud("$DB", deleted()), "harmful, secret.db overwrite CreateOverDeleted"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_new_value_does_not_destroy_the_version_of_a_recreated_secret() {
    let replaced = |created_then| scene([google_version("1")]).backup([google_version("1").set("create_time", created_then)]).planned(plan().replaces(GOOGLE_VERSION, json!({"secret_data": "$NEWER"}))).storing("$GSM", "1=$PASSWORD");
    judged(&[
        ("the backup has the same version", replaced(CREATED), "safe, assumes NotRecreated, notes DestroysOldVersion"),
        ("it has an earlier one with that number", replaced("2023-01-01T00:00:00Z"), "harmful, version.db destroy ForeignVersion"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_google_version_keeps_its_old_value_in_the_state() {
    const AGAIN: &str = "harmful, version.db destroy ForeignVersion, version.db overwrite ValueSentAgain";
    let replaced = || plan().replaces_because(GOOGLE_VERSION, "replace_by_request");
    let made = |seconds: &str| google_version("1").set("create_time", format!("2031-01-01T00:00:{seconds}Z"));
    let namesake = || made("59");
    judged(&[
        ("Terraform's own version", scene([google_version("1")]).planned(replaced()).storing("$GSM", "1=$PASSWORD"), "safe, notes DestroysOldVersion"),
        ("the version of a re-created secret", scene([google_version("1")]).planned(replaced().finds(namesake())), AGAIN),
        ("within the same second", scene([made("00.298690")]).planned(replaced().finds(made("00.360738"))), AGAIN),
        ("one time, rounded twice", scene([made("00")]).planned(replaced().finds(made("00.360738"))).storing("$GSM", "1=$PASSWORD"), "safe, notes DestroysOldVersion"),
        ("a re-created secret after a saved refresh", scene([namesake()]).backup([google_version("1")]).planned(replaced()), AGAIN),
    ]);
}

#[test]
fn a_deleted_version_that_the_provider_reads_as_a_value_is_no_value() {
    let envelope = r#"{"data":null,"metadata":{"deletion_time":"","destroyed":true,"version":2}}"#;
    let writing_value = |value: &str| {
        let refreshed = plan().finds(generic_secret().set("data_json", envelope));
        scene([generic_secret()]).planned(refreshed.updates(GENERIC_SECRET, json!({"data_json": value})))
    };
    let writing = || writing_value("$PASSWORD");
    let destroyed = || versions("1:destroyed 2:destroyed");
    const OVERWRITES: &str = "harmful, secret.db overwrite OverDeletedVersion";
    judged(&[
        (
            "the destroyed value returns",
            writing().cloud("kv/db", destroyed()),
            "harmful, secret.db overwrite DestroyedValue",
        ),
        ("a new value follows it", writing_value("$NEWER").cloud("kv/db", destroyed()), "safe, assumes NewValue"),
        ("an older version is left", writing().cloud("kv/db", versions("1 2:destroyed")), OVERWRITES),
        ("it can be restored", writing().cloud("kv/db", versions("1:destroyed 2:deleted")), OVERWRITES),
    ]);
    let written_since = writing().storing("kv/db", "1=$PASSWORD 2:destroyed= 3=$ROTATED");
    for stopped in [written_since, writing().cloud("kv/db", forbidden())] {
        assert_ne!(super::outlook_of(&stopped).status(), tfmend::harm::ApplyStatus::Safe);
    }
}

#[test]
#[rustfmt::skip]
fn half_a_replacement_is_finished_also_where_the_provider_names_its_versions_at_random() {
    let creating = |value: &str, configured: String| {
        let create = plan().creates(AWS_VERSION, json!({"secret_id": "$ARN", "secret_string": value}));
        scene([aws_secret()]).config(block(AWS_SECRET, "") + &configured).planned(create).storing("$ARN", "$V1=$PASSWORD $V2=$ROTATED")
    };
    let enforced = |value| creating(value, block(AWS_VERSION, ""));
    let stood_for = |version| [aws_secret(), aws_version(version, "AWSCURRENT").set("secret_string", "$ROTATED")];
    const OVER_LIVE: &str = "harmful, version.db overwrite CreateOverLive";
    judged(&[
        ("it stood for the live version", enforced("$NEWER").began_with(stood_for("$V2")), "safe"),
        ("and writes an old value", enforced("$PASSWORD").began_with(stood_for("$V2")), "harmful, version.db overwrite GoesBack"),
        ("and ignores its value", creating("$NEWER", ignoring(AWS_VERSION, "secret_string")).began_with(stood_for("$V2")), OVER_LIVE),
        ("it stood for an older one", enforced("$NEWER").began_with(stood_for("$V1")), OVER_LIVE),
        ("no earlier state", enforced("$NEWER"), OVER_LIVE),
    ]);
}
