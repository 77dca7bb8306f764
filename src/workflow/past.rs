//! Reading as few of a state's earlier versions as show what some instances have held.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use jiff::SignedDuration;
use rayon::prelude::*;

use super::{Inputs, Loaded, Say};
use crate::backend::{StoredVersion, Versions};
use crate::evidence::{Past, PastState, Present, Watch};
use crate::problem::Result;
use crate::state::Address;

/// Each version is a download, so a large state gets fewer.
const MOST_READ: usize = 24;
const FEWEST_READ: usize = 4;
/// What a saved refresh has dropped or hidden is usually in these, as the next apply follows soon.
const NEWEST_READ: usize = 5;
const MOST_BYTES: usize = 200 << 20;
/// After this, no further round of downloads starts.
const LONGEST_SEARCH: Duration = Duration::from_secs(10);
/// The store's clock is not the backend's.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(5);

struct PastSearch<'a> {
    loaded: &'a Loaded,
    versions: &'a Versions<'a>,
    watches: Vec<&'a Watch>,
    /// Newest first.
    candidates: Vec<&'a StoredVersion>,
    /// By the index in `candidates`. `None` for one that is no earlier version of this state.
    read: BTreeMap<usize, Option<PastState>>,
}

pub fn read(loaded: &Loaded, inputs: &Inputs, watches: BTreeMap<Address, Watch>, say: Say) -> Past {
    say("Reading the state's earlier versions");
    let versions = match loaded.source.versions(Some(&loaded.state), &inputs.environment) {
        Ok(versions) => versions,
        Err(_) if loaded.source.is_rebuilt => {
            return Past { watches, gap: Some("only the plan's JSON was given".to_owned()), ..Past::default() };
        }
        Err(problem) => return Past { watches, gap: Some(problem.what), ..Past::default() },
    };
    let is_earlier = |version: &&StoredVersion| version.serial.is_none_or(|serial| serial < loaded.state.serial);
    let candidates: Vec<_> = versions.all.iter().filter(is_earlier).collect();
    let kept = candidates.len();
    let mut search = PastSearch {
        loaded,
        versions: &versions,
        watches: watches.values().collect(),
        candidates,
        read: BTreeMap::new(),
    };
    let gap = search.run().unwrap_or_else(|problem| Some(problem.what));
    let states = search.read.into_values().flatten().collect();
    Past { watches, states, kept, gap }
}

impl PastSearch<'_> {
    /// Returns why it stopped early, if it did.
    fn run(&mut self) -> Result<Option<String>> {
        let (started, size) = (Instant::now(), self.loaded.state.text().len().max(1));
        let budget = (MOST_BYTES / size).clamp(FEWEST_READ, MOST_READ);
        let mut next = self.first_round();
        while !next.is_empty() {
            if self.read.len() >= budget || started.elapsed() > LONGEST_SEARCH {
                return Ok(Some(format!("tfmend read only {} of {}", self.read.len(), self.candidates.len())));
            }
            next.truncate(budget - self.read.len());
            let outcomes: Vec<_> = next.par_iter().with_max_len(1).map(|&index| (index, self.fetch(index))).collect();
            let mut failure = None;
            for (index, outcome) in outcomes {
                match outcome {
                    Ok(state) => _ = self.read.insert(index, state),
                    Err(problem) => failure = Some(problem),
                }
            }
            failure.map_or(Ok(()), Err)?;
            next = self.between_changes();
        }
        Ok(self.hides_a_change().then(|| "some of them are deleted, or cannot be read".to_owned()))
    }

    /// Whether a version that could not be had lies where the instances changed.
    fn hides_a_change(&self) -> bool {
        let (mut newer, mut has_hole) = (None, false);
        for state in self.read.values() {
            let Some(state) = state else {
                has_hole = true;
                continue;
            };
            if has_hole && newer.is_some_and(|newer| newer != &state.instances) {
                return true;
            }
            (newer, has_hole) = (Some(&state.instances), false);
        }
        false
    }

    /// The oldest, the few newest, and then ever larger steps back.
    fn first_round(&mut self) -> Vec<usize> {
        let is_dated = self.drop_what_the_store_tells();
        let Some(oldest) = self.candidates.len().checked_sub(1) else { return Vec::new() };
        let steps = (0..NEWEST_READ).chain((1..).map(|power| NEWEST_READ << power)).take_while(|&index| index < oldest);
        [oldest].into_iter().chain(steps.take(if is_dated { 1 } else { usize::MAX })).collect()
    }

    /// Drops the earlier states whose values the store's own versions already show. Only a state from before the secret
    /// was created can have another value.
    fn drop_what_the_store_tells(&mut self) -> bool {
        let beginnings: Option<Vec<_>> = self.watches.iter().map(|watch| watch.known_since).collect();
        let latest = beginnings.and_then(|all| all.into_iter().max()?.checked_add(CLOCK_SKEW).ok());
        // A local backup has only a file's time, which a copy or a checkout changes.
        let is_dated = self.loaded.source.can_list_versions() && self.candidates.iter().all(|it| it.at.is_some());
        let Some(latest) = latest.filter(|_| is_dated) else { return false };
        let later = self.candidates.iter().take_while(|version| version.at > Some(latest)).count();
        self.candidates.drain(..later.min(self.candidates.len().saturating_sub(1)));
        // With several secrets, the older ones began somewhere in between.
        self.watches.len() == 1
    }

    /// The middle of each stretch at whose ends the instances differ, the newest first.
    fn between_changes(&self) -> Vec<usize> {
        let instances = |index: &usize| self.read[index].as_ref().map(|state| &state.instances);
        let stretches = self.read.keys().zip(self.read.keys().skip(1));
        let changing = stretches.filter(|(newer, older)| *older - *newer > 1 && instances(newer) != instances(older));
        changing.map(|(newer, older)| newer.midpoint(*older)).collect()
    }

    fn fetch(&self, index: usize) -> Result<Option<PastState>> {
        let (current, version) = (&self.loaded.state, self.candidates[index]);
        let state = self.versions.read(version, current)?;
        let Some(state) = state.filter(|state| state.lineage == current.lineage && state.serial < current.serial)
        else {
            return Ok(None);
        };
        let snapshot = super::earlier::snapshot(state);
        Ok(Some(PastState::of(&snapshot, &self.watches, Present { state: current, inventory: &self.loaded.inventory })))
    }
}
