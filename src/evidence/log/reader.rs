//! One pass over a log.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use super::address::LoggedAddress;
use super::catalog::ErrorKind;
use super::change::ValueChange;
use super::matched::MatchedError;
use super::message::{LogMessage, MessageKind};
use super::progress::{Activity, ProgressLine};
use super::unit::Unit;
use super::wrapper::{LogLine, unwrap};
use super::{excerpt, terraform};
use crate::state::Address;

/// How many lines a message may run on for, past its anchor.
const LINES_AFTER: usize = 80;

#[derive(Default)]
struct LogReader {
    errors: Vec<MatchedError>,
    progress: Vec<ProgressLine>,
    is_debug: bool,
    /// Each unit has its own open message, because their lines can alternate.
    open: Vec<LogMessage>,
    /// The hashes of the errors already read.
    seen: HashSet<u64>,
    /// The instances whose change has begun and not ended, with their ids before it.
    under_way: HashMap<(Unit, Address), Option<String>>,
    /// The instances that were created, each with the number of errors read until then.
    created: HashMap<(Unit, Address), usize>,
}

pub fn read(text: &str) -> (Vec<MatchedError>, Vec<ProgressLine>) {
    let is_debug =
        ["[DEBUG]", "[TRACE]"].iter().any(|level| memchr::memmem::find(text.as_bytes(), level.as_bytes()).is_some());
    let mut reader = LogReader { is_debug, ..LogReader::default() };
    let mut at = 0;
    while let Some(excerpt) = excerpt::next(text, at) {
        at = excerpt.start;
        let mut lines_left = LINES_AFTER;
        while let Some((raw, next)) = excerpt::line_at(text, at) {
            let lines = unwrap(raw);
            if at > excerpt.anchor && (lines_left == 0 || lines.first().is_some_and(|line| reader.ends_at(line))) {
                break;
            }
            lines_left = lines_left.saturating_sub(1);
            for line in lines {
                if reader.take(line) == Some(MessageKind::Error) {
                    lines_left = LINES_AFTER;
                }
            }
            at = next;
        }
        std::mem::take(&mut reader.open).into_iter().for_each(|message| reader.close(message));
    }
    let errors = reader.errors.into_iter().enumerate();
    let errors = errors.filter(|(position, error)| !is_created_again(error, *position, &reader.created));
    (without_repeats(errors.map(|(_, error)| error).collect()), reader.progress)
}

impl LogReader {
    /// Whether no open message can go on with this line, or after it.
    fn ends_at(&self, line: &LogLine) -> bool {
        let mut open = self.open.iter().filter(|message| message.is_open());
        open.all(|message| {
            message.unit == line.unit && LogMessage::begun_by(line.unit, &line.text, Some(message)).is_some()
        })
    }

    /// Gives the kind of the message that the line begins.
    fn take(&mut self, LogLine { unit, text }: LogLine) -> Option<MessageKind> {
        let mut current = self.open.iter().position(|message| message.unit == unit).map(|at| self.open.remove(at));
        let begun = LogMessage::begun_by(unit, &text, current.as_ref());
        let kind = begun.as_ref().map(|message| message.kind);
        if let Some(ended) = current.take_if(|message| begun.is_some() || !message.is_open()) {
            self.close(ended);
        }
        self.open.push(begun.unwrap_or_else(|| {
            let mut message = current.unwrap_or_else(|| LogMessage::loose(unit));
            message.add(&text);
            message
        }));
        kind
    }

    fn close(&mut self, message: LogMessage) {
        if message.kind == MessageKind::Progress {
            return self.take_progress(&message).unwrap_or_default();
        }
        if !self.seen.insert(self.seen.hasher().hash_one(&message)) {
            return;
        }
        let Some(mut error) = MatchedError::of(&message) else { return };
        // In a plan or a debug log, text under no heading is a value or a response's body.
        let is_stray = message.kind == MessageKind::Loose && (self.is_debug || !self.progress.is_empty());
        match &mut error.at {
            None if is_stray => return,
            Some(at) if !at.exact => self.sharpen(message.unit, at),
            _ => {}
        }
        self.errors.push(error);
    }

    /// Where only the block is given, the one instance of it that never finished is the one that failed.
    fn sharpen(&self, unit: Unit, at: &mut LoggedAddress) {
        let mut unfinished = self.under_way.keys().filter(|(other, address)| *other == unit && at.is_in_block(address));
        if let (Some((_, address)), None) = (unfinished.next(), unfinished.next()) {
            *at = LoggedAddress { address: address.clone(), exact: true };
        }
    }

    fn take_progress(&mut self, message: &LogMessage) -> Option<()> {
        let (line, id) = ProgressLine::parse(message.unit, &message.text)?;
        let key = (line.unit, line.address.clone());
        match line.activity {
            Activity::Vanished => self.errors.push(MatchedError::of_progress(terraform::VANISHED, &line)),
            Activity::Creating | Activity::Modifying | Activity::Destroying => _ = self.under_way.insert(key, id),
            Activity::Modified => {
                let ids = self.under_way.remove(&key).flatten().zip(id).filter(|(old, new)| old != new);
                let change = ids.map(|(old, new)| ValueChange::new(&old, &new));
                self.errors
                    .extend(change.map(|change| MatchedError::of_progress(terraform::NEW_ID, &line).with(change)));
            }
            Activity::Created => {
                self.under_way.remove(&key);
                self.created.insert(key, self.errors.len());
            }
            Activity::Destroyed => _ = self.under_way.remove(&key),
            Activity::Refreshing | Activity::ToBeDestroyed => {}
        }
        self.progress.push(line);
        Some(())
    }
}

/// Whether an instance vanished and was then created. The state no longer holds the object that vanished.
fn is_created_again(error: &MatchedError, position: usize, created: &HashMap<(Unit, Address), usize>) -> bool {
    let errors_before_creation = |at: &LoggedAddress| created.get(&(error.unit, at.address.clone()));
    error.pattern.kind == ErrorKind::Terraform(terraform::TerraformError::Vanished)
        && error.at.as_ref().and_then(errors_before_creation).is_some_and(|&count| position < count)
}

/// A run repeats an error in its summaries and debug entries, some of them without the unit or the address.
fn without_repeats(mut errors: Vec<MatchedError>) -> Vec<MatchedError> {
    let mut seen = HashSet::new();
    for error in &errors {
        let (no_unit, at) = (Unit::default(), &error.at);
        let echoes = [(no_unit, at.clone()), (error.unit, None), (no_unit, None)];
        let echoes = echoes.map(|(unit, at)| MatchedError { unit, at, ..error.clone() });
        seen.extend(echoes.into_iter().filter(|echo| echo != error));
    }
    errors.retain(|error| seen.insert(error.clone()));
    errors
}
