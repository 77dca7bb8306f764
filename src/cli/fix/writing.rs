//! Asking for a yes, and writing.

use foldhash::HashSet;

use crate::backend::platform::Hold;
use crate::cli::console;
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::words::count;
use crate::workflow::{Permit, WriteOutcome, write_together};

/// Asks, unless told yes, and writes.
pub fn write(permit: &Permit, yes: bool) -> Result<()> {
    require_yes(std::slice::from_ref(permit), yes)?;
    write_after_yes(permit)
}

pub fn write_after_yes(permit: &Permit) -> Result<()> {
    // Ctrl-C waits until the operator has been told what became of the state.
    let hold = Hold::begin();
    // A plan that runs beside this may be holding back an earlier Ctrl-C.
    if hold.is_signal_waiting() {
        return Err(Problem::new("you stopped tfmend before the write", "run it again when you are ready"));
    }
    let written = console::with_progress("Writing the state", |_| permit.write());
    if let (Err(problem), true) = (&written, hold.is_signal_waiting()) {
        console::fail(problem);
    }
    written.map(|written| console::tell(&written.with_way_back()))
}

/// Writes all of them or none, and says what became of each.
pub fn write_all(permits: &[Permit]) -> Vec<WriteOutcome> {
    let _hold = Hold::begin();
    let outcomes = console::with_progress("Writing the state", |_| write_together(permits));
    let mut said = HashSet::default();
    for (permit, outcome) in permits.iter().zip(&outcomes) {
        let name = permit.review().session.loaded.source.name();
        let heading = (permits.len() > 1).then(|| Line::new(Tone::Heading, format!("== {name}")));
        match outcome {
            WriteOutcome::Written(written) => {
                // Each write has its own serial and backup. Only a warning can be the same.
                let is_new = |line: &&Line| match line.spans() {
                    [(Tone::Warning, text)] => said.insert(text.clone()),
                    _ => true,
                };
                console::tell(&Vec::from_iter(heading.into_iter().chain(written.lines.iter().filter(is_new).cloned())));
            }
            WriteOutcome::Failed(problem) => console::fail(problem),
            WriteOutcome::TakenBack => {
                console::tell(&[Line::plain(format!("{name} was written, and is undone again."))])
            }
            WriteOutcome::NotTried => {}
        }
    }
    outcomes
}

/// One question for all of them.
pub fn require_yes(permits: &[Permit], yes: bool) -> Result<()> {
    let (mut states, mut has_edits) = (0, false);
    for review in permits.iter().map(Permit::review) {
        states += usize::from(review.writable()?.changes_state());
        has_edits |= !review.files.is_empty();
    }
    let target = if states == 1 { "the state".to_owned() } else { count(states, "state") };
    let question = match (states, has_edits) {
        (_, false) => format!("Write this to {target}?"),
        (0, true) => "Make these edits?".to_owned(),
        (_, true) => format!("Make these edits, and write this to {target}?"),
    };
    match if yes { Some(true) } else { console::confirm(&question) } {
        Some(true) => Ok(()),
        Some(false) => Err(Problem::new("you did not say yes", "run it again when you are ready")),
        None => Err(Problem::new(
            "a write needs a yes, and there is no terminal to ask on",
            "read the diff, then add --yes",
        )),
    }
}
