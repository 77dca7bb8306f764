//! Each object is checked through its own provider configuration.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::*;
use crate::server::{Reply, Seen, Server};

const HOME_ACCOUNT: &str = "123456789012";
const OTHER_ACCOUNT: &str = "222222222222";

/// What has been deleted, as `PLACE NAME`.
type Deleted = Arc<Mutex<BTreeSet<&'static str>>>;

fn vault_reply(place: &str, deleted: &Deleted, seen: &Seen) -> Reply {
    let name = seen.path.rsplit('/').next().unwrap();
    let data = match name {
        _ if seen.header("x-vault-token") != format!("{place}-credential") => {
            return Reply::new(403, json!({"errors": ["permission denied", "invalid token"]}));
        }
        "kv" => {
            json!({"path": "kv/", "type": "kv", "options": {"version": "2"}, "accessor": format!("kv_{}", place.len())})
        }
        _ if deleted.lock().unwrap().contains(&*format!("{place} {name}")) => {
            return Reply::new(404, json!({"errors": []}));
        }
        _ => json!({"current_version": 1, "created_time": CREATED, "versions": {"1": {"created_time": CREATED}}}),
    };
    Reply::new(200, json!({"data": data}))
}

/// Each account has the parameter `/app/token` and the alias `data`, in its own region only.
fn aws_reply(deleted: &Deleted, seen: &Seen) -> Reply {
    let is_assumed = seen.header("authorization").contains("Credential=ASSUMED/");
    let (account, region) = if is_assumed { (OTHER_ACCOUNT, "eu-west-1") } else { (HOME_ACCOUNT, "us-east-1") };
    let has = |name| seen.host.contains(region) && !deleted.lock().unwrap().contains(&*format!("{region} {name}"));
    match seen.header("x-amz-target") {
        "" if seen.body.contains("role%2Fforbidden") => Reply::new(403, "<Code>AccessDenied</Code>"),
        "" if seen.body.contains("AssumeRole") => {
            Reply::new(200, "<AccessKeyId>ASSUMED</AccessKeyId><SecretAccessKey>s</SecretAccessKey>")
        }
        "" => Reply::new(200, format!("<Account>{account}</Account>")),
        "AmazonSSM.DescribeParameters" => Reply::new(
            200,
            json!({"Parameters": Vec::from_iter(has("token").then(|| json!({"Name": "/app/token", "Version": 1})))}),
        ),
        _ if has("alias") => {
            let arn = spell("$KMS").replace(HOME_ACCOUNT, account).replace("us-east-1", region);
            Reply::new(200, json!({"KeyMetadata": {"Arn": arn, "KeyState": "Enabled"}}))
        }
        _ => Reply::new(400, json!({"__type": "NotFoundException"})),
    }
}

struct Estate {
    desk: Desk,
    deleted: Deleted,
    second_vault: Server,
    _first: Server,
}

fn estate(second_token: &str, role: &str) -> Estate {
    let deleted = Deleted::default();
    let (in_first, in_second) = (deleted.clone(), deleted.clone());
    let first = Server::start(move |seen| match seen.path.starts_with("/v1/") {
        true => vault_reply("vault", &in_first, seen),
        false => aws_reply(&in_first, seen),
    });
    let second_vault = Server::start(move |seen| vault_reply("eu", &in_second, seen));
    let abroad = |item: Item| {
        item.replacing("$SSM", &spell("$SSM"))
            .replacing(HOME_ACCOUNT, OTHER_ACCOUNT)
            .replacing("us-east-1", "eu-west-1")
    };
    let policy = json!({"Statement": [{"Resource": ["arn:aws:ssm:us-east-1:123456789012:parameter/app", "$SSM"]}]});
    let encryption =
        json!({"id": "logs", "region": "eu-west-1", "rule": [{"apply": [{"kms_master_key_id": "alias/data"}]}]});
    let secret = || kv_secret("1").set("metadata", json!({"version": "1", "created_time": CREATED}));
    let desk = Desk::of(&[
        kv_mount().set("accessor", "kv_5"),
        secret(),
        kv_mount().set("accessor", "kv_2").at("vault_mount.eu").through("vault.eu"),
        secret().at("vault_kv_secret_v2.eu").through("vault.eu"),
        ssm_parameter(1),
        abroad(ssm_parameter(1)).at("aws_ssm_parameter.eu").through("aws.eu"),
        item("aws_iam_policy.app", json!({"id": "app", "policy": policy.to_string()})),
        item("aws_s3_bucket_server_side_encryption_configuration.logs", encryption).through("aws.eu"),
    ]);
    let address = second_vault.url();
    desk.put(
        "main.tf",
        format!(
            "provider \"vault\" {{\nalias = \"eu\"\naddress = \"{address}\"\n{second_token}\n}}\n\
         provider \"aws\" {{\nalias = \"eu\"\nregion = \"eu-west-1\"\n\
         assume_role {{\nrole_arn = \"arn:aws:iam::{OTHER_ACCOUNT}:role/{role}\"\n}}\n}}\n"
        ),
    );
    Estate { desk: desk.connected(&first), deleted, second_vault, _first: first }
}

