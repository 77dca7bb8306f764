//! One pass over a log.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use super::address::LoggedAddress;
use super::catalog::ErrorKind;
use super::change::ValueChange;
use super::matched::MatchedError;
use super::message::{LogMessage, MessageKind};
use super::plan_text::PlanText;
use super::progress::{Activity, ProgressLine};
use super::structure::{ErrorClass, Verb};
use super::unit::Unit;
use super::wrapper::{LogLine, unwrap};
use super::{excerpt, terraform};
use crate::state::{Address, Mode};

/// How many lines a message may run on for, past its anchor.
const LINES_AFTER: usize = 80;

/// A unit, with the type and the name of a resource block.
type LoggedBlock = (Unit, String, String);

#[derive(Default)]
struct LogReader {
    errors: Vec<MatchedError>,
    progress: Vec<ProgressLine>,
    is_debug: bool,
    /// Each unit has its own open message, because their lines can alternate.
    open: Vec<LogMessage>,
    /// The hashes of the errors already read.
    seen: HashSet<u64>,
    /// By their blocks: the instances whose change has begun and not ended, with their ids before it.
    under_way: HashMap<LoggedBlock, HashMap<Address, (Verb, Option<String>)>>,
    plan: PlanText,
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
        reader.plan.close();
        std::mem::take(&mut reader.open).into_iter().for_each(|message| reader.close(message));
    }
    let errors = reader.errors.into_iter().enumerate();
    let errors = errors.filter(|(position, error)| !is_created_again(error, *position, &reader.created));
    (without_echoes(without_repeats(errors.map(|(_, error)| error).collect())), reader.progress)
}

impl LogReader {
    /// Whether no open message can go on with this line, or after it.
    fn ends_at(&self, line: &LogLine) -> bool {
        let mut open = self.open.iter().filter(|message| message.is_open());
        !self.plan.is_open()
            && open.all(|message| {
                message.unit == line.unit && LogMessage::begun_by(line.unit, &line.text, Some(message)).is_some()
            })
    }

    /// Gives the kind of the message that the line begins.
    fn take(&mut self, LogLine { unit, text }: LogLine) -> Option<MessageKind> {
        self.errors.extend(self.plan.take(unit, &text));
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
        if is_stray && error.at.is_none() {
            return;
        }
        self.add_change_under_way(&mut error);
        self.errors.push(error);
    }

    /// Where the error gives only a block, or no address, the one instance that never finished is the one that failed.
    fn add_change_under_way(&self, error: &mut MatchedError) {
        let (unit, structure) = (error.unit, &mut error.structure);
        let is_of_deletion = matches!(structure.verb, Some(Verb::Delete | Verb::Purge));
        let of_block =
            |address: &Address| self.under_way.get(&block_of(unit, address)).filter(|_| address.mode == Mode::Managed);
        let only = |changes: &mut dyn Iterator<Item = _>| changes.next().filter(|_| changes.next().is_none());
        let found = match &error.at {
            Some(at) if at.exact => of_block(&at.address).and_then(|changes| changes.get_key_value(&at.address)),
            Some(at) => only(&mut of_block(&at.address).into_iter().flatten()),
            None if is_of_deletion => {
                only(&mut self.under_way.iter().filter(|(it, _)| it.0 == unit).flat_map(|(_, it)| it))
            }
            None => None,
        };
        if let Some((address, (verb, _))) = found {
            structure.verb = structure.verb.filter(|verb| *verb == Verb::Purge).or(Some(*verb));
            error.at = Some(LoggedAddress { address: address.clone(), exact: true });
        }
    }

    /// Returns the id that the instance had when its change began.
    fn finish(&mut self, unit: Unit, address: &Address) -> Option<String> {
        let block = block_of(unit, address);
        let changes = self.under_way.get_mut(&block)?;
        let (_, id) = changes.remove(address)?;
        if changes.is_empty() {
            self.under_way.remove(&block);
        }
        id
    }

    fn take_progress(&mut self, message: &LogMessage) -> Option<()> {
        let (line, id) = ProgressLine::parse(message.unit, &message.text)?;
        let (unit, address) = (line.unit, line.address.clone());
        let mut begin = |verb| {
            self.under_way.entry(block_of(unit, &address)).or_default().insert(address.clone(), (verb, id.clone()));
        };
        match line.activity {
            Activity::Creating => begin(Verb::Create),
            Activity::Modifying => begin(Verb::Update),
            Activity::Destroying => begin(Verb::Delete),
            Activity::Vanished => self.errors.push(MatchedError::at(terraform::VANISHED, unit, address)),
            Activity::Modified => {
                let ids = self.finish(unit, &address).zip(id).filter(|(old, new)| old != new);
                let change = ids.map(|(old, new)| ValueChange::new(&old, &new));
                self.errors
                    .extend(change.map(|change| MatchedError::at(terraform::NEW_ID, unit, address).with(change)));
            }
            Activity::Created => {
                self.finish(unit, &address);
                self.created.insert((unit, address), self.errors.len());
            }
            Activity::Destroyed => _ = self.finish(unit, &address),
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

fn block_of(unit: Unit, address: &Address) -> LoggedBlock {
    (unit, address.type_name.clone(), address.name.clone())
}

/// A run repeats an error in its summaries and debug entries, some of them without the unit or the address.
fn without_repeats(mut errors: Vec<MatchedError>) -> Vec<MatchedError> {
    let hasher = foldhash::quality::RandomState::default();
    let key = |error: &MatchedError, unit: Unit, at: &Option<LoggedAddress>| {
        let MatchedError { pattern, named, change, attribute, structure, .. } = error;
        let words = (error.is_general() && error.at.is_none()).then_some(&structure.words);
        hasher.hash_one((pattern, named, change, attribute, words, unit, at))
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
