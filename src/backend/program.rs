//! Running terraform, tofu or terragrunt: without a shell, questions, debug logs or stray arguments.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::complaint::Complaint;
use super::{Access, Binary, platform};
use crate::problem::{Problem, Result};
use crate::state::SIZE_LIMIT;

/// `TF_CLI_ARGS_state_push=-force` would lose a colleague's work, and a debug log holds the state.
const CLEARED_PREFIXES: [&str; 2] = ["TF_CLI_ARGS", "TF_LOG"];
/// After the first: those that would point Terragrunt at other units, or let it create a backend's storage.
const CLEARED: [&str; 12] = [
    "TF_WORKSPACE",
    "TG_ALL",
    "TG_GRAPH",
    "TG_WORKING_DIR",
    "TERRAGRUNT_WORKING_DIR",
    "TG_CONFIG",
    "TERRAGRUNT_CONFIG",
    "TG_FILTER",
    "TG_FILTERS_FILE",
    "TG_FILTER_AFFECTED",
    "TG_JSON_OUT_DIR",
    "TG_BACKEND_BOOTSTRAP",
];
const SET: [(&str, &str); 3] = [("TF_INPUT", "0"), ("CHECKPOINT_DISABLE", "1"), ("TG_TF_FORWARD_STDOUT", "true")];
const ERRORS_LIMIT: u64 = 4 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long the pipes may stay open after the program ended. Something that a hook started can hold them for ever.
const LINGER_LIMIT: Duration = Duration::from_secs(2);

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
    /// tfmend ended it.
    pub was_stopped: bool,
    pub output: Vec<u8>,
    pub complaint: Complaint,
}

impl<'a> Program<'a> {
    pub fn new(binary: Binary, access: &'a Access, directory: &Path, arguments: &[&str]) -> Self {
        Self::named(binary.name(), binary, access, directory, arguments)
    }

    /// For the program that `binary` itself would run, such as Terragrunt's Terraform.
    pub fn named(name: &str, binary: Binary, access: &'a Access, directory: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(access.behind_wrapper(name).unwrap_or_else(|| name.into()));
        command.args(arguments).current_dir(directory).envs(&access.environment).envs(SET);
        for name in env::vars_os().map(|(name, _)| name).chain(access.environment.keys().cloned()) {
            let text = name.to_string_lossy();
            if CLEARED.contains(&&*text) || CLEARED_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
                command.env_remove(&name);
            }
        }
        let title = format!("{name} {}", arguments.join(" "));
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

    /// Has Terragrunt pass over a wrapper too. `engine` is the program that it runs.
    pub fn without_wrapper(mut self, engine: Option<&str>) -> Self {
        if let Some(real) = engine.and_then(|engine| self.access.behind_wrapper(engine)) {
            self.command.env("TG_TF_PATH", real);
        }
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
    pub fn run(self) -> Result<Finished> {
        self.run_watched(&mut |_| ())
    }

    /// Gives `watch` the output so far, whenever that grows.
    pub fn run_watched(mut self, watch: &mut dyn FnMut(&[u8])) -> Result<Finished> {
        let started = Instant::now();
        let input = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let spawned = self.command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| self.cannot_start(&error))?;
        let _watchdog = platform::Watchdog::over(&child, self.shielded_until.is_some());
        let (stdin, text) = (child.stdin.take(), self.input);
        let (status, [output, errors]) = thread::scope(|scope| {
            scope.spawn(move || stdin.zip(text).map(|(mut pipe, text)| pipe.write_all(text.as_bytes())));
            self.collect(&mut child, watch)
        });
        let outcome = status.as_ref().map_or_else(ToString::to_string, ToString::to_string);
        self.access.commands.record(format!("{} ({outcome}, {:.1} s)", self.title, started.elapsed().as_secs_f32()));
        let complaint = Complaint::new(self.binary, self.title, outcome, &errors);
        let was_stopped = status.is_err();
        Ok(Finished { succeeded: status.is_ok_and(|status| status.success()), was_stopped, output, complaint })
    }

    /// Waits for the program, and gathers its output and its errors.
    fn collect(&self, child: &mut Child, watch: &mut dyn FnMut(&[u8])) -> (io::Result<ExitStatus>, [Vec<u8>; 2]) {
        let (sender, pieces) = mpsc::channel();
        forward(child.stdout.take(), 0, SIZE_LIMIT + 1, sender.clone());
        forward(child.stderr.take(), 1, ERRORS_LIMIT, sender);
        let mut gathered = [Vec::new(), Vec::new()];
        let mut gather = |(pipe, piece): PipeChunk| {
            gathered[pipe].extend(piece);
            watch(&gathered[0]);
        };
        let status = loop {
            match pieces.recv_timeout(POLL_INTERVAL) {
                Ok(piece) => gather(piece),
                Err(RecvTimeoutError::Timeout) => {}
                // The pipes close a moment before the program ends.
                Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL_INTERVAL / 10),
            }
            if let Some(status) = self.ending(child).transpose() {
                break status;
            }
        };
        let deadline = Instant::now() + LINGER_LIMIT;
        // What has already arrived is taken also after the deadline.
        while let Ok(piece) = pieces.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            gather(piece);
        }
        (status, gathered)
    }

    /// How the program ended, if it has. One that must stop is ended here, which is an error.
    fn ending(&self, child: &mut Child) -> io::Result<Option<ExitStatus>> {
        let reason = match (child.try_wait()?, self.shielded_until) {
            (None, Some(stop)) if stop() => "stopped",
            (None, Some(_)) if platform::waits_for_terminal(child) => "it asked for the terminal; log in beforehand",
            (status, _) => return Ok(status),
        };
        platform::kill_shielded(child);
        child.wait().and(Err(io::Error::other(reason)))
    }

    fn cannot_start(&self, error: &io::Error) -> Problem {
        self.access.commands.record(format!("{} (not started: {error})", self.title));
        let name = self.command.get_program().to_string_lossy();
        let what = match error.kind() {
            ErrorKind::NotFound => format!("`{name}` was not found on the PATH"),
            _ => format!("`{name}` could not be started: {error}"),
        };
        Problem::new(what, "install it, choose another program with --binary, or give a file saved with `state pull`")
    }
}

/// Which pipe, and some bytes from it.
type PipeChunk = (usize, Vec<u8>);

/// Reads to the end, so that the program never blocks, and sends on no more than the limit.
fn forward(pipe: Option<impl Read + Send + 'static>, index: usize, limit: u64, sender: Sender<PipeChunk>) {
    let Some(pipe) = pipe else { return };
    thread::spawn(move || {
        let (mut kept, mut buffer) = (pipe.take(limit), vec![0; 64 << 10]);
        loop {
            match kept.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => break,
                Ok(size) => drop(sender.send((index, buffer[..size].to_vec()))),
            }
        }
        io::copy(&mut kept.into_inner(), &mut io::sink())
    });
}
