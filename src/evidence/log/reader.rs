//! One pass over a log.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use super::change::Change;
use super::message::{Kind, Message};
use super::place::Place;
use super::progress::{Action, Step};
use super::sighting::Sighting;
use super::unit::Unit;
use super::wrapper::{Line, unwrap};
use super::{Log, excerpt, terraform};
use crate::state::Address;

/// How many lines a message may run on for, past its anchor.
const LINES_AFTER: usize = 80;

#[derive(Default)]
struct Reader {
    log: Log,
    is_debug: bool,
    /// One for each unit, as their lines can alternate.
    open: Vec<Message>,
    /// The hashes of the errors already read.
    seen: HashSet<u64>,
    /// The instances whose change has begun and not ended, with their ids before it.
    under_way: HashMap<(Unit, Address), Option<String>>,
}

pub fn read(text: &str) -> Log {
    let is_debug =
        ["[DEBUG]", "[TRACE]"].iter().any(|level| memchr::memmem::find(text.as_bytes(), level.as_bytes()).is_some());
    let mut reader = Reader { is_debug, ..Reader::default() };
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
                if reader.take(line) == Some(Kind::Error) {
                    lines_left = LINES_AFTER;
                }
            }
            at = next;
        }
        std::mem::take(&mut reader.open).into_iter().for_each(|message| reader.close(message));
    }
    Log { sightings: without_repeats(reader.log.sightings), steps: reader.log.steps }
}

impl Reader {
    /// Whether no open message can go on with this line, or after it.
    fn ends_at(&self, line: &Line) -> bool {
        let mut open = self.open.iter().filter(|message| message.is_open());
        open.all(|message| {
            message.unit == line.unit && Message::begun_by(line.unit, &line.text, Some(message)).is_some()
        })
    }

    /// Gives the kind of the message that the line begins.
    fn take(&mut self, Line { unit, text }: Line) -> Option<Kind> {
        let mut current = self.open.iter().position(|message| message.unit == unit).map(|at| self.open.remove(at));
        let begun = Message::begun_by(unit, &text, current.as_ref());
        let kind = begun.as_ref().map(|message| message.kind);
        if let Some(ended) = current.take_if(|message| begun.is_some() || !message.is_open()) {
            self.close(ended);
        }
        self.open.push(begun.unwrap_or_else(|| {
            let mut message = current.unwrap_or_else(|| Message::loose(unit));
            message.add(&text);
            message
        }));
        kind
    }

    fn close(&mut self, message: Message) {
        if message.kind == Kind::Progress {
            return self.step(&message).unwrap_or_default();
        }
        if !self.seen.insert(self.seen.hasher().hash_one(&message)) {
            return;
        }
        let Some(mut sighting) = Sighting::of(&message) else { return };
        // In a plan or a debug log, text under no heading is a value or a response's body.
        let is_stray = message.kind == Kind::Loose && (self.is_debug || !self.log.steps.is_empty());
        match &mut sighting.place {
            None if is_stray => return,
            Some(place) if !place.exact => self.sharpen(message.unit, place),
            _ => {}
        }
        self.log.sightings.push(sighting);
    }

    /// Where only the block is given, the one instance of it that never finished is the one that failed.
    fn sharpen(&self, unit: Unit, place: &mut Place) {
        let mut unfinished =
            self.under_way.keys().filter(|(other, address)| *other == unit && place.is_in_block(address));
        if let (Some((_, address)), None) = (unfinished.next(), unfinished.next()) {
            *place = Place { address: address.clone(), exact: true };
        }
    }

    fn step(&mut self, message: &Message) -> Option<()> {
        let (step, id) = Step::of(message)?;
        let key = (step.unit, step.address.clone());
        match step.action {
            Action::Vanished => self.log.sightings.push(Sighting::at(&terraform::VANISHED, &step)),
            Action::Creating | Action::Modifying | Action::Destroying => _ = self.under_way.insert(key, id),
            Action::Modified => {
                let ids = self.under_way.remove(&key).flatten().zip(id).filter(|(old, new)| old != new);
                let change = ids.map(|(old, new)| Change::new(&old, &new));
                self.log.sightings.extend(change.map(|change| Sighting::at(&terraform::NEW_ID, &step).with(change)));
            }
            Action::Created => {
                self.under_way.remove(&key);
                // What vanished is not what the state now has at that address.
                let vanished = Sighting::at(&terraform::VANISHED, &step);
                self.log.sightings.retain(|sighting| *sighting != vanished);
            }
            Action::Destroyed => _ = self.under_way.remove(&key),
            Action::Refreshing | Action::ToBeDestroyed => {}
        }
        self.log.steps.push(step);
        Some(())
    }
}

/// A run repeats an error in its summaries and debug entries, some of them without the unit or the address.
fn without_repeats(mut sightings: Vec<Sighting>) -> Vec<Sighting> {
    let mut seen = HashSet::new();
    for sighting in &sightings {
        let (no_unit, place) = (Unit::default(), &sighting.place);
        let echoes = [(no_unit, place.clone()), (sighting.unit, None), (no_unit, None)];
        let echoes = echoes.map(|(unit, place)| Sighting { unit, place, ..sighting.clone() });
        seen.extend(echoes.into_iter().filter(|echo| echo != sighting));
    }
    sightings.retain(|sighting| seen.insert(sighting.clone()));
    sightings
}
