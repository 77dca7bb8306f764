//! One pass over a log.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use super::address::LoggedAddress;
use super::catalog::ErrorKind;
use super::change::ValueChange;
use super::classes::ErrorClass;
use super::matched::MatchedError;
use super::message::{LogMessage, MessageKind};
use super::plan_text::PlanText;
use super::printed_change::PrintedChange;
use super::progress::{Activity, ProgressLine};
use super::structure::Verb;
use super::under_way::UnderWay;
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
    under_way: UnderWay,
    plan: PlanText,
    /// The instances that were created, each with the number of errors read until then.
    created: HashMap<(Unit, Address), usize>,
}

pub fn read(text: &str) -> (Vec<MatchedError>, Vec<ProgressLine>, Vec<PrintedChange>) {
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
            lines_left = if reader.plan.is_open() { LINES_AFTER } else { lines_left.saturating_sub(1) };
            for line in &lines {
                if reader.take(line) == Some(MessageKind::Error) {
                    lines_left = LINES_AFTER;
                }
            }
            at = next;
        }
        reader.plan.close();
        std::mem::take(&mut reader.open).into_iter().for_each(|message| reader.close(message));
    }
    let errors = reader.errors.into_iter().enumerate();
    let errors = errors.filter(|(position, error)| !is_created_again(error, *position, &reader.created));
    (
        without_echoes(without_repeats(errors.map(|(_, error)| error).collect())),
        reader.progress,
        reader.plan.into_changes(),
    )
}

impl LogReader {
    /// Whether no open message can go on with this line, or after it. An item in a list of errors has no anchor of its
    /// own, so an error does not end the excerpt.
    fn ends_at(&self, line: &LogLine) -> bool {
        let is_ended = |message: &LogMessage| {
            message.unit == line.unit
                && LogMessage::begun_by(line, Some(message)).is_some_and(|begun| begun.kind != MessageKind::Error)
        };
        !self.plan.is_open() && self.open.iter().filter(|message| message.is_open()).all(is_ended)
    }

    /// Gives the kind of the message that the line begins.
    fn take(&mut self, line: &LogLine) -> Option<MessageKind> {
        let (unit, text) = (line.unit, &line.text);
        self.errors.extend(self.plan.take(unit, text));
        let mut current = self.open.iter().position(|message| message.unit == unit).map(|at| self.open.remove(at));
        let begun = LogMessage::begun_by(line, current.as_ref());
        let kind = begun.as_ref().map(|message| message.kind);
        if let Some(ended) = current.take_if(|message| begun.is_some() || !message.is_open()) {
            self.close(ended);
        }
        self.open.push(begun.unwrap_or_else(|| {
            let mut message = current.unwrap_or_else(|| LogMessage::loose(unit));
            message.add(text);
            message
        }));
        kind
    }

    fn close(&mut self, message: LogMessage) {
        if message.kind == MessageKind::Progress {
            return self.take_progress(&message).unwrap_or_default();
        }
        if message.is_only_heading() || !self.seen.insert(self.seen.hasher().hash_one(&message)) {
            return;
        }
        let Some(mut error) = MatchedError::of(&message) else { return };
        // In a plan or a debug log, text under no heading is a value or a response's body.
        let is_stray = message.kind == MessageKind::Loose && (self.is_debug || !self.progress.is_empty());
        if is_stray && error.at.is_none() {
            return;
        }
        self.under_way.place(&mut error, &message.text);
        self.errors.push(error);
    }

    fn take_progress(&mut self, message: &LogMessage) -> Option<()> {
        let (line, id) = ProgressLine::parse(message.unit, &message.text)?;
        let (unit, address) = (line.unit, line.address.clone());
        let mut begin = |verb| self.under_way.begin(unit, &address, verb, id.clone());
        match line.activity {
            Activity::Creating => begin(Verb::Create),
            Activity::Modifying => begin(Verb::Update),
            Activity::Destroying | Activity::DestroyingDeposed => begin(Verb::Delete),
            Activity::Vanished => self.errors.push(MatchedError::at(terraform::VANISHED, unit, address)),
            Activity::Modified => {
                let ids = self.under_way.finish(unit, &address).zip(id).filter(|(old, new)| old != new);
                let change = ids.map(|(old, new)| ValueChange::new(&old, &new));
                self.errors
                    .extend(change.map(|change| MatchedError::at(terraform::NEW_ID, unit, address).with(change)));
            }
            Activity::Created => {
                self.under_way.finish(unit, &address);
                self.created.insert((unit, address), self.errors.len());
            }
            Activity::Destroyed | Activity::DestroyedDeposed => _ = self.under_way.finish(unit, &address),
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
    let hasher = foldhash::quality::RandomState::default();
    let key = |error: &MatchedError, unit: Unit, at: &Option<LoggedAddress>| {
        let MatchedError { pattern, named, change, attribute, provider, structure, .. } = error;
        let words = (error.is_general() && error.at.is_none()).then_some(&structure.words);
        hasher.hash_one((pattern, named, change, attribute, provider, words, unit, at))
    };
    let mut seen = HashSet::new();
    for error in &errors {
        let (no_unit, own) = (Unit::default(), key(error, error.unit, &error.at));
        let echoes = [key(error, no_unit, &error.at), key(error, error.unit, &None), key(error, no_unit, &None)];
        seen.extend(echoes.into_iter().filter(|echo| *echo != own));
    }
    errors.retain(|error| seen.insert(key(error, error.unit, &error.at)));
    errors
}

/// A pipeline adds errors of its own, such as "Process completed with exit code 1". They have no address.
fn without_echoes(mut errors: Vec<MatchedError>) -> Vec<MatchedError> {
    let is_vague = |error: &MatchedError| error.is_general() && error.at.is_none();
    let placed: HashSet<_> =
        errors.iter().filter(|error| !is_vague(error)).map(|error| error.structure.class).collect();
    let is_noise = |error: &MatchedError| is_vague(error) && error.structure.class == ErrorClass::NotUnderstood;
    let has_more = !errors.iter().all(is_noise);
    errors.retain(|error| !(is_vague(error) && placed.contains(&error.structure.class) || is_noise(error) && has_more));
    errors
}
