//! The lines in which Terraform says what it is doing to an instance.

use super::message::Message;
use super::place;
use super::unit::Unit;
use crate::state::Address;
use crate::stores::{Reference, find_references};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Refreshing,
    /// The refresh did not find it.
    Vanished,
    ToBeDestroyed,
    Destroying,
    Destroyed,
    Modifying,
    Modified,
    Creating,
    Created,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub unit: Unit,
    pub address: Address,
    pub action: Action,
    /// Its id, where that is a reference.
    pub reference: Option<Reference>,
}

const WORDS: &[(&str, Action)] = &[
    (": Refreshing state", Action::Refreshing),
    (" has been deleted", Action::Vanished),
    (": Drift detected (delete)", Action::Vanished),
    (" will be destroyed", Action::ToBeDestroyed),
    (": Plan to delete", Action::ToBeDestroyed),
    (": Destroying...", Action::Destroying),
    (": Destruction complete", Action::Destroyed),
    (": Modifying...", Action::Modifying),
    (": Modifications complete", Action::Modified),
    (": Creating...", Action::Creating),
    (": Creation complete", Action::Created),
];

/// The parts of those words that colour never divides, and JSON's own.
pub const ANCHORS: &[&str] = &[
    "refreshing state",
    "has been",
    "drift detected",
    "destroyed",
    "plan to delete",
    "destroying...",
    "destruction complete",
    "modifying...",
    "modifications complete",
    "creating...",
    "creation complete",
    "id_value",
];

pub fn is_step(line: &str) -> bool {
    parse(line).is_some()
}

fn parse(line: &str) -> Option<(Address, Action, &str)> {
    let lowered = line[..line.floor_char_boundary(1024)].to_ascii_lowercase();
    WORDS.iter().find_map(|&(words, action)| {
        let (before, after) = line.split_at(lowered.find(&words.to_ascii_lowercase())?);
        let is_heading = words.starts_with(':') || before.contains("# ");
        Some((place::ending(before).filter(|_| is_heading)?, action, after))
    })
}

impl Step {
    /// The step, and the id that it gives.
    pub fn of(message: &Message) -> Option<(Self, Option<String>)> {
        let line = message.text.replace('\n', "");
        let (address, action, rest) = parse(&line)?;
        let between = |open, close| Some(rest.split_once(open)?.1.rsplit_once(close)?.0.to_owned());
        let id = between("[id=", ']').or_else(|| between("(ID: ", ')'));
        let whole = |id: &String| find_references(id).pop().filter(|found| found.text == *id);
        let reference = id.as_ref().and_then(whole).map(|found| found.reference);
        Some((Self { unit: message.unit, address, action, reference }, id))
    }
}
