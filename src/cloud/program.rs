//! Running a cloud's own CLI to get a token.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::doubt::{CheckResult, Unanswered};
use super::{Environment, Secret, http};
use crate::stores::MASK;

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
    let mut command = Command::new(program);
    command.args(arguments);
    logged(command, &arguments.join(" "), environment, next_step)
}

/// The same for the operator's own command. It runs where Terraform does, and its arguments may hold a credential.
pub fn run_as_configured(
    program: &Path,
    arguments: &[&str],
    environment: &Environment,
    next_step: &str,
) -> CheckResult<Secret> {
    let mut command = Command::new(program);
    command.args(arguments);
    if let Some(root) = environment.provider.root.as_ref().filter(|root| root.is_dir()) {
        command.current_dir(root);
    }
    logged(command, MASK, environment, next_step)
}

fn logged(command: Command, shown_arguments: &str, environment: &Environment, next_step: &str) -> CheckResult<Secret> {
    let name = Path::new(command.get_program()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let printed = output(command, &name, environment, next_step);
    let outcome = printed.as_ref().map_or_else(|doubt| &*doubt.why, |_| "succeeded");
    environment.commands.record(format!("{name} {shown_arguments} ({outcome})"));
    printed
}

fn output(mut command: Command, name: &str, environment: &Environment, next_step: &str) -> CheckResult<Secret> {
    let failed = |how| Unanswered::new(format!("{name} {how}"), next_step);
    command.env_clear().envs(environment.all());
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
