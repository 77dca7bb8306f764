//! Results go to standard output, and everything else to standard error.

use std::io::{self, BufRead, ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crossterm::style::{ContentStyle, Stylize};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::diagnosis::Kind;
use crate::problem::{Problem, Result, Touched};
use crate::quote;
use crate::render::{Line, Tone, wrapping};
use crate::workflow::{Inputs, MultiStateScan};

/// The latest one. It steps aside for a message that comes during the work.
static SPINNER: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A closed pipe means that the reader has seen enough.
pub fn print_text(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Problem::new(format!("the output cannot be written: {error}"), "send it somewhere else"))
        }
        _ => Ok(()),
    }
}

pub fn print(lines: &[Line]) -> Result<()> {
    print_text(&painted(lines, io::stdout().is_terminal()))
}

pub fn tell(lines: &[Line]) {
    let write = || _ = io::stderr().write_all(painted(lines, io::stderr().is_terminal()).as_bytes());
    match &*SPINNER.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(spinner) => spinner.suspend(write),
        None => write(),
    }
}

pub fn warn(warnings: &[String]) {
    tell(
        &warnings
            .iter()
            .map(|warning| Line::new(Tone::Warning, "Warning: ").with(Tone::Plain, warning))
            .collect::<Vec<_>>(),
    );
}

pub fn fail(problem: &Problem) {
    let mut what = problem.what.lines();
    let mut lines = vec![Line::new(Tone::Danger, "Error: ").with(Tone::Plain, what.next().unwrap_or_default())];
    lines.extend(what.map(Line::plain));
    lines.extend([
        Line::plain(problem.touched.to_string()),
        Line::new(Tone::Heading, "Next: ").with(Tone::Plain, &problem.next),
    ]);
    tell(&lines);
}

/// clap exits 2 on a usage error, which here means findings.
pub fn usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() {
        let _ = error.print();
        return ExitCode::SUCCESS;
    }
    let mut lines: Vec<_> = error.to_string().lines().map(Line::plain).collect();
    lines.push(Line::plain(Touched::No.to_string()));
    tell(&lines);
    ExitCode::FAILURE
}

/// `None` where nobody is there to ask.
pub fn confirm(question: &str) -> Option<bool> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return None;
    }
    let _ = write!(io::stderr(), "{question} [y/N] ");
    let answer = io::stdin().lock().lines().next().and_then(io::Result::ok).unwrap_or_default();
    Some(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

/// Runs slow work, which can say what it is doing. Quick work shows nothing.
pub fn with_progress<T>(first: &str, work: impl FnOnce(&(dyn Fn(&str) + Sync)) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(&|_| {});
    }
    let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::hidden().with_style(style).with_message(first.to_owned());
    *SPINNER.lock().unwrap_or_else(PoisonError::into_inner) = Some(spinner.clone());
    let (finished, waiting) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let spinner = &spinner;
        scope.spawn(move || {
            if waiting.recv_timeout(Duration::from_millis(250)) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                spinner.set_draw_target(ProgressDrawTarget::stderr());
                spinner.enable_steady_tick(Duration::from_millis(100));
                let _ = waiting.recv();
                spinner.finish_and_clear();
            }
        });
        let outcome = work(&|message| spinner.set_message(quote::plain(message).into_owned()));
        drop(finished);
        outcome
    })
}

pub fn survey(sources: &[PathBuf], inputs: Arc<Inputs>) -> Result<&'static mut MultiStateScan> {
    let survey = with_progress("Reading the state", |say| MultiStateScan::take(sources, inputs, say))?;
    // The process is about to end, and freeing a large state piece by piece takes a tenth of the run.
    Ok(Box::leak(Box::new(survey)))
}

fn painted(lines: &[Line], is_terminal: bool) -> String {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    let colours = is_terminal && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb";
    let columns =
        is_terminal.then(crossterm::terminal::size).and_then(std::result::Result::ok).map(|(columns, _)| columns);
    let mut text = String::new();
    for line in lines.iter().flat_map(|line| rows(line, columns)) {
        match colours {
            true => text.extend(line.spans().iter().map(|(tone, span)| style(*tone).apply(span).to_string())),
            false => text.extend(line.spans().iter().map(|(_, span)| span.as_str())),
        }
        text.push('\n');
    }
    text
}

/// Prose breaks between words. A command or a diff stays one line, so that it can be copied.
fn rows(line: &Line, columns: Option<u16>) -> Vec<Line> {
    let is_prose = |(tone, text): &(Tone, String)| {
        !matches!(tone, Tone::Command | Tone::Added | Tone::Removed) && !text.contains(['`', '"'])
    };
    match columns.filter(|&columns| columns >= 40 && line.spans().iter().all(is_prose)) {
        Some(columns) => wrapping::wrapped(line, columns.into()),
        None => vec![line.clone()],
    }
}

fn style(tone: Tone) -> ContentStyle {
    let plain = ContentStyle::new();
    match tone {
        Tone::Plain => plain,
        Tone::Heading => plain.bold(),
        Tone::Muted => plain.dim(),
        Tone::Added | Tone::Good => plain.dark_green(),
        Tone::AddedPart => plain.dark_green().reverse(),
        Tone::Removed => plain.dark_red(),
        Tone::RemovedPart => plain.dark_red().reverse(),
        Tone::Warning | Tone::Kind(Kind::Outdated | Kind::Unverified) => plain.dark_yellow(),
        Tone::Danger | Tone::Kind(_) => plain.dark_red().bold(),
        Tone::Command => plain.dark_cyan(),
    }
}
