use serde_json::{Value, json};

use super::*;
use crate::server::{Reply, Seen};

pub const SECRET: &str = "arn:aws:secretsmanager:us-east-1:111111111111:secret:db-AbCdEf";
const KEY: &str = "arn:aws:kms:us-east-1:111111111111:key/11111111-2222-3333-4444-555555555555";

fn error(code: &str) -> Reply {
    Reply::new(400, json!({"__type": format!("com.amazon#{code}"), "message": "aws-credential"}))
}

/// An AWS in which the caller's account is 111111111111.
pub fn aws(reply: impl Fn(&str, Value) -> Reply + Send + Sync + 'static) -> Server {
    Server::start(move |seen: &Seen| match seen.header("x-amz-target").split_once('.') {
        Some((_, action)) => reply(action, seen.json()),
        None => Reply::new(200, "<Result><Account>111111111111</Account></Result>"),
    })
}

/// Holds one secret named `db`, which answers to its name and to its full and partial ARNs.
fn holding(arn: &str, fields: Value) -> Server {
    let mut secret = fields;
    (secret["ARN"], secret["Name"]) = (arn.into(), "db".into());
    let ids = [arn, &arn[..arn.len() - 7], "db"].map(Value::from);
    aws(move |action, body| match action {
        "ListSecretVersionIds" if body["NextToken"].is_null() => {
            Reply::new(200, json!({"Versions": [], "NextToken": "2"}))
        }
        "ListSecretVersionIds" => Reply::new(200, json!({"Versions": [{"VersionId": "d".repeat(32)}]})),
        _ if ids.contains(&body["SecretId"]) => Reply::new(200, &secret),
        _ => error("ResourceNotFoundException"),
    })
}

#[test]
fn stages_decide_a_version_and_the_list_is_read_only_for_one_without() {
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|digit| digit.repeat(32));
    let server =
        holding(SECRET, json!({"VersionIdsToStages": {&a: ["AWSPENDING"], &b: ["AWSCURRENT"], &c: ["AWSPREVIOUS"]}}));
    let status = ask_one(&server, &format!("{SECRET}|{c}"));
    let found = presence(&status);
    assert_eq!(healths(found), [(&*c, Health::Superseded), (&b, Health::Usable), (&a, Health::Pending)]);
    assert_eq!((found.unique_id.as_deref(), &found.latest, &found.labels["AWSPREVIOUS"]), (Some(SECRET), &Some(b), &c));
    let [seen] = &server.log()[..] else { panic!() };
    assert_eq!(seen.host, "secretsmanager.us-east-1.amazonaws.com");
    assert!(seen.header("authorization").contains("/us-east-1/secretsmanager/aws4_request"));

    assert_eq!(healths(presence(&ask_one(&server, &format!("{SECRET}|{d}"))))[0], (&*d, Health::Superseded));
}

#[test]
fn a_secret_is_told_from_a_later_one_of_its_name() {
    let later = SECRET.replace("AbCdEf", "UvWxYz");
    let server = holding(&later, json!({}));
    assert_eq!(presence(&ask_one(&server, SECRET)).unique_id, Some(later.clone()));
    assert_eq!(presence(&ask_one(&server, &SECRET.replace("-AbCdEf", ""))).unique_id, None);

    let deleted = holding(&later, json!({"DeletedDate": 1.5}));
    assert_eq!(ask_one(&deleted, &later), recoverable(None, Recovery::default()));
    assert_eq!(
        ask_one(&deleted, SECRET),
        recoverable(None, Recovery { unique_id: Some(later), ..Recovery::default() })
    );
}

#[test]
fn nothing_is_gone_or_replaced_outside_the_callers_account() {
    let server = holding(SECRET, json!({}));
    assert_eq!(word(&ask_one(&server, &SECRET.replace(":db", ":api"))), "gone");
    for text in [SECRET, "arn:aws:ssm:us-east-1:111111111111:parameter/db"] {
        let status = ask_one(&server, &text.replace("111111111111", "222222222222"));
        assert_eq!(word(&status), "it is in another account, 222222222222");
    }
}

#[test]
fn refusals_are_unknown() {
    for (code, expected) in [
        ("AccessDeniedException", "no permission to DescribeSecret"),
        ("ExpiredTokenException", "the credentials have expired"),
        ("UnrecognizedClientException", "the credentials are not accepted"),
        ("ThrottlingException", "throttled: too many requests"),
    ] {
        assert_eq!(word(&ask_one(&aws(move |_, _| error(code)), SECRET)), expected);
    }
    let by_name = aws(|_, body| {
        error(if body["SecretId"] == "db" { "AccessDeniedException" } else { "ResourceNotFoundException" })
    });
    assert_eq!(word(&ask_one(&by_name, SECRET)), "no permission to DescribeSecret");
}

