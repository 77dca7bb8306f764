//! The lines in which Terraform says what it is doing to an instance.

use super::address;
use super::unit::Unit;
use crate::state::Address;
use crate::stores::{Reference, find_references};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activity {
    Refreshing,
    /// The refresh did not find the object.
    Vanished,
    ToBeDestroyed,
    Destroying,
    Destroyed,
    /// These two are of the old object that a replacement has left at the address.
    DestroyingDeposed,
    DestroyedDeposed,
    Modifying,
    Modified,
    Creating,
    Created,
}

#[derive(Clone, Debug)]
pub struct ProgressLine {
    pub unit: Unit,
    pub address: Address,
    pub activity: Activity,
    /// The instance's id, where that is a reference.
    pub reference: Option<Reference>,
}

const WORDS: &[(&str, Activity)] = &[
    (": Refreshing state", Activity::Refreshing),
    (" has been deleted", Activity::Vanished),
    (": Drift detected (delete)", Activity::Vanished),
    (" will be destroyed", Activity::ToBeDestroyed),
    (": Plan to delete", Activity::ToBeDestroyed),
    (": Destroying...", Activity::Destroying),
    (": Destruction complete", Activity::Destroyed),
    (": Modifying...", Activity::Modifying),
    (": Modifications complete", Activity::Modified),
    (": Creating...", Activity::Creating),
    (": Creation complete", Activity::Created),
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

pub fn is_progress(line: &str) -> bool {
    parse(line).is_some()
}

fn parse(line: &str) -> Option<(Address, Activity, &str)> {
    let lowered = line[..line.floor_char_boundary(1024)].to_ascii_lowercase();
    WORDS.iter().find_map(|&(words, activity)| {
        let (before, after) = line.split_at(lowered.find(&words.to_ascii_lowercase())?);
        let is_heading = words.starts_with(':') || before.contains("# ");
        let (before, is_deposed) = address::without_deposed(before);
        let activity = match activity {
            _ if !is_deposed => activity,
            Activity::Destroying => Activity::DestroyingDeposed,
            Activity::Destroyed => Activity::DestroyedDeposed,
            _ => return None,
        };
        Some((address::ending(before).filter(|_| is_heading)?, activity, after))
    })
}

impl ProgressLine {
    /// The id is returned apart, because it may be a secret and is not kept.
    pub(super) fn parse(unit: Unit, text: &str) -> Option<(Self, Option<String>)> {
        let line = text.replace('\n', "");
        let (address, activity, rest) = parse(&line)?;
        let between = |open, close| Some(rest.split_once(open)?.1.rsplit_once(close)?.0.to_owned());
        let id = between("[id=", ']').or_else(|| between("(ID: ", ')'));
        let whole = |id: &String| find_references(id).pop().filter(|found| found.text == *id);
        let reference = id.as_ref().and_then(whole).map(|found| found.reference);
        Some((Self { unit, address, activity, reference }, id))
    }
}
