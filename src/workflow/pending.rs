//! The repairs of a run that are worked out and not yet written. Each later stack is planned as if they were.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Loaded, Review, Session};
use crate::backend::Source;
use crate::repair::FileChange;
use crate::state::State;

#[derive(Default)]
pub struct PendingRepairs {
    reviews: Vec<Review>,
    /// The edits, by the path through which a stack reads them, and then by the file.
    edits: BTreeMap<PathBuf, BTreeMap<PathBuf, FileChange>>,
    states: Vec<(Source, Arc<State>)>,
}

impl PendingRepairs {
    pub const NONE: Self = Self { reviews: Vec::new(), edits: BTreeMap::new(), states: Vec::new() };

    pub fn add(&mut self, review: &Review) {
        for change in &review.files {
            let same_way = self.edits.entry(change.read_by_way_of().to_owned()).or_default();
            same_way.insert(change.path.clone(), change.clone());
        }
        self.states.extend(review.unwritten_state());
        self.reviews.push(review.clone());
    }

    pub fn edits(&self) -> Vec<FileChange> {
        self.edits.values().flat_map(BTreeMap::values).cloned().collect()
    }

    pub fn edits_read_by(&self, loaded: &Loaded) -> Vec<FileChange> {
        let read = loaded.paths_read().iter().filter_map(|path| self.edits.get(path));
        read.flat_map(BTreeMap::values).cloned().collect()
    }

    pub(super) fn states(&self) -> &[(Source, Arc<State>)] {
        &self.states
    }

    pub(super) fn repair_of(&self, source: &Source) -> Option<&Review> {
        self.reviews.iter().find(|review| review.session.loaded.source.is_same_state(source))
    }

    /// The session as it will be once the pending repairs are written. Even its unrepaired plan has their edits and
    /// outputs.
    pub fn assumed_by(&self, session: &Session) -> Session {
        let source = session.loaded.source.with_inherited_edits(self.edits_read_by(&session.loaded));
        let source = source.reading_unwritten(session.state(), &self.states);
        if !source.assumes_anything() {
            return session.clone();
        }
        Session { unedited: None, ..session.assuming(source) }
    }
}
