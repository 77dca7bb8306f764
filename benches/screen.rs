//! How soon the screen answers on 100,000 instances, at 160×45, drawn into memory.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tfmend::tui::{Driver, ScreenOptions, Theme};
use tfmend::workflow::Inputs;

use crate::measure::{Bench, median, milliseconds, report};

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

pub fn responses(bench: &Bench) {
    let inputs = Arc::new(Inputs { home: Some(bench.file("home")), ..Inputs::new(Default::default()) });
    let state = bench.state(100_000);
    let start =
        || Driver::start(ScreenOptions::new(vec![state], inputs, Theme::find("dark", Path::new("")).unwrap()), 160, 45);
    let (mut driver, first_frame) = timed(start);
    assert!(driver.text().contains("Reading"), "{}", driver.text());
    report("first frame, with progress", milliseconds(first_frame));
    report("loading, off the screen's thread", milliseconds(timed(|| _ = driver.settle()).1));
    assert!(driver.text().contains("1000 findings"), "{}", driver.text());

    let keys = "j pagedown j G k g h l 2 j pagedown G k enter j x esc g h l ? esc 1 ".repeat(5);
    let press = |key| {
        let (_, time) = timed(|| _ = driver.type_ahead(key));
        driver.settle();
        time
    };
    spread("a key and its frame", keys.split_whitespace().map(press).collect());

    let mut searches = Vec::new();
    for (query, expected) in [
        ("team-004990 app", "team-004990"),
        ("db-password", "db-password"),
        ("ecstaskwrk", "worker"),
        ("container_definitions", "ecs_task"),
    ] {
        driver.press("2 /");
        searches.extend(query.chars().map(|letter| timed(|| _ = driver.type_text(&letter.to_string())).1));
        assert!(driver.text().lines().skip(3).take(20).any(|row| row.contains(expected)), "{}", driver.text());
        driver.press("esc");
    }
    spread("a search's answer, at each letter", searches);
}

fn spread(name: &str, times: Vec<Duration>) {
    let slowest = milliseconds(*times.iter().max().unwrap());
    report(name, format!("{}, at most {}", milliseconds(median(times).unwrap()), slowest.trim()));
}
