//! Getting a plan from the stand-in, or from a file.

mod as_it_is;
mod failures;
mod given;
mod rehearsal;
mod terragrunt;

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use tfmend::backend::{Cancel, RawPlan, Rehearsal, plan_as_it_is, read_plan};
use tfmend::config::Assignment;

use super::*;

/// What the stand-in shows for a state with the resource `a`, and for one without it.
const UNREPAIRED: &str = r#"{"format_version":"1.2","planned_values":{},"timestamp":"unrepaired"}"#;
const REPAIRED: &str = r#"{"format_version":"1.2","planned_values":{},"timestamp":"repaired"}"#;

/// A plan whose provider never answers.
pub const HANG: &str = "sleep 600 & echo $! > $BACKEND/provider; touch $BACKEND/planning; wait";

pub fn site() -> Site {
    let site = Site::remote();
    site.put("backend/plan-without", &format!("a warning\n{{\"a\": \"hook\"}}\n{UNREPAIRED}\n}} more noise {{\n"));
    site.put("backend/plan-with", REPAIRED);
    site
}

pub fn as_it_is(site: &Site) -> Result<RawPlan> {
    let source = site.open("shop");
    let plan = plan_as_it_is(&source, &source.read().unwrap(), &|_| (), &Cancel::default());
    assert_nothing_is_left(site);
    plan
}

/// The plans without and with a repair.
fn rehearsed(site: &Site) -> Result<[RawPlan; 2]> {
    let (source, cancel) = (site.open("shop"), Cancel::default());
    let preview = forget_first(&source);
    let plans = Rehearsal::prepare(&source, &preview.before, &|_| (), &cancel)
        .and_then(|rehearsal| Ok([rehearsal.plan(&preview.before)?, rehearsal.plan(&preview.after)?]));
    assert_nothing_is_left(site);
    plans
}

pub fn read_given(site: &Site, bytes: &[u8]) -> Result<RawPlan> {
    fs::write(site.path("backend/given"), bytes).unwrap();
    let state = State::parse(state_text(7, &["a"]).into()).unwrap();
    read_plan(&site.open("shop"), &state, &site.path("backend/given"), &Cancel::default())
}

#[track_caller]
pub fn assert_nothing_is_left(site: &Site) {
    assert_eq!(site.names_in("."), ["backend", "bin", "shop"]);
    assert_eq!(site.names_in("backend/runtime"), [""; 0]);
    assert_eq!(site.text("backend/stored"), state_text(7, &["a", "b"]));
}

pub fn wait_for_the_provider_to_end(site: &Site) {
    let (provider, started) = (site.text("backend/provider").trim().to_owned(), Instant::now());
    // Where nothing collects orphans, it stays a zombie.
    let is_running = || match fs::read_to_string(format!("/proc/{provider}/stat")) {
        Ok(status) => !status.contains(") Z "),
        Err(_) => Command::new("sh").args(["-c", &format!("kill -0 {provider}")]).output().unwrap().status.success(),
    };
    while is_running() {
        assert!(started.elapsed() < Duration::from_secs(60), "the provider still runs");
        thread::sleep(Duration::from_millis(10));
    }
}

fn json_of(plan: &RawPlan) -> &str {
    str::from_utf8(plan.json.as_ref().unwrap()).unwrap()
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

/// The subcommands that ran, after the pull.
fn steps(site: &Site) -> Vec<String> {
    let step = |line: &String| line.replace("state ", "").split(' ').nth(1).unwrap().to_owned();
    site.log().iter().map(step).filter(|step| !matches!(&**step, "pull" | "info" | "workspace")).collect()
}

/// A variable in the environment of the last such step.
fn variable_of(site: &Site, step: &str, name: &str) -> Option<String> {
    let environment = site.text(&format!("backend/{step}.env"));
    environment.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

fn options_of(site: &Site, step: &str, name: &str) -> Vec<String> {
    shlex::split(&variable_of(site, step, name).unwrap()).unwrap()
}

fn password() -> Assignment {
    Assignment::Value { name: "password".into(), text: format!("it's \\ \"{SECRET}\" $HOME") }
}

fn password_option() -> String {
    format!("-var=password=it's \\ \"{SECRET}\" $HOME")
}

/// A plan file, as `plan -out` saves it.
fn saved_plan(names: &[&str]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        let state = r#"{"version": 4, "terraform_version": "1.9.8", "serial": 6, "lineage": "line-1", "outputs": {}}"#;
        std::io::Write::write_all(&mut zip, state.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
