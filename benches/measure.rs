//! Generated states, the programs under test, and timing them by turns.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const ROUNDS: usize = 9;

pub struct Bench {
    pub scratch: TempDir,
    /// Where the lab keeps its providers.
    pub plugins: PathBuf,
    path: Vec<PathBuf>,
}

/// A command to time, the exit code that shows it did its job, and what to do before each run.
pub struct Entrant<'a> {
    pub name: String,
    pub command: Option<Command>,
    pub code: i32,
    pub before: &'a dyn Fn(),
}

impl Bench {
    pub fn new() -> Self {
        let home = PathBuf::from(std::env::var_os("HOME").unwrap_or_default());
        let lab = std::env::var_os("TFMEND_LAB").map_or_else(|| home.join(".cache/tfmend-lab"), PathBuf::from);
        let system = std::env::var_os("PATH").unwrap_or_default();
        let path = std::iter::once(lab.join("env/bin")).chain(std::env::split_paths(&system)).collect();
        Self { scratch: TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), plugins: lab.join("env/plugins"), path }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Made once, and kept between runs: the same count always gives the same bytes.
    pub fn state(&self, instances: usize) -> PathBuf {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{instances}.tfstate"));
        if !path.exists() {
            let (script, partial) =
                (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/make-state"), self.file("partial"));
            let mut make = Command::new("python3");
            assert!(
                make.arg(script)
                    .arg(instances.to_string())
                    .stdout(File::create(&partial).unwrap())
                    .status()
                    .unwrap()
                    .success()
            );
            fs::rename(partial, &path).unwrap();
        }
        path
    }

    /// `None` for a peer that is not installed.
    pub fn program(&self, name: &str, arguments: &[&str]) -> Option<Command> {
        let installed = || self.path.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
        let mut command =
            Command::new(if name == "tfmend" { env!("CARGO_BIN_EXE_tfmend").into() } else { installed()? });
        command.args(arguments).current_dir(self.scratch.path()).env_clear().stdin(Stdio::null());
        command.env("PATH", std::env::join_paths(&self.path).unwrap()).env("HOME", self.scratch.path());
        command.env("TFMEND_HOME", self.file("home")).env("CHECKPOINT_DISABLE", "1");
        Some(command)
    }

    pub fn entrant(&self, name: &str, program: &str, arguments: &[&str], code: i32) -> Entrant<'static> {
        Entrant { name: name.to_owned(), command: self.program(program, arguments), code, before: &|| {} }
    }

    /// What `scan --format json` finds, to show that the time is that of a right answer.
    pub fn findings(mut scan: Command) -> usize {
        let report: serde_json::Value = serde_json::from_slice(&scan.output().unwrap().stdout).unwrap();
        report["findings"].as_array().unwrap().len()
    }
}

/// Runs them by turns, so that a busy moment hits all alike, and prints each median beside the first.
pub fn race(mut entrants: Vec<Entrant>) {
    let mut times = vec![Vec::new(); entrants.len()];
    for _ in 0..ROUNDS {
        for (entrant, times) in entrants.iter_mut().zip(&mut times) {
            let Some(command) = &mut entrant.command else { continue };
            (entrant.before)();
            let start = Instant::now();
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
            times.push(start.elapsed());
            assert_eq!(status.code(), Some(entrant.code), "{}", entrant.name);
        }
    }
    let medians: Vec<_> = times.into_iter().map(median).collect();
    for (entrant, time) in entrants.iter().zip(&medians) {
        match time.zip(medians[0]) {
            Some((time, first)) => {
                report(&entrant.name, format!("{}  {:>5.1} ×", milliseconds(time), time.div_duration_f64(first)))
            }
            None => report(&entrant.name, "not installed; run tests/lab/setup"),
        }
    }
}

pub fn median(mut times: Vec<Duration>) -> Option<Duration> {
    times.sort();
    times.get(times.len() / 2).copied()
}

pub fn milliseconds(time: Duration) -> String {
    format!("{:>8.1} ms", time.as_secs_f64() * 1000.0)
}

pub fn report(name: &str, result: impl std::fmt::Display) {
    println!("  {name:<58}{result}");
}
