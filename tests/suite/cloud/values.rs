//! Reading the values of a secret that a plan writes.

use serde_json::{Value, json};
use tfmend::evidence::{StoredValue, ValueAnswer, ValueQuestion};

use super::*;
use crate::server::Reply;

const PARAMETER: &str = "arn:aws:ssm:us-east-1:111111111111:parameter/app/token";

/// The live version first, each as `ID=VALUE`; or why there are none.
fn read(server: &Server, question: Question, own_version: Option<&str>) -> String {
    let presence = match ask(server, &[], std::slice::from_ref(&question)).pop() {
        Some(Status::Present(presence)) => presence,
        _ => Presence::default(),
    };
    let asked = ValueQuestion {
        target: question.target,
        own_version: own_version.map(str::to_owned),
        presence,
        connection: question.connection,
    };
    let answer = cloud::read_values(None, &[asked], &environment(server, &[]), &|_| {}).into_values().next().unwrap();
    assert!(!format!("{answer:?}").contains("value-"));
    let history = match answer {
        ValueAnswer::Read(history) => history,
        ValueAnswer::Refused { next_step, .. } => return format!("refused: {next_step}"),
        ValueAnswer::Failed { why, .. } => return format!("failed: {why}"),
        ValueAnswer::TurnedOff => unreachable!(),
    };
    let word = |StoredValue { version, content, .. }: &StoredValue| {
        let id = version.as_deref().map_or("", |id| if id.len() > 9 { &id[..1] } else { id });
        format!("{id}={}", content.as_ref().map_or_else(|why| format!("{why:?}"), |text| text.to_string()))
    };
    let skipped = (history.skipped > 0).then(|| format!("and {} more", history.skipped));
    let refusal = history.refusal.clone().map(|(why, _)| format!("({why})"));
    Vec::from_iter(history.all().map(word).chain(skipped).chain(refusal)).join(" ")
}

fn id(digit: &str) -> String {
    digit.repeat(32)
}

/// `b` and `c` are from the same second, and Azure serves `b` as the newest. `a` is disabled.
fn key_vault(value: impl Fn(&str) -> Option<Reply> + Send + Sync + 'static) -> Server {
    Server::azure(&[], move |seen| {
        let row = |digit, created, enabled| json!({"id": format!("{}/{}", azure::SECRET, id(digit)), "attributes": {"created": created, "enabled": enabled}});
        let digit = match seen.path.rsplit('/').next().unwrap() {
            "versions" => {
                return Reply::new(200, json!({"value": [row("c", 2, true), row("a", 1, false), row("b", 2, true)]}));
            }
            "" => "b",
            version => &version[..1],
        };
        let found = || {
            Reply::new(
                200,
                json!({"id": format!("{}/{}", azure::SECRET, id(digit)), "value": format!("value-{digit}")}),
            )
        };
        value(digit).unwrap_or_else(found)
    })
}

#[test]
fn azure_says_itself_which_version_is_live() {
    let server = key_vault(|_| None);
    assert_eq!(read(&server, about(azure::SECRET), None), "b=value-b c=value-c a=Disabled");
    assert_eq!((server.count("/versions"), server.count(&id("a")), server.count(&id("b"))), (1, 0, 0));
}

#[test]
fn a_refusal_is_told_from_a_failure() {
    let forbidden =
        |inner: &str| Reply::new(403, json!({"error": {"code": "Forbidden", "innererror": {"code": inner}}}));
    let with = |digits: &'static str, reply: Reply| {
        let server = key_vault(move |digit| digits.contains(digit).then(|| reply.clone()));
        (read(&server, about(azure::SECRET), None), server.count(&id("c")))
    };
    let role = "refused: grant Key Vault Secrets User on the vault, or get on secrets in its access policy";
    assert_eq!(with("bc", forbidden("ForbiddenByRbac")), (role.to_owned(), 0));
    assert_eq!(
        with("c", forbidden("ForbiddenByRbac")).0,
        "b=value-b c=Refused a=Disabled (403: no permission to read its value)"
    );
    assert_eq!(
        with("bc", forbidden("ForbiddenByFirewall")).0,
        "failed: 403: the vault's firewall refuses this network"
    );
    assert_eq!(with("b", Reply::new(200, "{}")).0, "failed: the reply is not the store's own");
    let huge = Reply::new(200, json!({"value": "x".repeat(11 << 20)}));
    assert_eq!(with("c", huge), (format!("failed: version {}: the reply is too large", id("c")), 1));
}

fn denied() -> Reply {
    Reply::new(400, json!({"__type": "AccessDeniedException"}))
}