const TOKEN: &str = "token = \"eu-credential\"";

#[test]
fn two_servers_and_two_accounts_are_healthy_and_a_deletion_in_each_is_found() {
    let Estate { desk, deleted, second_vault: _second, _first } = estate(TOKEN, "deploy");
    desk.on_state("scan", "--live").exits(0);
    for (object, finding) in [
        ("vault db", "vault_kv_secret_v2.db gone forget"),
        ("eu db", "vault_kv_secret_v2.eu gone forget"),
        ("us-east-1 token", "aws_ssm_parameter.token gone forget"),
        ("eu-west-1 token", "aws_ssm_parameter.eu gone forget"),
        ("eu-west-1 alias", "aws_s3_bucket_server_side_encryption_configuration.logs gone edit-config"),
    ] {
        *deleted.lock().unwrap() = [object].into();
        let mut findings = desk.findings("--live");
        findings.retain(|it| !(object == "us-east-1 token" && it.starts_with("aws_iam_policy")));
        assert_eq!(findings, [finding]);
    }
}

#[test]
fn a_provider_that_cannot_be_reached_is_unverified_and_the_rest_is_checked() {
    let Estate { desk, deleted, second_vault, _first } = estate("auth_login_jwt {\nrole = \"ci\"\n}", "forbidden");
    *deleted.lock().unwrap() = ["vault db", "eu db", "eu-west-1 token"].into();
    let findings = desk.findings("--live");
    assert_eq!(
        Vec::from_iter(findings.iter().filter(|it| !it.contains("unverified"))),
        ["vault_kv_secret_v2.db gone forget"]
    );
    let ran = desk.on_state("scan", "--live").says("no token for this server").says("provider vault.eu");
    ran.says("role cannot be assumed").says("provider aws.eu");
    assert_eq!(second_vault.connections(), 0);
}

#[test]
fn without_its_block_an_aliass_secret_is_never_gone() {
    let Estate { desk, deleted, second_vault: _second, _first } = estate(TOKEN, "deploy");
    std::fs::remove_file(desk.path("main.tf")).unwrap();
    *deleted.lock().unwrap() = ["vault db"].into();
    assert!(desk.findings("--live").contains(&"vault_kv_secret_v2.eu unverified none".to_owned()));
}

#[test]
fn a_command_goes_to_the_providers_server_and_its_whole_namespace() {
    let server = Server::start(|seen| {
        let versions = json!({"1": {"created_time": CREATED, "deletion_time": CREATED}});
        let mount = json!({"path": "kv/", "type": "kv", "options": {"version": "2"}});
        Reply::new(
            200,
            json!({"data": if seen.path.contains("mounts") { mount } else { json!({"current_version": 1, "versions": versions}) }}),
        )
    });
    let desk = Desk::of(&[kv_secret("1").set("namespace", "team")]).connected(&server);
    let desk = desk.with("VAULT_ADDR", "https://first.test").with("VAULT_NAMESPACE", "admin");
    desk.put("main.tf", format!("provider \"vault\" {{\naddress = \"{}\"\n}}\n", server.url()));
    desk.on_state("scan", "--live").says(&format!("-address={}", server.url())).says("-namespace=admin/team");
}

#[test]
fn google_impersonates_through_the_providers_delegates() {
    let server = Server::start(|_| Reply::new(403, json!({})));
    let desk = Desk::of(&[google_secret()]).connected(&server);
    let arguments = "impersonate_service_account = \"deploy@shop.test\"\n\
        impersonate_service_account_delegates = [\"ci@shop.test\", \"projects/-/serviceAccounts/ops@shop.test\"]";
    desk.put("main.tf", format!("provider \"google\" {{\n{arguments}\n}}\n"));
    desk.on_state("scan", "--live").exits(3).says("ci@shop.test, ops@shop.test");
    let delegates = ["ci", "ops"].map(|name| format!("projects/-/serviceAccounts/{name}@shop.test"));
    assert_eq!(server.log()[0].json()["delegates"], json!(delegates));
}
