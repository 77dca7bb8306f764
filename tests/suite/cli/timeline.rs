//! `refs --to SECRET --live`: the versions, their holders, and the commands that restore one.

use serde_json::{Value, json};

use super::live::azure;
use super::*;
use crate::server::{Reply, Server};

fn timeline(desk: &Desk, flags: &str) -> Value {
    desk.on_state("refs", &format!("{flags} --format json")).exits(0).json()["timelines"][0].clone()
}

fn addresses(holders: &Value) -> String {
    holders.as_array().unwrap().iter().map(|it| it["address"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// Each as `version status holders`.
fn rows(timeline: &Value) -> Vec<String> {
    let row = |row: &Value| {
        let status = if row["is_current"] == true { "current" } else { row["status"].as_str().unwrap() };
        format!("{} {status} {}", row["version"].as_str().unwrap(), addresses(&row["holders"])).trim().to_owned()
    };
    timeline["versions"].as_array().unwrap().iter().map(row).collect()
}

fn restore(timeline: &Value, index: usize) -> Vec<&str> {
    timeline["versions"][index]["restore"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect()
}

fn aws(may_list: bool) -> Server {
    Server::start(move |seen| {
        let version = |id: &str, at: u64, stages: &[&str]| json!({"VersionId": spell(id), "CreatedDate": at, "VersionStages": stages});
        let body = match seen.header("x-amz-target").rsplit('.').next().unwrap() {
            "DescribeSecret" => {
                let stages = json!({spell("$V2"): ["AWSCURRENT"], spell("$V3"): ["AWSPREVIOUS"]});
                json!({"ARN": spell("$ARN"), "Name": "prod/db", "VersionIdsToStages": stages})
            }
            "ListSecretVersionIds" if !may_list => return Reply::new(400, json!({"__type": "AccessDeniedException"})),
            "ListSecretVersionIds" => {
                json!({"Versions": [version("$V3", 30, &["AWSPREVIOUS"]), version("$V1", 10, &[]), version("$V2", 20, &["AWSCURRENT"])]})
            }
            "DescribeParameters" => {
                json!({"Parameters": [{"Name": "/app/token", "Version": 3, "LastModifiedDate": 30, "KeyId": "alias/app"}]})
            }
            _ => return Reply::new(200, "<Account>123456789012</Account>"),
        };
        Reply::new(200, body)
    })
}

fn google() -> Server {
    Server::start(|seen| {
        let row = |(number, state)| json!({"name": format!("projects/shop/secrets/db/versions/{number}"), "state": state, "createTime": CREATED});
        let versions = [(3, "ENABLED"), (2, "DISABLED"), (1, "DESTROYED")].map(row);
        match seen.path.ends_with("/versions") {
            true => Reply::new(200, json!({"versions": versions})),
            false => Reply::new(200, json!({"name": spell("$GSM")})),
        }
    })
}

#[test]
fn azure_shows_who_holds_which_version_in_every_stack_from_metadata_alone() {
    let server = azure(&["$V1", "$V2", "$V3"]);
    let desk = Desk::of(&[secret("$V1"), app("$DB", SECRET)]).connected(&server);
    let other = [app("$DB/$V2", SECRET).at("terraform_data.other"), app(&format!("$DB/{}", "d".repeat(32)), SECRET)];
    desk.put("other.tfstate", state_text(1, &other).replace(LINEAGE, "other"));
    let found = timeline(&desk, "other.tfstate --to db --live");
    let expected = [&format!("$V1 usable {SECRET}"), "$V2 usable terraform_data.other", "$V3 current"];
    assert_eq!(rows(&found), expected.map(spell));
    assert_eq!([&found["followers"], &found["strays"]].map(addresses), [APP, APP]);
    assert_eq!(found["versions"][0]["created_at"], "2023-11-14T22:13:20Z");
    assert_eq!(server.count("/secrets/db/"), server.count("/secrets/db/versions"));
    desk.on_state("refs", "--to db --live").says("value of version $V2 current").says("--to $DB/$V1");
    desk.on_state("refs", "--to $DB/$V1 --live").says("--id $DB/$V1");
    desk.on_state("refs", "--to $DB/$V3 --live").says("is the current one");
    desk.on_state("refs", "--to db").says("Add --live");
    assert_eq!(timeline(&desk, "--to kv-shop --live"), Value::Null);
}

#[test]
fn secrets_manager_is_in_the_order_of_time_and_moves_its_label_back() {
    let desk = Desk::of(&[aws_secret(), aws_version("$V3", "AWSCURRENT"), app("$ARN:key:AWSCURRENT:", AWS_SECRET)]);
    let server = aws(true);
    let desk = desk.connected(&server);
    let found = timeline(&desk, "--to prod/db --live");
    assert_eq!(
        rows(&found),
        ["$V1 usable", &format!("$V2 current {APP}"), &format!("$V3 usable {AWS_VERSION}")].map(spell)
    );
    let moves = "--version-stage AWSCURRENT --move-to-version-id $V1 --remove-from-version-id $V2";
    assert!(restore(&found, 0)[0].contains(&spell(moves)));

    let server = aws(false);
    let found = timeline(&desk.connected(&server), "--to prod/db --live");
    assert_eq!(rows(&found).len(), 2);
    assert!(found["gap"].as_str().unwrap().contains("ListSecretVersionIds"));
}

#[test]
fn a_parameter_keeps_its_key_and_its_history_is_not_read() {
    let server = aws(true);
    let found = timeline(&Desk::of(&[ssm_parameter(2)]).connected(&server), "--to /app/token --live");
    assert_eq!(rows(&found), ["1 usable", &format!("2 usable {SSM_PARAMETER}"), "3 current"]);
    assert!(
        restore(&found, 1)[0].contains("--name /app/token:2") && restore(&found, 1)[0].contains("--key-id alias/app")
    );
    assert!(found["list_dates"].as_str().unwrap().contains("get-parameter-history"));
    assert!(server.log().iter().all(|seen| !seen.header("x-amz-target").contains(".Get")));
}

#[test]
fn a_disabled_version_is_enabled_first_and_a_destroyed_one_has_no_command() {
    let server = google();
    let desk = Desk::of(&[app("$GSM/versions/1", GOOGLE_VERSION)]).connected(&server);
    let found = timeline(&desk, "--to db --save-evidence saved.json");
    assert_eq!(rows(&found), [&format!("1 destroyed {APP}"), "2 disabled", "3 current"]);
    assert_eq!([0, 1, 2].map(|index| restore(&found, index).len()), [0, 2, 0]);
    assert!(restore(&found, 1)[0].starts_with("gcloud secrets versions enable 2"));
    assert_eq!(timeline(&desk, "--to db --evidence saved.json"), found);
    desk.on_state("refs", "--to $GSM/versions/1 --live").says("is destroyed");
}

#[test]
fn vault_undeletes_and_rolls_back() {
    let server = crate::cloud::vault::vault();
    let secret = kv_secret("9").set("id", "team/kv/data/db").set("mount", "team/kv");
    let found = timeline(&Desk::of(&[secret]).connected(&server), "--to db --live");
    assert_eq!(rows(&found), ["8 destroyed", &format!("9 deleted {KV_SECRET}"), "10 current"]);
    let commands =
        ["vault kv undelete -versions=9 -mount=team/kv db", "vault kv rollback -version=9 -mount=team/kv db"];
    assert_eq!(restore(&found, 1), commands);
}

/// The stand-in prints `stored` for a read, and keeps its arguments and what it is given to write.
#[cfg(unix)]
#[test]
fn a_copy_passes_the_exact_value_through_no_argument_and_writes_nothing_after_a_failed_read() {
    use std::os::unix::fs::PermissionsExt;

    const VALUE: &str = "-n a\\b '$x' %s ~~~???\n\n";
    const STAND_IN: &str =
        "#!/bin/sh\necho \"$*\" >> arguments\ncase \"$*\" in */dev/stdin*) cat > written;; *) cat stored;; esac\n";
    let encoded = base64::Engine::encode(&base64::engine::general_purpose::URL_SAFE, VALUE);
    for (program, server, holder, printed) in [
        ("az", azure(&["$V1", "$V2", "$V3"]), secret("$V1"), VALUE),
        ("aws", aws(true), ssm_parameter(2), VALUE),
        ("gcloud", google(), app("$GSM", GOOGLE_VERSION), &encoded),
    ] {
        let desk = Desk::of(&[holder]).connected(&server);
        let found = timeline(&desk, if program == "aws" { "--to $SSM --live" } else { "--to db --live" });
        desk.put(&format!("bin/{program}"), STAND_IN);
        std::fs::set_permissions(desk.path(&format!("bin/{program}")), PermissionsExt::from_mode(0o700)).unwrap();
        let path = format!("{}:/usr/bin:/bin", desk.path("bin").display());
        let run =
            || Ran::of(desk.program("/bin/sh").env("PATH", &path).args(["-c", restore(&found, 1).last().unwrap()]));
        assert!(run().code != Some(0) && !desk.path("written").exists(), "{program}");
        desk.put("stored", format!("{printed}\n"));
        assert_eq!(run().exits(0).out, "");
        assert_eq!(desk.read("written"), VALUE, "{program}");
        assert!(!desk.read("arguments").contains("~~~"));
    }
}
