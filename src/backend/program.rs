//! Running terraform, tofu or terragrunt: without a shell, questions, debug logs or stray arguments.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::complaint::Complaint;
use super::{Access, Binary, platform};
use crate::problem::{Problem, Result};
use crate::state::SIZE_LIMIT;

/// `TF_CLI_ARGS_state_push=-force` would lose a colleague's work, and a debug log holds the state.
const CLEARED_PREFIXES: [&str; 2] = ["TF_CLI_ARGS", "TF_LOG"];
/// The last three would point Terragrunt at other units.
const CLEARED: [&str; 4] = ["TF_WORKSPACE", "TG_ALL", "TG_GRAPH", "TG_WORKING_DIR"];
const SET: [(&str, &str); 3] = [("TF_INPUT", "0"), ("CHECKPOINT_DISABLE", "1"), ("TG_TF_FORWARD_STDOUT", "true")];

pub struct Program<'a> {
    binary: Binary,
    access: &'a Access,
    command: Command,
    /// The command as it may be shown.
    title: String,
    input: Option<&'a str>,
    shielded_until: Option<&'a dyn Fn() -> bool>,
}

/// It has no `Debug`, as the output can be a state.
pub struct Finished {
    pub succeeded: bool,
    pub output: Vec<u8>,
    pub complaint: Complaint,
}

impl<'a> Program<'a> {
    pub fn new(binary: Binary, access: &'a Access, directory: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(binary.name());
        command.args(arguments).current_dir(directory).envs(&access.environment).envs(SET);
        for name in env::vars_os().map(|(name, _)| name).chain(access.environment.keys().cloned()) {
            let text = name.to_string_lossy();
            if CLEARED.contains(&&*text) || CLEARED_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
                command.env_remove(&name);
            }
        }
        let title = format!("{} {}", binary.name(), arguments.join(" "));
        Self { binary, access, command, title, input: None, shielded_until: None }
    }

    /// Adds arguments that are never logged or shown, as a `-var` can hold a secret.
    pub fn private_arguments(mut self, arguments: &[OsString]) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn variable(mut self, name: &str, value: Option<&str>) -> Self {
        match value {
            Some(value) => self.command.env(name, value),
            None => self.command.env_remove(name),
        };
        self
    }

    pub fn input(self, text: &'a str) -> Self {
        Self { input: Some(text), ..self }
    }

    /// Keeps the terminal's signals from the program. It is ended only once `stop` says so.
    pub fn shielded_until(mut self, stop: &'a dyn Fn() -> bool) -> Self {
        platform::shield(&mut self.command);
        Self { shielded_until: Some(stop), ..self }
    }

    /// The output of a program that has to succeed.
    pub fn output(self) -> Result<Vec<u8>> {
        let finished = self.run()?;
        if finished.succeeded { Ok(finished.output) } else { Err(finished.complaint.problem()) }
    }

    /// An error means that the program never started.
    pub fn run(mut self) -> Result<Finished> {
        let started = Instant::now();
        let input = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let spawned = self.command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| self.cannot_start(&error))?;
        let (stdin, stdout, stderr, text) = (child.stdin.take(), child.stdout.take(), child.stderr.take(), self.input);
        let (status, output, errors) = thread::scope(|scope| {
            scope.spawn(move || stdin.zip(text).map(|(mut pipe, text)| pipe.write_all(text.as_bytes())));
            let (output, errors) =
                (scope.spawn(|| drain(stdout, SIZE_LIMIT + 1)), scope.spawn(|| drain(stderr, 4 << 20)));
            (self.wait(&mut child), output.join().unwrap_or_default(), errors.join().unwrap_or_default())
        });
        let outcome = status.as_ref().map_or_else(ToString::to_string, ToString::to_string);
        self.access.commands.record(format!("{} ({outcome}, {:.1} s)", self.title, started.elapsed().as_secs_f32()));
        let complaint = Complaint::new(self.binary, self.title, outcome, &errors);
        Ok(Finished { succeeded: status.is_ok_and(|status| status.success()), output, complaint })
    }

    fn wait(&self, child: &mut Child) -> io::Result<ExitStatus> {
        let Some(stop) = self.shielded_until else { return child.wait() };
        let reason = loop {
            match child.try_wait()? {
                Some(status) => return Ok(status),
                None if stop() => break "cancelled",
                None if platform::waits_for_terminal(child) => break "it asked for the terminal; log in beforehand",
                None => thread::sleep(Duration::from_millis(10)),
            }
        };
        platform::kill_shielded(child);
        child.wait().and(Err(io::Error::other(reason)))
    }

    fn cannot_start(&self, error: &io::Error) -> Problem {
        self.access.commands.record(format!("{} (not started: {error})", self.title));
        let what = match error.kind() {
            ErrorKind::NotFound => format!("`{}` was not found on the PATH", self.binary.name()),
            _ => format!("`{}` could not be started: {error}", self.binary.name()),
        };
        Problem::new(what, "install it, choose another program with --binary, or give a file saved with `state pull`")
    }
}

/// Reads to the end, so that the program never blocks, and keeps no more than the limit.
fn drain(pipe: Option<impl Read>, limit: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        let _ = pipe.by_ref().take(limit).read_to_end(&mut bytes).and_then(|_| io::copy(&mut pipe, &mut io::sink()));
    }
    bytes
}