#[test]
fn secrets_manager_goes_by_the_label_and_reads_binary_values() {
    let with_list = |may_list: bool| {
        let row = |digit, created, stages: &[&str]| json!({"VersionId": id(digit), "CreatedDate": created, "VersionStages": stages});
        let rows = [
            row("a", 1, &[]),
            row("b", 2, &["AWSCURRENT"]),
            row("c", 3, &["AWSPREVIOUS"]),
            row("d", 4, &["AWSPENDING"]),
        ];
        let server = aws::aws(move |action, body| match (action, body["VersionId"].as_str().map(|id| &id[..1])) {
            ("ListSecretVersionIds", _) if may_list => Reply::new(200, json!({"Versions": rows})),
            ("ListSecretVersionIds", _) => denied(),
            (_, Some("a")) => Reply::new(200, json!({"VersionId": id("a"), "SecretBinary": "/w=="})),
            (_, Some("c")) => Reply::new(200, json!({"VersionId": id("c"), "SecretBinary": "dmFsdWUtYw=="})),
            (_, Some(digit)) => {
                Reply::new(200, json!({"VersionId": id(digit), "SecretString": format!("value-{digit}")}))
            }
            _ => Reply::new(
                200,
                json!({"ARN": aws::SECRET, "Name": "db", "VersionIdsToStages": {id("b"): ["AWSCURRENT"], id("c"): ["AWSPREVIOUS"]}}),
            ),
        });
        read(&server, about(aws::SECRET), None)
    };
    assert_eq!(with_list(true), "b=value-b c=value-c a=/w==");
    assert_eq!(with_list(false), "b=value-b c=value-c (no permission to ListSecretVersionIds)");
}

#[test]
fn ssm_gives_its_history_or_else_the_last_few_versions() {
    let with_history = |may_list: bool| {
        let row = |number: u64| json!({"Name": "/app/token", "Version": number, "Value": format!("value-{number}")});
        let server = aws::aws(move |action, body| match action {
            "DescribeParameters" => Reply::new(200, json!({"Parameters": [row(9)]})),
            "GetParameterHistory" if may_list => Reply::new(200, json!({"Parameters": [row(7), row(8), row(9)]})),
            "GetParameter" if body["WithDecryption"] == true => {
                let number = body["Name"].as_str().unwrap().split_once(':').map_or(9, |(_, it)| it.parse().unwrap());
                Reply::new(200, json!({"Parameter": row(number)}))
            }
            _ => denied(),
        });
        read(&server, about(PARAMETER), None)
    };
    assert_eq!(with_history(true), "9=value-9 8=value-8 7=value-7 and 6 more");
    assert!(with_history(false).ends_with("5=value-5 4=value-4 and 3 more (no permission to GetParameterHistory)"));
}

#[test]
fn of_thousands_of_versions_the_newest_the_first_and_the_instances_own_are_read() {
    let server = Server::start(|seen| {
        let state = |number| if number == 2999 { "DESTROYED" } else { "ENABLED" };
        let row = |number: u32| json!({"name": format!("versions/{number}"), "state": state(number)});
        Reply::new(
            200,
            match seen.path.rsplit('/').next().unwrap() {
                "versions" => json!({"versions": Vec::from_iter((1..=3000).map(row))}),
                "db" => json!({"name": google::SECRET}),
                _ => json!({"payload": {"data": "dg=="}}),
            },
        )
    });
    let found = read(&server, about(google::SECRET), Some("77"));
    assert!(
        found.starts_with("3000=v 2999=Destroyed 2998=v") && found.ends_with("2969=v 77=v 1=v and 2966 more"),
        "{found}"
    );
    assert_eq!(server.count(":access"), 33);
}

#[test]
fn vault_gives_its_fields_as_they_are_stored() {
    const FIELDS: &str = r#"{"pin":123456789012345678901234567890}"#;
    let server = Server::start(|seen| {
        let data = |data: Value| Reply::new(200, json!({"data": data}));
        let mount =
            |path: &str, version: &str| data(json!({"path": path, "type": "kv", "options": {"version": version}}));
        match (seen.path.strip_prefix("/v1/").unwrap(), &*seen.query) {
            ("sys/internal/ui/mounts/kv", _) => mount("kv/", "2"),
            ("sys/internal/ui/mounts/old", _) => mount("old/", "1"),
            ("kv/metadata/db", _) => data(
                json!({"current_version": 5, "versions": {"3": {}, "4": {"deletion_time": "2021-01-01T00:00:00Z"}, "5": {}}}),
            ),
            ("kv/data/db", "version=5") => Reply::new(200, format!(r#"{{"data":{{"data":{FIELDS}}}}}"#)),
            ("kv/data/db", "version=3") => data(json!({"data": {}})),
            ("old/db", "") => Reply::new(200, format!(r#"{{"data":{FIELDS}}}"#)),
            _ => Reply::new(403, json!({"errors": ["permission denied"]})),
        }
    });
    assert_eq!(read(&server, vault::at("kv", "db"), None), format!("5={FIELDS} 4=Deleted 3={{}} and 2 more"));
    assert_eq!(read(&server, vault::at("old", "db"), None), format!("={FIELDS}"));
    assert_eq!(
        read(&server, vault::at("old", "hidden"), None),
        "refused: allow read on old/hidden in the token's policy"
    );
}
