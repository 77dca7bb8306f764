//! How soon a repair in a large stack is written, and how soon it has its whole verdict.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::measure::{Bench, ROUNDS, median, milliseconds, report};
use crate::vault::Vault;

const SECRETS: &str = r#"
resource "vault_kv_secret_v2" "service" {
  count     = 5
  mount     = "secret"
  name      = "${basename(path.cwd)}-${count.index}"
  data_json = jsonencode({ password = "password-of-service-${count.index}" })
}
resource "terraform_data" "app" {
  input = vault_kv_secret_v2.service[0].path
}
"#;

/// The provider asks its server about each of these, as most providers do.
const POLICIES: &str = r#"
resource "vault_policy" "other" {
  count  = 1500
  name   = "team-${count.index}"
  policy = "path \"team-${count.index}/*\" { capabilities = [\"read\"] }"
}
"#;

/// Nothing is cheaper to plan, so here the start of Terraform and its provider weighs most.
const BUILT_IN: &str = r#"
resource "terraform_data" "other" {
  count = 1500
  input = "setting ${count.index}"
}
"#;

pub fn beside_a_plan(bench: &Bench) {
    let is_installed = bench.plugins.is_dir() && bench.program("terraform", &[]).is_some();
    let Some(vault) = Vault::start(bench).filter(|_| is_installed) else {
        return report("tfmend fix --write, with Vault", "not installed; run tests/lab/setup");
    };
    among(bench, &vault, "vault_policy", POLICIES);
    among(bench, &vault, "terraform_data", BUILT_IN);
}

/// A secret's only version is destroyed. Forgetting it needs a second look, and a plan with the repair and one without.
fn among(bench: &Bench, vault: &Vault, type_name: &str, others: &str) {
    let folder = bench.file(type_name);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("main.tf"), [SECRETS, others].concat()).unwrap();
    let command = |program: &str, arguments: &[&str]| {
        let mut command = bench.program(program, arguments).unwrap();
        command.current_dir(&folder).envs(vault.variables());
        command
    };
    let run = |program: &str, arguments: &[&str]| {
        assert!(command(program, arguments).stdout(Stdio::null()).status().unwrap().success());
    };
    run("terraform", &["init", &format!("-plugin-dir={}", bench.plugins.display())]);
    run("terraform", &["apply", "-auto-approve"]);
    run("vault", &["kv", "destroy", "-mount=secret", "-versions=1", &format!("{type_name}-0")]);
    let (file, mut times) = (folder.join("terraform.tfstate"), [const { Vec::new() }; 3]);
    let broken = fs::read(&file).unwrap();
    for _ in 0..ROUNDS {
        fs::write(&file, &broken).unwrap();
        _ = fs::remove_dir_all(bench.file("home"));
        let start = Instant::now();
        run("terraform", &["plan"]);
        times[0].push(start.elapsed());
        let (written, ended) = repair(command("tfmend", &["fix", "--live", "--write", "--yes"]));
        times[1].push(written);
        times[2].push(ended);
    }
    let plan = format!("terraform plan, beside 1,500 of {type_name}");
    for (name, own) in [&*plan, "tfmend fix --live --write, until written", "until its verdict"].iter().zip(&times) {
        // A round takes seconds, and the load can change between rounds. So each is held against its own plan.
        let mut ratios = Vec::from_iter(own.iter().zip(&times[0]).map(|(time, plan)| time.div_duration_f64(*plan)));
        ratios.sort_by(f64::total_cmp);
        report(name, format!("{}  {:>5.2} ×", milliseconds(median(own.clone()).unwrap()), ratios[ROUNDS / 2]));
    }
}

/// The times until it has written, and until it has ended with the right verdict.
fn repair(mut fix: Command) -> (Duration, Duration) {
    let start = Instant::now();
    let mut child = fix.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    let is_written = messages.any(|line| line.unwrap().starts_with("Written: 1 change"));
    let written = start.elapsed();
    let output = child.wait_with_output().unwrap();
    let (ended, text) = (start.elapsed(), String::from_utf8_lossy(&output.stdout));
    assert!(is_written && output.status.success() && text.contains("safe to apply"), "{text}");
    (written, ended)
}
