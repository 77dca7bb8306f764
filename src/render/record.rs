//! An incident's record as data: what the history keeps about a write, and what `tfmend report` tells.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::file_diff::FileDiff;
use super::report::Report;
use super::{events, finding};
use crate::diagnosis::{Diagnosis, Finding, Kind};

/// Of a longer list, the record keeps this many, and counts the rest.
const MOST_KEPT: usize = 20;

/// Why a write was made, and what was known of its effect. It is in words, and holds no secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WriteAccount {
    pub causes: ShortList<RecordedCause>,
    /// A change that no finding asked for is a part of it.
    pub is_by_hand: bool,
    /// What each plan showed, or why there was none.
    pub verdict: Vec<String>,
    pub warnings: ShortList<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedCause {
    pub kind: String,
    pub subject: String,
    pub summary: String,
    /// Where the time of the event itself is known.
    pub happened_at: Option<Timestamp>,
    pub found_at: Timestamp,
    /// The end of the time in which it can be recovered.
    pub until: Option<Timestamp>,
    /// About the first of the affected.
    pub evidence: Vec<String>,
    pub affected: ShortList<String>,
}

/// The first items of a list that can have thousands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShortList<T> {
    pub first: Vec<T>,
    pub more: usize,
}

pub struct IncidentRecord<'a> {
    pub at: Timestamp,
    /// Earlier writes are left out.
    pub since: Option<Timestamp>,
    /// Oldest first.
    pub writes: Vec<RecordedWrite>,
    /// Or why there is none.
    pub scan: Result<Report<'a>, String>,
}

pub struct RecordedWrite {
    pub entry: String,
    pub stack: String,
    pub at: Timestamp,
    pub who: String,
    pub standing: WriteStanding,
    /// The entry that it takes back.
    pub undoes: Option<String>,
    pub serial: u64,
    pub stored_serial: Option<u64>,
    pub changes: ShortList<String>,
    pub edited_files: ShortList<String>,
    pub edits: Option<FileDiff>,
    /// An earlier release kept none.
    pub account: Option<WriteAccount>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteStanding {
    Stands,
    Undone,
    Unknown,
    Failed,
    Restored,
}

impl RecordedCause {
    /// One for each event that has a wanted finding. All of its findings count as affected.
    pub fn all_of(diagnosis: &Diagnosis, is_wanted: &dyn Fn(&Finding) -> bool, crash: Option<Timestamp>) -> Vec<Self> {
        let mut causes = Vec::new();
        for event in events::of(&[diagnosis]) {
            let findings = || event.findings().map(|index| &diagnosis.findings[index]);
            let Some(first) = findings().find(|it| is_wanted(it)) else { continue };
            let mut seen = HashSet::from([&first.address]);
            let others = findings().map(|it| &it.address).filter(|address| seen.insert(*address));
            let facts = finding::facts(first).into_iter().take(first.evidence.len());
            causes.push(Self {
                kind: event.kind.as_str().to_owned(),
                subject: event.subject(),
                summary: event.summary(),
                happened_at: crash.filter(|_| event.kind == Kind::Unsaved),
                found_at: diagnosis.at,
                until: event.causes.iter().filter_map(|(_, cause)| cause.until).min(),
                evidence: facts.map(|(origin, _, says)| format!("{origin}: {says}")).collect(),
                affected: [&first.address].into_iter().chain(others).cloned().collect(),
            });
        }
        causes
    }
}

impl<T> ShortList<T> {
    pub fn total(&self) -> usize {
        self.first.len().saturating_add(self.more)
    }
}

impl<T> Default for ShortList<T> {
    fn default() -> Self {
        Self { first: Vec::new(), more: 0 }
    }
}

impl<T> FromIterator<T> for ShortList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter().fuse();
        Self { first: items.by_ref().take(MOST_KEPT).collect(), more: items.count() }
    }
}
