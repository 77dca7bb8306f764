//! Running a cloud's own CLI to get a token.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::doubt::{CheckResult, Unanswered};
use super::{Environment, Secret, http};

pub fn find(name: &str, environment: &Environment) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };
    std::env::split_paths(environment.path("PATH")?)
        // A relative entry would run a file from the folder under repair.
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{name}{ending}"))))
        .find(|path| path.is_file())
}

/// What the program prints, trimmed. Its errors are dropped unread, as they may quote a credential.
pub fn run(program: &Path, arguments: &[&str], environment: &Environment, next_step: &str) -> CheckResult<Secret> {
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let printed = output(program, &name, arguments, environment, next_step);
    let outcome = printed.as_ref().map_or_else(|doubt| &*doubt.why, |_| "succeeded");
    environment.commands.record(format!("{name} {} ({outcome})", arguments.join(" ")));
    printed
}

fn output(
    program: &Path,
    name: &str,
    arguments: &[&str],
    environment: &Environment,
    next_step: &str,
) -> CheckResult<Secret> {
    let failed = |how| Unanswered::new(format!("{name} {how}"), next_step);
    let mut command = Command::new(program);
    command.args(arguments).env_clear().envs(environment.all());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(|_| failed("could not be started"))?;
    let (sender, receiver) = mpsc::channel();
    let output = child.stdout.take();
    thread::spawn(move || {
        // Room enough that growing leaves no copy behind.
        let mut text = Secret::new(String::with_capacity(1 << 16));
        if output.is_some_and(|output| output.take(1 << 20).read_to_string(&mut text).is_ok()) {
            sender.send(text).ok();
        }
    });
    // These programs take seconds to start, and may sign in first.
    let deadline = Instant::now() + 4 * http::time_limit(environment);
    let status = loop {
        match child.try_wait() {
            Ok(Some(status)) => break status,
            Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(10)),
            _ => {
                child.kill().and_then(|()| child.wait()).ok();
                return Err(failed("did not finish in time"));
            }
        }
    };
    let text = receiver.recv_timeout(Duration::from_secs(2)).ok().filter(|_| status.success());
    text.map(|text| Secret::new(text.trim().to_owned()))
        .filter(|text| !text.is_empty())
        .ok_or_else(|| failed("gave no credentials"))
}
