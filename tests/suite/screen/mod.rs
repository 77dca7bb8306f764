//! The screen, driven by keys on an incident in one stack.

mod bad_input;
mod estate;
mod expiry;
#[cfg(unix)]
mod failures;
mod flows;
mod incident;
mod looks;
#[cfg(unix)]
mod planning;
mod random;
mod readable;
mod settings;
mod surgery;
#[cfg(unix)]
mod terminal;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::Regex;
use tfmend::backend::platform;
use tfmend::tui::{Driver, ScreenOptions, Theme};

use incident::OneStackDemo as Demo;

/// Each secret value in the demo's state starts so.
const SECRET: &str = "demo-value-of";
const OLD_VERSION: &str = "8092c1d4e5f64a7b9c0d1e2f3a4b5c6d";
const NEW_VERSION: &str = "51c0aa17be3344c2a1f09d8e7c6b5a49";

/// The demo's directory and cloud, opened as an operator's own: nothing is checked before `c`.
struct Incident {
    demo: Demo,
    state_file: PathBuf,
}

impl Incident {
    fn new() -> Self {
        let mut demo = Demo::stage().unwrap();
        (demo.inputs.live, demo.inputs.simulator) = (false, None);
        fs::remove_dir(demo.directory.join(".terraform")).unwrap();
        // With the demo's edit made, the rotated secret only needs a repoint.
        let file = demo.directory.join("main.tf");
        let ignoring = "shop.id\n\n  lifecycle {\n    ignore_changes = [value]\n  }\n}";
        fs::write(&file, fs::read_to_string(&file).unwrap().replacen("shop.id\n}", ignoring, 1)).unwrap();
        Self { state_file: demo.directory.join("terraform.tfstate"), demo }
    }

    /// A path beside the Terraform directory.
    fn path(&self, name: &str) -> PathBuf {
        self.demo.directory.with_file_name(name)
    }

    fn put(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn state(&self) -> String {
        fs::read_to_string(&self.state_file).unwrap()
    }

    fn edit_state(&self, change: impl FnOnce(&mut serde_json::Value)) {
        let mut state = serde_json::from_str(&self.state()).unwrap();
        change(&mut state);
        fs::write(&self.state_file, serde_json::to_string_pretty(&state).unwrap()).unwrap();
    }

    /// Moves the state behind a backend, with a script that stands in for Terraform.
    #[cfg(unix)]
    fn remote() -> Self {
        let mut incident = Self::new();
        incident.put("backend/stored", &incident.state());
        fs::remove_file(std::mem::replace(
            &mut incident.state_file,
            incident.demo.directory.with_file_name("backend/stored"),
        ))
        .unwrap();
        incident.put("demo/backend.tf", "terraform {\n  backend \"http\" {}\n}\n");
        incident
            .put("demo/.terraform/terraform.tfstate", r#"{"version": 3, "backend": {"type": "http", "config": {}}}"#);
        fs::create_dir(incident.path("bin")).unwrap();
        platform::link(&project("tests/suite/backend/stand-in.sh"), &incident.path("bin/terraform")).unwrap();
        let variables =
            [("PATH", "bin"), ("BACKEND", "backend")].map(|(name, to)| (name.into(), incident.path(to).into()));
        incident.demo.inputs.access.environment.extend(variables);
        incident
    }

    fn options(&self) -> ScreenOptions {
        ScreenOptions { is_demo: false, ..ScreenOptions::of_demo(&self.demo, theme("terminal")) }
    }

    fn demo_options(&self) -> ScreenOptions {
        let inputs = Arc::new(tfmend::workflow::Inputs { live: true, ..self.demo.inputs.clone() });
        ScreenOptions { inputs, is_demo: true, ..self.options() }
    }

    fn open(&self) -> Driver {
        open(self.options())
    }
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn theme(name: &str) -> Theme {
    Theme::find(name, Path::new("")).unwrap()
}

fn open(options: ScreenOptions) -> Driver {
    let mut screen = Driver::start(options, 80, 24);
    screen.settle();
    screen
}

#[track_caller]
fn shows(screen: &Driver, wanted: &str) {
    assert!(screen.text().contains(wanted), "no {wanted:?} in\n{}", screen.text());
}

#[track_caller]
fn lacks(screen: &Driver, unwanted: &str) {
    assert!(!screen.text().contains(unwanted), "{unwanted:?} in\n{}", screen.text());
}

/// Compares the frame with its file in `snapshots/`, whatever the day, the user and the machine.
#[track_caller]
fn snapshot(name: &str, screen: &Driver) {
    let (mut text, area) = (screen.text(), screen.buffer().area);
    let varying = [
        (r"\d{8}T\d{6}Z-[0-9a-f]{6}", "YYYYMMDDTHHMMSSZ-random"),
        (r"\d{4}-\d\d-\d\d", "YYYY-MM-DD"),
        (r"\d\d:\d\d", "HH:MM"),
        (r"@[0-9a-f]{8}", "@the-mark"),
        (r"\d\.\d s\)", "N.N s)"),
        // A path on Windows is quoted. A border after it keeps its place.
        (r"'(/scratch\\\S*)'( +│)", "$1  $2"),
        (r"'(/scratch\\\S*)'", "$1"),
        // The gap after a name depends on its length.
        (&format!("{}(.*?) *(│|\n)", regex::escape(&platform::who())), "user@host$1$2"),
    ];
    for (pattern, stand_in) in varying {
        text = Regex::new(pattern).unwrap().replace_all(&text, stand_in).into_owned();
    }
    let with_slashes = |path: &regex::Captures| path[0].replace(std::path::MAIN_SEPARATOR, "/");
    text = Regex::new(r"/scratch\S*").unwrap().replace_all(&text, with_slashes).into_owned();
    let name = format!("{name}-{}x{}", area.width, area.height);
    insta::with_settings!({snapshot_path => project("snapshots"), prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}