#[test]
fn parameters_are_asked_in_batches_to_the_last_page() {
    let server = aws(|_, body| {
        let names = body["ParameterFilters"][0]["Values"].as_array().unwrap();
        assert!(names.len() <= 50);
        assert!(!names.contains(&json!("app/p0")), "AWS refuses a hierarchy without its first slash");
        let held = names.iter().filter(|name| *name == "/app/p0" || *name == "p1");
        let rows: Vec<_> = held.map(|name| json!({"Name": name, "Version": 7})).collect();
        match body["NextToken"].as_str() {
            None => Reply::new(200, json!({"Parameters": [], "NextToken": "2"})),
            Some(_) => Reply::new(200, json!({"Parameters": rows})),
        }
    });
    let questions: Vec<_> = (0..30)
        .map(|n| about(&format!("arn:aws:ssm:us-east-1:111111111111:parameter/app/p{n}").replace("app/p1", "p1")))
        .collect();
    let statuses = ask(&server, &[], &questions);
    assert_eq!(healths(presence(&statuses[0])), [("7", Health::Usable)]);
    assert_eq!(words(&statuses), [vec!["present"; 2], vec!["gone"; 28]].concat());
    assert_eq!((server.count("ssm."), server.count("sts.")), (4, 1));
}

fn key_in(state: &'static str) -> Server {
    aws(move |_, _| {
        Reply::new(200, json!({"KeyMetadata": {"Arn": KEY, "KeyState": state, "DeletionDate": 1_893_456_000.5}}))
    })
}

#[test]
fn a_key_is_judged_by_its_state() {
    assert_eq!(word(&ask_one(&key_in("Enabled"), KEY)), "present");
    assert_eq!(
        ask_one(&key_in("Disabled"), KEY),
        recoverable(None, Recovery { disabled: true, ..Recovery::default() })
    );
    assert_eq!(
        ask_one(&key_in("PendingDeletion"), KEY),
        recoverable(Some("2030-01-01T00:00:00Z"), Recovery::default())
    );
    assert_eq!(word(&ask_one(&key_in("PendingImport"), KEY)), "the key is PendingImport");
    assert_eq!(word(&ask_one(&aws(|_, _| error("NotFoundException")), KEY)), "gone");
}

#[test]
fn an_alias_brings_one_answer_for_its_key() {
    let (server, alias) = (key_in("Disabled"), about("arn:aws:kms:us-east-1:111111111111:alias/app"));
    for questions in [vec![alias.clone()], vec![alias, about(KEY)]] {
        let [alias, key] = &check(&server, &[], &questions).answers[..] else { panic!() };
        assert_eq!(presence(&alias.status).unique_id.as_deref(), Some(KEY));
        assert_eq!((&*key.target.to_string(), word(&key.status)), (KEY, "recoverable"));
    }
}

#[test]
fn access_denied_from_another_account_names_that_account() {
    let server = aws(|_, _| error("AccessDeniedException"));
    for text in [SECRET, KEY] {
        let status = ask_one(&server, &text.replace("111111111111", "222222222222"));
        assert_eq!(word(&status), "it is in another account, 222222222222");
        assert!(matches!(status, Status::Unknown { next_step, .. } if next_step.contains("unset AWS_ACCESS_KEY_ID")));
    }
}

#[test]
fn a_key_in_the_callers_account_says_nothing_about_another_accounts_alias() {
    let status = ask_one(&key_in("PendingDeletion"), "arn:aws:kms:us-east-1:222222222222:alias/app");
    assert_eq!(word(&status), "it is in another account, 222222222222");
}

#[test]
fn a_deleted_secret_with_a_promoted_replica_is_not_gone() {
    let question = || [Question { location: Some("eu-west-1".into()), ..about(SECRET) }];
    let promoted = aws(|_, body| match body["SecretId"].as_str().unwrap() {
        arn if arn.contains("eu-west-1") => Reply::new(200, json!({"ARN": arn, "Name": "db"})),
        _ => error("ResourceNotFoundException"),
    });
    assert_eq!(words(&ask(&promoted, &[], &question())), ["deleted, but a replica is in eu-west-1"]);
    assert_eq!(words(&ask(&aws(|_, _| error("ResourceNotFoundException")), &[], &question())), ["gone"]);
}
