//! What `guard` adds to the plan that it runs, and how fast it judges a large plan that it is given.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::large_plan;
use crate::measure::{Bench, Entrant, race, report};
use crate::server::{Reply, Server};
use crate::support::{in_vault, plan, spell, state_text};
use crate::vault::Vault;

const WITHOUT_A_STORE: &str = r#"
variable "release" {}
resource "terraform_data" "settings" {
  count = 300
  input = "setting ${count.index}"
}
resource "terraform_data" "release" {
  input = var.release
}
"#;

const WITH_A_STORE: &str = r#"
variable "release" {}
resource "vault_kv_secret_v2" "service" {
  count     = 20
  mount     = "secret"
  name      = "service-${count.index}"
  data_json = jsonencode({ password = count.index == 0 ? var.release : "unchanged" })
}
"#;

pub fn guard(bench: &Bench) {
    beside_a_plan(bench, "plain", WITHOUT_A_STORE, &[], "301 instances, no store changes");
    match Vault::start(bench).filter(|_| bench.plugins.is_dir()) {
        Some(vault) => beside_a_plan(bench, "vault", WITH_A_STORE, &vault.variables(), "20 Vault secrets, a new value"),
        None => report("tfmend guard, with Vault", "not installed; run tests/lab/setup"),
    }
    given_a_plan(bench);
    with_many_versions(bench);
}

/// Applies the first release, and times the plan for the second.
fn beside_a_plan(bench: &Bench, folder: &str, config: &str, variables: &[(&str, &str)], what: &str) {
    if bench.program("terraform", &[]).is_none() {
        return report(&format!("terraform plan, {what}"), "not installed; run tests/lab/setup");
    }
    let folder = bench.file(folder);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("main.tf"), config).unwrap();
    let command = |program: &str, arguments: &[&str]| {
        let mut command = bench.program(program, arguments).unwrap();
        command.current_dir(&folder).envs(variables.iter().copied()).env("TF_VAR_release", "second");
        command
    };
    // With a folder to take providers from, `init` asks no registry.
    let plugins = format!("-plugin-dir={}", if bench.plugins.is_dir() { &bench.plugins } else { &folder }.display());
    for arguments in [&["init", &plugins][..], &["apply", "-auto-approve", "-var=release=first"]] {
        assert!(command("terraform", arguments).stdout(Stdio::null()).status().unwrap().success());
    }
    assert_eq!(verdict(command("tfmend", &["guard", "--format", "json"])), ("safe".to_owned(), 0));
    let entrant = |name: String, command, code| Entrant { name, command: Some(command), code, before: &|| {} };
    let both = "terraform plan -out=saved && terraform show -json saved";
    race(vec![
        entrant(format!("plan and show -json, {what}"), command("sh", &["-c", both]), 0),
        entrant("terraform plan alone".to_owned(), command("terraform", &["plan", "-detailed-exitcode"]), 2),
        entrant("tfmend guard".to_owned(), command("tfmend", &["guard"]), 0),
    ]);
}

fn given_a_plan(bench: &Bench) {
    let state = bench.state(10_000);
    let made = large_plan::of(&serde_json::from_slice(&fs::read(&state).unwrap()).unwrap());
    fs::write(bench.file("plan.json"), &made.text).unwrap();
    let arguments = ["guard", state.to_str().unwrap(), "--plan", "plan.json", "--format", "json"];
    // It has no credentials, and finds no cloud's program that could give it any, so no cloud is asked.
    let mut guard = bench.entrant("tfmend guard --plan, 10,000 instances", "tfmend", &arguments, 2);
    let mut checked = bench.program("tfmend", &arguments).unwrap();
    for command in guard.command.iter_mut().chain([&mut checked]) {
        command.env("PATH", bench.scratch.path());
    }
    assert_eq!(verdict(checked), ("harmful".to_owned(), made.harms));
    let size = made.text.len() / 1_000_000;
    report("the plan", format!("{size} MB, {} changes to stores, {} of them harmful", made.changes, made.harms));
    let actions = ".resource_changes[].change.actions";
    race(vec![guard, bench.entrant("jq, listing the actions", "jq", &["-c", actions, "plan.json"], 0)]);
}

/// Each secret gets a new value, but for the first, which goes back to its oldest one.
fn with_many_versions(bench: &Bench) {
    const SECRETS: usize = 100;
    const VERSIONS: usize = 20;
    let id = |number: usize| format!("{number:032x}");
    let server = Server::azure(&[], move |seen| {
        std::thread::sleep(Duration::from_millis(50));
        let Some((secret, last)) = seen.path.rsplit_once('/').filter(|_| seen.path.starts_with("/secrets/")) else {
            return Reply::new(200, json!({"id": spell("$ARM")}));
        };
        let row = |number: usize| {
            let id = format!("https://{}{secret}/{}", seen.host, id(number));
            json!({"id": id, "attributes": {"enabled": true, "created": number}})
        };
        if last == "versions" {
            return Reply::new(200, json!({"value": Vec::from_iter((1..=VERSIONS).map(row))}));
        }
        let number = usize::from_str_radix(last, 16).unwrap_or(VERSIONS);
        Reply::new(200, json!({"id": row(number)["id"], "value": format!("password-{number}")}))
    });
    let held =
        |index| in_vault("secret", &format!("s{index}"), &id(VERSIONS)).set("value", format!("password-{VERSIONS}"));
    let (items, mut sketch): (Vec<_>, _) = ((0..SECRETS).map(held).collect(), plan());
    for (index, item) in items.iter().enumerate() {
        sketch =
            sketch.updates(item.address(), json!({"value": if index == 0 { "password-1" } else { "a-new-password" }}));
    }
    fs::write(bench.file("versions.tfstate"), state_text(7, &items)).unwrap();
    fs::write(bench.file("versions.json"), sketch.text(&items)).unwrap();
    let guard = || {
        let arguments = ["guard", "versions.tfstate", "--plan", "versions.json", "--format", "json"];
        let mut command = bench.program("tfmend", &arguments).unwrap();
        command.envs(server.variables());
        command
    };
    assert_eq!(verdict(guard()), ("harmful".to_owned(), 1));
    assert_eq!(server.count("/secrets/") - server.count("/versions"), SECRETS * VERSIONS);
    let name = "guard --plan, 100 secrets of 20 versions, 50 ms a reply".to_owned();
    race(vec![Entrant { name, command: Some(guard()), code: 2, before: &|| {} }]);
}

/// The status and the number of harms, to show that the time is that of a right answer.
fn verdict(mut guard: Command) -> (String, usize) {
    let output = guard.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    (report["apply"]["status"].as_str().unwrap().to_owned(), report["apply"]["harms"].as_array().unwrap().len())
}
