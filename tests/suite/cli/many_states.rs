use serde_json::json;

use super::*;

fn estate() -> Desk {
    let desk = Desk::empty();
    desk.put("app.tfstate", state_text(3, &[app("$DB/$V1", "random_pet.name")]));
    desk.put("core.tfstate", state_text(7, &[vault(), secret("$V2")]));
    desk.put("aws.tfstate", state_text(5, &[aws_secret()]));
    desk
}

#[test]
fn a_consumer_is_held_against_its_producer_in_another_state() {
    let report = estate().run("scan app.tfstate core.tfstate --format json").exits(2).json();
    assert_eq!(report["sources"][0]["source"], "core.tfstate");
    assert_eq!(summaries(&report["findings"]), [format!("{APP} outdated edit-config")]);
    assert_eq!(report["findings"][0]["evidence"][0]["origin"], "other-state");
}

#[test]
fn an_unreadable_state_does_not_stop_the_others() {
    estate().run("scan app.tfstate absent.tfstate core.tfstate").refuses("absent.tfstate").says(APP);
}

#[test]
fn the_cloud_is_asked_about_each_object_once() {
    let server = live::azure(&["$V1", "$V2"]);
    estate().connected(&server).run("scan app.tfstate core.tfstate --live").exits(2);
    assert_eq!(server.count("/secrets/db/versions"), 1);
}

#[test]
fn refs_says_what_a_deletion_would_break() {
    let refs = |to| estate().run(&format!("refs app.tfstate core.tfstate aws.tfstate --to {to}")).exits(0);
    assert!(!refs("kv-shop").says("is used by 3 instances in 2 states").out.contains(AWS_SECRET));
    refs("$DB").says("is used by 2 instances in 2 states");
    refs("$DB/$V1").says("is used by 1 instance in 1 state");
    refs("$PARTIAL").says(AWS_SECRET);
    refs("kv-other").says("Nothing in the 3 states");
}

#[test]
fn a_terragrunt_unit_speaks_only_for_its_own_state() {
    let desk = Desk::empty();
    for (name, vault) in [("dev", "kv-dev"), ("prod", "kv-shop")] {
        desk.put(&format!("{name}.tfstate"), state_text(3, &[secret("$V1").replacing("kv-shop", vault)]));
    }
    let lines = ["Error: Secret db is currently in a deleted but recoverable state", &format!("  with {SECRET},")];
    desk.put("error.log", lines.map(|line| format!("12:07:58.146 STDERR [envs/dev] terraform: {line}\n")).concat());
    let report = desk.run("scan dev.tfstate prod.tfstate --log error.log --format json").exits(2).json();
    let sources: Vec<_> = report["findings"].as_array().unwrap().iter().map(|found| &found["source"]).collect();
    assert_eq!(sources, ["dev.tfstate"]);
}

#[test]
fn nothing_is_called_healthy_where_nothing_was_read() {
    assert!(!estate().run("scan absent other").exits(1).out.contains("Nothing is stale"));
}

fn pair(core: &[Item], other: &[Item]) -> Desk {
    let desk = Desk::empty();
    desk.put("core.tfstate", state_text(7, core));
    desk.put("app.tfstate", state_text(3, other));
    desk
}

fn scan_pair(desk: &Desk, flags: &str) -> serde_json::Value {
    desk.run(&format!("scan app.tfstate core.tfstate --format json {flags}")).json()
}

#[test]
fn contents_are_held_against_their_vault_in_another_state() {
    let found = |vault| summaries(&scan_pair(&pair(&[vault], &[secret("$V1")]), "")["findings"]);
    assert_eq!(found(vault().set("id", "$MOVED")), [format!("{SECRET} unverified none")]);
    assert_eq!(found(vault()), [""; 0]);
}

#[test]
fn a_name_that_one_state_knows_serves_the_others() {
    let kv = json!({"id": "kv/data/db", "mount": "kv", "name": "db", "metadata": {"version": "1"}});
    for (core, held, name) in [
        (google_version("1"), "projects/4711/secrets/db/versions/1", "$GSM"),
        (google_version("1"), "$GSM/versions/1", "projects/4711/secrets/db"),
        (in_vault("certificate", "tls", "$V1"), "$KV/secrets/tls/$V1", "$KV/certificates/tls"),
        (item("vault_kv_secret_v2.db", kv), "kv/data/db?version=1", "kv/data/db"),
    ] {
        let desk = pair(&[core], &[app(held, "random_pet.name")]);
        desk.run(&format!("refs app.tfstate core.tfstate --to {name}")).says("is used by 2 instances in 2 states");
        let found = summaries(&scan_pair(&desk, &format!("--gone {name}"))["findings"]);
        assert!(found.iter().any(|finding| finding.starts_with(&format!("{APP} gone"))), "{name}");
    }
}

#[test]
fn one_suggested_command_carries_the_statements_about_every_state() {
    let desk = pair(&[vault(), secret("$V1")], &[aws_secret()]);
    let report = scan_pair(&desk, "--gone kv-shop --gone $ARN");
    let next = report["next"].as_array().unwrap().iter().filter_map(|line| line.as_str()?.strip_prefix("tfmend "));
    let dry_runs: Vec<_> = next.filter_map(|line| line.strip_suffix(" --write")).collect();
    assert_eq!(dry_runs.len(), 1);
    desk.run(dry_runs[0]).exits(0).says(&format!("forget {VAULT}")).says(&format!("forget {AWS_SECRET}"));
}

#[test]
fn refs_follows_a_key_through_its_alias() {
    let alias =
        serde_json::json!({"id": "alias/data", "name": "alias/data", "arn": "$ALIAS", "target_key_arn": "$KMS"});
    let desk = Desk::of(&[aws_key(), item("aws_kms_alias.data", alias), app("$ALIAS", "aws_kms_alias.data")]);
    desk.run(&spell("refs --to $KMS")).exits(0).says(APP);
}
