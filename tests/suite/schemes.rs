//! References behind the schemes that frameworks and injectors add.

use serde_json::json;
use tfmend::stores::{Holder, Inventory, Mention, Reference, Version};

use crate::support::*;

const FUNCTION: &str = "arn:aws:lambda:us-east-1:123456789012:function:shop";

/// What a function with this setting refers to, beside the secrets that the state manages.
fn found(text: &str) -> Vec<Mention> {
    let holder = item("aws_lambda_function.shop", json!({"arn": FUNCTION, "setting": text}));
    let state = parsed(&state_text(1, &[holder, kv_secret("2"), aws_secret()]));
    Inventory::of(&state).mentions.into_iter().filter(|mention| mention.holder == Holder::Instance(0)).collect()
}

fn only(text: &str) -> Mention {
    let mut all = found(text);
    assert_eq!(all.len(), 1, "{text}");
    all.remove(0)
}

/// `#N` stands for the version.
const PINNED: &[(&str, &str, [&str; 2])] = &[
    ("ref+azurekeyvault://kv-shop/db/#N", "$DB", ["$V1", "$V2"]),
    ("secretref+azurekeyvault://kv-shop.vault.azure.net/db/#N#/key", "$DB", ["$V1", "$V2"]),
    ("azurekeyvault://kv-shop.vault.azure.net/secrets/db/#N?algorithm=x", "$DB", ["$V1", "$V2"]),
    ("${sm://projects/shop/secrets/db/versions/#N}", "$GSM", ["1", "2"]),
    ("${sm@projects/shop/secrets/db/versions/#N}", "$GSM", ["1", "2"]),
    ("${sm://shop/db/#N}", "$GSM", ["1", "2"]),
    ("password=${sm@shop/db/#N}", "$GSM", ["1", "2"]),
    ("sm://shop/db?destination=/run/1##N", "$GSM", ["1", "2"]),
    ("ref+gcpsecrets://shop/db?version=#N&trim_nl=1#/key1", "$GSM", ["1", "2"]),
    ("<path:projects/shop/secrets/db#key1##N | base64encode>", "$GSM", ["1", "2"]),
    ("ref+awssecrets://prod/db?region=us-east-1&version_id=#N#/key", "$ARN", ["$V1", "$V2"]),
    (r#"{"a": "ref+awssecrets://prod/db?region=us-east-1\u0026version_id=#N"}"#, "$ARN", ["$V1", "$V2"]),
    ("ref+awssecrets://$ARN?version_id=#N", "$ARN", ["$V1", "$V2"]),
    ("<path:$ARN#key##N>", "$ARN", ["$V1", "$V2"]),
    ("ref+awsssm://app/token?version=#N&region=us-east-1", "$SSM", ["1", "2"]),
    ("${ssm(raw):/app/token:#N}", "$SSM", ["1", "2"]),
    ("vault:kv/data/db#key1##N", "kv/data/db", ["1", "2"]),
    ("postgres://app:${vault:kv/data/db#${.key}##N}@db1", "kv/data/db", ["1", "2"]),
    ("<path:kv/data/db#key##N>", "kv/data/db", ["1", "2"]),
    ("ref+vault://kv/db?proto=http&version=#N#/key1", "kv/data/db", ["1", "2"]),
    ("ref+openbao://kv/data/db?version=#N", "kv/data/db", ["1", "2"]),
];

#[test]
fn a_pinned_version_is_read_and_a_repoint_changes_nothing_else() {
    for (pattern, object, versions) in PINNED {
        let [old, new] = versions.map(|version| spell(&pattern.replace("#N", version)));
        let mention = only(&old);
        assert_eq!(mention.reference.target.to_string(), spell(object), "{old}");
        assert_eq!(mention.reference.version.exact(), Some(&*spell(versions[0])), "{old}");
        let to = Reference { version: Version::Exact(spell(versions[1]).into()), ..mention.reference.clone() };
        let written = mention.shown().unwrap();
        assert_eq!(old.replace(written, &mention.reference.respell(written, &to)), new);
    }
}

#[test]
fn a_reference_without_a_version_names_its_object() {
    for (text, object) in [
        ("ref+azurekeyvault://kv-shop/db", "$DB"),
        ("${sm://projects/shop/secrets/db}", "$GSM"),
        ("sm://shop/db?destination=tempfile", "$GSM"),
        ("gcpsecretmanager://projects/shop/secrets/db?decoder=string", "$GSM"),
        ("gcpkms://$GKEY", "$GKEY"),
        ("aws-secretsmanager:prod/db", "$ARN"),
        ("aws-secretsmanager:$ARN", "$ARN"),
        ("awssecretsmanager://prod/db?decoder=string", "$ARN"),
        ("user ref+awssecrets://prod/db+ and more", "$ARN"),
        ("${ssm:/aws/reference/secretsmanager/prod/db~true}", "$ARN"),
        ("${ssm(eu-west-1):/app/token}", "arn:aws:ssm:eu-west-1:123456789012:parameter/app/token"),
        ("awsparamstore:///app/token?region=us-east-1", "$SSM"),
        ("awskms://alias/data?region=us-east-1", "$ALIAS"),
        ("awskms://$UUID?region=us-east-1", "$KMS"),
        ("awskms:///$KMS?region=us-east-1", "$KMS"),
        ("vault:kv/data/db#key", "kv/data/db"),
        ("ref+vault://kv/db?secret_id=$PASSWORD&version=1", "kv/data/db"),
    ] {
        let mention = only(text);
        assert_eq!((mention.reference.target.to_string(), mention.reference.version.exact()), (spell(object), None));
        assert!(!mention.shown().unwrap().contains(PASSWORD));
    }
}

#[test]
fn what_names_no_one_object_or_need_not_exist_is_no_reference() {
    for text in [
        "${sm://db-password/3}",
        "${sm://db-password/stable}",
        "sm://db-password/latest",
        "wasm://modules/filter",
        "mail to sm@example.com/a/b",
        "sm://shop/db-${env}",
        "ref+gcpsecrets://db-password",
        "ref+gcpsecrets://shop/db?optional=true",
        "ref+azurekeyvault://kv-shop/db_{{ .Env }}",
        "optional:aws-secretsmanager:prod/db",
        "aws-secretsmanager:/config/",
        "${ssm:/app/token, 'none'}",
        "${ssm:/app/${sls:stage}/token}",
        "ref+awsssm://app#/token",
        "ref+awssecrets://prod/db?profile=other",
        "ref+awskms://$UUID?region=us-east-1",
        "ref+vault://kv/db?namespace=other",
        "ref+vault://kv/unknown",
        "https://example.com/projects/shop/secrets/db",
    ] {
        assert!(found(text).is_empty(), "{text}");
    }
}

#[test]
fn a_reference_that_is_cut_anywhere_is_survived() {
    for (pattern, _, versions) in PINNED {
        let whole = spell(&pattern.replace("#N", versions[0]));
        let cuts: Vec<_> = (0..whole.len()).map(|at| format!("é{}é{}", &whole[..at], &whole[at..])).collect();
        let text = cuts.join(" ");
        assert!(
            found(&text).iter().all(|mention| mention.shown().is_some_and(|shown| !shown.contains('é'))),
            "{whole}"
        );
    }
}

#[test]
fn a_move_renames_the_secret_and_not_a_key_of_the_same_name() {
    let mention = only("vault:kv/data/db#db#1");
    let to = Reference { target: mention.reference.target.renamed("orders").unwrap(), ..mention.reference.clone() };
    assert_eq!(mention.reference.respell_moved(mention.shown().unwrap(), &to), "kv/data/orders#db#1");
}

#[test]
fn an_edit_gives_the_current_version_in_the_same_spelling() {
    let setting = |version| format!("ref+gcpsecrets://shop/db?version={version}#/key1");
    let desk = Desk::of(&[google_secret(), google_version("2"), app(&setting(1), GOOGLE_SECRET)]);
    desk.put("main.tf", block(APP, &format!("input = \"{}\"", setting(1))));
    desk.run("fix --edit --write --yes").exits(0);
    assert_eq!(desk.read("main.tf"), block(APP, &format!("input = \"{}\"", setting(2))));
}
