//! How soon the screen answers on 100,000 instances and on 200 stacks, at 200×55, drawn into memory.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tfmend::tui::{Driver, ScreenOptions, Theme};
use tfmend::workflow::Inputs;

use crate::measure::{Bench, median, milliseconds, report};

const LOOKING: &str = "j pagedown j G k g h l j j o j G h g esc 2 j pagedown G k enter j x esc g h l ? esc 4 1";
const AMONG_STACKS: &str = "S j j G k g esc ] ] 2 1 esc a A j space space";

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Reports the time to the first frame that has findings.
fn opened(bench: &Bench, name: &str, source: PathBuf) -> Driver {
    let inputs = Arc::new(Inputs { home: Some(bench.file("home")), ..Inputs::new(Default::default()) });
    let options = ScreenOptions::new(vec![source], inputs, Theme::find("dark", Path::new("")).unwrap());
    let (mut driver, with_progress) = timed(|| Driver::start(options, 200, 55));
    let (_, loading) = timed(|| _ = driver.settle_until(|driver| driver.text().contains(" events ")));
    assert!(driver.text().contains(" events "), "{}", driver.text());
    report(&format!("{name}: the first frame with findings"), milliseconds(with_progress + loading));
    driver.settle();
    driver
}

fn keys(driver: &mut Driver, name: &str, keys: &str) {
    let press = |key| {
        let (_, time) = timed(|| _ = driver.type_ahead(key));
        driver.settle();
        time
    };
    spread(&format!("{name}: a key and its frame"), [keys; 5].join(" ").split_whitespace().map(press).collect());
}

/// Each has 500 instances, and a vault of its own.
fn many_stacks(bench: &Bench) -> PathBuf {
    let (root, state) = (bench.file("stacks"), fs::read_to_string(bench.state(500)).unwrap());
    for number in 0..200 {
        let folder = root.join(format!("stack-{number:03}"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("terraform.tfstate"), state.replace("kv-", &format!("kv{number}-"))).unwrap();
        fs::write(folder.join("main.tf"), "terraform {}\n").unwrap();
    }
    root
}

pub fn responses(bench: &Bench) {
    let mut driver = opened(bench, "200 stacks", many_stacks(bench));
    assert!(driver.text().contains("200 stacks"), "{}", driver.text());
    keys(&mut driver, "200 stacks", &format!("{LOOKING} {AMONG_STACKS}"));

    let mut driver = opened(bench, "100,000 instances", bench.state(100_000));
    assert!(driver.text().contains("1000 findings"), "{}", driver.text());
    keys(&mut driver, "100,000 instances", &format!("{LOOKING} a A"));

    let mut searches = Vec::new();
    for (query, expected) in [
        ("team-004990 app", "team-004990"),
        ("db-password", "db-password"),
        ("ecstaskwrk", "worker"),
        ("container_definitions", "ecs_task"),
    ] {
        driver.press("2 /");
        searches.extend(query.chars().map(|letter| timed(|| _ = driver.type_text(&letter.to_string())).1));
        assert!(driver.text().lines().skip(3).take(30).any(|row| row.contains(expected)), "{}", driver.text());
        driver.press("esc");
    }
    spread("a search's answer, at each letter", searches);
}

fn spread(name: &str, times: Vec<Duration>) {
    let slowest = milliseconds(*times.iter().max().unwrap());
    report(name, format!("{}, at most {}", milliseconds(median(times).unwrap()), slowest.trim()));
}
