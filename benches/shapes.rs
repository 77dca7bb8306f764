//! Ordinary shapes of a large state, each at two sizes. Time must grow with the input, and no faster.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::measure::{Bench, median, milliseconds, report};
use crate::support::{
    GENERATOR, Item, SECRET, Sketch, VAULT, app, block, in_vault, item, plan, secret, spell, state_text, vault,
};

const SIZES: [usize; 2] = [1_000, 10_000];
const ROUNDS: usize = 5;

#[derive(Default)]
struct Files {
    state: Vec<Item>,
    previous: Vec<Item>,
    config: String,
    log: String,
    plan: String,
}

type Shape = fn(usize) -> Files;

/// With the command, and its exit code.
const SHAPES: &[(&str, Shape, &str, i32)] = &[
    ("one app with many references", many_references, "scan", 2),
    ("counted instances that were replaced", replaced, "scan --previous previous", 0),
    ("consumers that hard-code one reference", hard_coded, "scan", 2),
    ("readers and consumers of one secret", readers, "scan", 2),
    ("one for_each in a purged vault", for_each, "fix --gone kv-shop", 0),
    ("the same, as a script", for_each, "fix --gone kv-shop --emit sh --no-rehearse", 0),
    ("one for_each, rotated", rotated, "fix --emit sh --no-rehearse", 0),
    ("one for_each, dropped", dropped, "fix --previous previous", 0),
    ("one for_each in a re-created vault", for_each, "fix --current $MOVED", 0),
    ("a log of \"already exists\"", exists, "scan --log log", 2),
    ("a log of 403s", denied, "scan --log log", 3),
    ("a log of another provider's errors", any_errors, "scan --log log", 3),
    ("a diff of two states", replaced, "diff previous .", 0),
    ("a plan with lost generators under other keys", generators_by_key, "guard --plan plan", 2),
    ("a plan with a lost generator in each module", generators_by_module, "guard --plan plan", 2),
    ("a plan that moves and drops everything", moved_and_dropped, "guard --plan plan --previous previous", 3),
];

pub fn growth(bench: &Bench) {
    report("", format!("{:>11}{:>11}", SIZES[0], SIZES[1]));
    for (name, shape, line, code) in SHAPES {
        report_growth(name, SIZES.map(|size| time(bench, &shape(size), &spell(line), *code)));
    }
}

pub fn report_growth(name: &str, [small, large]: [Duration; 2]) {
    report(name, format!("{}{}  {:>5.1} ×", milliseconds(small), milliseconds(large), large.div_duration_f64(small)));
}

fn time(bench: &Bench, files: &Files, line: &str, code: i32) -> Duration {
    let folder = bench.file("shape");
    fs::create_dir_all(&folder).unwrap();
    let texts = [state_text(7, &files.state), state_text(6, &files.previous), spell(&files.config), spell(&files.log)];
    for (name, text) in ["terraform.tfstate", "previous", "main.tf", "log"].into_iter().zip(texts) {
        fs::write(folder.join(name), text).unwrap();
    }
    fs::write(folder.join("plan"), &files.plan).unwrap();
    time_of(bench, &folder, line, code)
}

pub fn time_of(bench: &Bench, folder: &Path, line: &str, code: i32) -> Duration {
    let mut command = bench.program("tfmend", &Vec::from_iter(line.split(' '))).unwrap();
    // It has no credentials, and finds no cloud's program that could give it any, so no cloud is asked.
    command.env("PATH", bench.scratch.path());
    command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    let run = |_| {
        let start = Instant::now();
        assert_eq!(command.status().unwrap().code(), Some(code), "{line}");
        start.elapsed()
    };
    median((0..ROUNDS).map(run).collect()).unwrap()
}

fn address(number: usize) -> String {
    format!("{SECRET}[\"s{number}\"]")
}

fn for_each(size: usize) -> Files {
    let secrets = (0..size).map(|number| in_vault("secret", &format!("s{number}"), "$V1").at(&address(number)));
    let config =
        block(VAULT, "") + &block(SECRET, "for_each = data.x_y.z.names\nlifecycle { ignore_changes = [value] }");
    Files { state: [vault()].into_iter().chain(secrets).collect(), config, ..Files::default() }
}

fn rotated(size: usize) -> Files {
    let files = for_each(size);
    Files { state: files.state.into_iter().map(|it| it.set("version", "$V2")).collect(), ..files }
}

fn dropped(size: usize) -> Files {
    let files = for_each(size);
    Files { state: vec![vault()], previous: files.state, ..Files::default() }
}

