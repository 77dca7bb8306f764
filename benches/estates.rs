//! Many stacks, many edits and a wide map, each at two sizes. Time must grow with the input, and no faster.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use crate::measure::Bench;
use crate::shapes::{report_growth, time_of};
use crate::support::{LINEAGE, SECRET, block, in_vault, item, spell, state_text};

type Layout = fn(&Bench, &Path, usize);

/// With the larger size, the command, and its exit code.
const SHAPES: &[(&str, Layout, usize, &str, i32)] = &[
    ("a scan of 200 stacks with a history", stacks_with_history, 200, "scan", 2),
    ("a dry run over them", stacks_with_history, 200, "fix --edit", 0),
    ("2,500 edits in one file", |_, folder, size| rotated(folder, "kv-shop", size), 2500, "fix --edit", 0),
    ("a diff of a map with 50,000 keys", wide_maps, 50_000, "diff 1.tfstate 2.tfstate", 0),
];

pub fn growth(bench: &Bench) {
    for (name, lay_out, size, line, code) in SHAPES {
        let time = |size| {
            let folder = bench.file("estate");
            for old in [&folder, &bench.file("home")] {
                let _ = fs::remove_dir_all(old);
            }
            fs::create_dir(&folder).unwrap();
            lay_out(bench, &folder, size);
            time_of(bench, &folder, line, *code)
        };
        report_growth(name, [size / 10, *size].map(time));
    }
}

/// Each secret has a block of its own, which enforces the old value.
fn rotated(folder: &Path, vault: &str, size: usize) {
    let address = |number| format!("{SECRET}{number}");
    let secret = |number| in_vault("secret", &format!("s{number}"), "$V1").at(&address(number)).set("version", "$V2");
    let state = state_text(7, &Vec::from_iter((0..size).map(secret))).replace("kv-shop", vault).replace(LINEAGE, vault);
    let blocks: String = (0..size).map(|number| block(&address(number), "value = \"the-first-value\"")).collect();
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("terraform.tfstate"), state).unwrap();
    fs::write(folder.join("main.tf"), spell(&blocks)).unwrap();
}

/// Each has had five writes.
fn stacks_with_history(bench: &Bench, folder: &Path, size: usize) {
    (0..size).for_each(|number| rotated(&folder.join(format!("s{number}")), &format!("kv-s{number}"), 10));
    for number in 0..5 {
        let only = format!("{SECRET}{number}");
        let mut write =
            bench.program("tfmend", &["fix", "--only", &only, "--edit", "--write", "--yes", "--no-rehearse"]).unwrap();
        assert!(write.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
    }
}

fn wide_maps(_: &Bench, folder: &Path, size: usize) {
    for serial in [1, 2] {
        let settings: serde_json::Map<_, _> =
            (0..size).map(|it| (format!("K{it}"), json!(format!("{serial}-{it}")))).collect();
        let state = state_text(serial, &[item("acme_app.web", json!({"id": "web", "settings": settings}))]);
        fs::write(folder.join(format!("{serial}.tfstate")), state).unwrap();
    }
}
