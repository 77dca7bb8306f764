//! The real binary, in a folder and an environment of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::{Item, PASSWORD, spell, state_text};
use crate::server::Server;

pub const STATE: &str = "terraform.tfstate";

pub struct Desk {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn in_tests(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)
}

impl Desk {
    pub fn empty() -> Self {
        Self { folder: TempDir::new().unwrap(), variables: Vec::new() }
    }

    pub fn of(items: &[Item]) -> Self {
        let desk = Self::empty();
        desk.put(STATE, state_text(7, items));
        desk
    }

    pub fn connected(self, server: &Server) -> Self {
        Self { variables: server.variables(), ..self }
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.variables.push((variable.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear().envs(self.variables.clone()).stdin(Stdio::null());
        // Without it, a program on Windows cannot open a socket.
        command.envs(std::env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)));
        command.env("TFMEND_HOME", self.path("home")).env("HOME", self.path("home")).env("PATH", self.path("bin"));
        command
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_tfmend"));
        command.args(shlex::split(&spell(line)).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        println!("$ tfmend {}", spell(line));
        Ran::of(&mut self.command(line))
    }

    /// A subcommand on the desk's state.
    pub fn on_state(&self, subcommand: &str, flags: &str) -> Ran {
        self.run(&format!("{subcommand} {STATE} {flags}"))
    }

    /// Each as `ADDRESS kind repair`.
    pub fn findings(&self, flags: &str) -> Vec<String> {
        summaries(&self.on_state("scan", &format!("--format json {flags}")).json()["findings"])
    }
}

pub fn summaries(findings: &Value) -> Vec<String> {
    let line = |finding: &Value| ["address", "kind", "repair"].map(|field| finding[field].as_str().unwrap()).join(" ");
    findings.as_array().unwrap().iter().map(line).collect()
}

impl Ran {
    /// No run may panic, show a secret or a credential, or send the terminal a control character.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let all = format!("{out}{err}");
        println!("{all}");
        for forbidden in [PASSWORD, "-credential", "panicked"] {
            assert!(!all.contains(forbidden), "{forbidden}");
        }
        assert!(!all.contains(|c: char| (c.is_control() && !"\n\t".contains(c)) || c == '\u{202e}'));
        Self { code: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code));
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(format!("{}{}", self.out, self.err).contains(&spell(text)), "it does not say {text:?}");
        self
    }

    /// An error tells what failed, whether the state was touched, and what to do next.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        self.exits(1).says(cause).says("The state was not touched.").says("Next: ")
    }

    pub fn json(&self) -> Value {
        self.out.parse().unwrap()
    }
}