fn many_references(size: usize) -> Files {
    let settings: serde_json::Map<_, _> =
        (0..size).map(|it| (format!("S{it}"), json!(format!("$KV/secrets/s{it}/$V3")))).collect();
    let mut files = for_each(size);
    files.state.push(app("", SECRET).set("settings", settings));
    Files { config: files.config + &block("terraform_data.app", &format!("settings = {SECRET}")), ..files }
}

fn replaced(size: usize) -> Files {
    let pair = |generation: &'static str| {
        move |number: usize| {
            let id = format!("machine-{generation}-{number:08}");
            let address = item(&format!("acme_address.web[{number}]"), json!({"id": "a", "machine": id}));
            [item(&format!("acme_machine.web[{number}]"), json!({"id": id})), address.after("acme_machine.web")]
        }
    };
    let [previous, state] = ["old", "new"].map(|generation| (0..size / 2).flat_map(pair(generation)).collect());
    Files { state, previous, ..Files::default() }
}

fn hard_coded(size: usize) -> Files {
    let addresses = || (0..size).map(|number| format!("terraform_data.app{number}"));
    let consumers = addresses().map(|address| app("$DB/$V1", VAULT).at(&address));
    let config = addresses().map(|address| block(&address, "setting = \"$DB/$V1\"")).collect();
    Files { state: [secret("$V2")].into_iter().chain(consumers).collect(), config, ..Files::default() }
}

fn readers(size: usize) -> Files {
    let pair = |number| {
        let reader = format!("data.azurerm_key_vault_secret.read{number}");
        [secret("$V1").at(&reader), app("$DB/$V1", &reader).at(&format!("terraform_data.app{number}"))]
    };
    Files { state: [secret("$V2")].into_iter().chain((0..size / 2).flat_map(pair)).collect(), ..Files::default() }
}

fn log_of(size: usize, address: fn(usize) -> String, message: fn(usize) -> String) -> String {
    (0..size).map(|it| format!("Error: {}\n\n  with {},\n  on main.tf line 1:\n\n", message(it), address(it))).collect()
}

fn exists(size: usize) -> Files {
    let log = log_of(size, address, |it| format!("A resource with the ID \"$KV/secrets/s{it}/$V1\" already exists"));
    Files { state: vec![vault()], log, ..Files::default() }
}

fn denied(size: usize) -> Files {
    let log = log_of(size, address, |it| format!("reading Secret \"s{it}\": StatusCode=403 Code=\"ForbiddenByRbac\""));
    Files { log, ..for_each(size) }
}

fn any_errors(size: usize) -> Files {
    let address = |number| format!("acme_queue.jobs[{number}]");
    let state = (0..size).map(|it| item(&address(it), json!({"id": format!("q-{it}")}))).collect();
    Files {
        state,
        log: log_of(size, address, |it| format!("reading queue (q-{it}): 404 Not Found")),
        ..Files::default()
    }
}

/// Each secret gets a new value from a generator that has left the state.
fn lost_generators(size: usize, addresses: fn(usize) -> (String, String)) -> Files {
    let (mut state, mut sketch) = (Vec::new(), plan());
    for number in 0..size {
        let (secret, generator) = addresses(number);
        let dependency = generator.parse::<tfmend::state::Address>().unwrap().in_configuration();
        state.push(in_vault("secret", &format!("s{number}"), "$V1").at(&secret).after(&dependency));
        sketch = sketch.creates(&generator, json!({})).updates(&secret, json!({"value": "? random_password.db"}));
    }
    Files { plan: sketch.text(&state), state, ..Files::default() }
}

fn generators_by_key(size: usize) -> Files {
    lost_generators(size, |number| (address(number), format!("{GENERATOR}[{number}]")))
}

fn generators_by_module(size: usize) -> Files {
    lost_generators(size, |number| {
        (format!("module.app[{number}].{SECRET}"), format!("module.app[{number}].{GENERATOR}[0]"))
    })
}

fn moved_and_dropped(size: usize) -> Files {
    let state = Vec::from_iter((0..size).map(|it| in_vault("secret", &format!("s{it}"), "$V1").at(&address(it))));
    let move_and_drop = |sketch: Sketch, item: &Item| {
        let address = format!("module.app.{}", item.address());
        sketch.moves(item.address(), &address).drops(&address)
    };
    let plan = state.iter().fold(plan(), move_and_drop).text(&state);
    Files { plan, previous: state.clone(), state, ..Files::default() }
}
