//! What is staged, in all stacks.

use crate::repair::Staging;
use crate::tui::estate::{EstateScene, ListedFinding};

/// One for each stack of the estate.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Staged(pub Vec<Staging>);

impl Staged {
    pub fn nothing_in(estate: &EstateScene) -> Self {
        Self(vec![Staging::default(); estate.scenes.len()])
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(Staging::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Staging::is_empty)
    }

    pub fn choice(&self, finding: ListedFinding) -> Option<usize> {
        self.0[finding.stack].choice(finding.index)
    }

    /// How many of them a write carries out.
    pub fn ticked(&self, estate: &EstateScene) -> usize {
        estate.scenes.iter().zip(&self.0).map(|(scene, staging)| scene.ticked(staging)).sum()
    }

    /// What still applies after a new diagnosis.
    pub fn carried_over(&self, old: &EstateScene, new: &EstateScene) -> Self {
        let mut carried = Self::nothing_in(new);
        for (scene, staging) in old.scenes.iter().zip(&self.0).filter(|(_, staging)| !staging.is_empty()) {
            let Some(stack) = new.place_of(scene) else { continue };
            let (was, now) = (&scene.session, &new.scenes[stack].session);
            carried.0[stack] =
                staging.carried_over(&was.diagnosis, &now.diagnosis, |it| now.state().find(it).is_some());
        }
        carried
    }
}
