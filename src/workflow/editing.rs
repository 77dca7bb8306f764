//! A session as it would be after the suggested edits. Nothing is written here.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Loaded, Review, Session};
use crate::backend::Source;
use crate::config::Edit;
use crate::evidence::Evidence;
use crate::problem::Result;
use crate::repair::{FileChange, Staging};

/// Editing takes rounds, because one edit can reveal another, such as a version that is typed beside a vault's name.
const MOST_ROUNDS: usize = 8;

impl Session {
    /// The changes to the configuration that this session takes as made.
    pub fn edits(&self) -> &[FileChange] {
        self.loaded.source.edits()
    }

    /// With the edits that the findings and the harms at these addresses suggest.
    pub fn edited(&self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Self> {
        let mut session = self.clone();
        for _ in (0..MOST_ROUNDS).take_while(|_| !self.diagnosis.awaits_push()) {
            let diagnosis = session.diagnosis.clone();
            let of_findings = diagnosis.findings.iter().filter(|it| is_wanted(&it.address)).map(|it| &*it.edits);
            let harms = diagnosis.outlook.harms.iter().filter(|harm| is_wanted(&harm.address.to_string()));
            match session.with_edits(&of_findings.chain(harms.map(|harm| &*harm.edits)).collect::<Vec<_>>())? {
                Some(edited) => session = edited,
                None => break,
            }
        }
        Ok(session)
    }

    /// `None` where none of them can be made.
    pub(super) fn with_edits(&self, groups: &[&[Edit]]) -> Result<Option<Self>> {
        let changes = self.loaded.source.changes_after(self.inputs.config.as_deref(), groups)?;
        Ok((changes != self.edits()).then(|| self.assuming(self.loaded.source.with_edits(changes))))
    }

    pub(super) fn assuming(&self, source: Source) -> Self {
        let loaded = Loaded::with_source(&self.loaded, source, &self.inputs);
        let planned_before_edits = self.evidence.planned_before_edits.clone().or(self.evidence.planned.clone());
        let evidence = Evidence { planned: None, planned_before_edits, ..self.evidence.clone() };
        let unedited = self.unedited.clone().unwrap_or_else(|| Arc::new(self.clone()));
        Self { unedited: Some(unedited), ..self.rediagnosed(loaded, evidence).asking_more(&|_| ()) }
    }

    /// What is staged, with its edits and with the repairs that those make possible.
    /// `assumed` is this session with the edits and the outputs of earlier stacks.
    pub(super) fn review_editing(&self, assumed: &Self, staging: &Staging) -> Result<Review> {
        let staged: BTreeSet<_> = staging.chosen().map(|(index, _)| &*self.diagnosis.findings[index].address).collect();
        let edited = assumed.edited(&|address| staging.cured.contains(address) || staged.contains(address))?;
        if Arc::ptr_eq(&edited.diagnosis, &self.diagnosis) {
            return edited.review(staging);
        }
        let findings = &edited.diagnosis.findings;
        let mut after = staging.carried_over(&self.diagnosis, &edited.diagnosis, |_| true);
        after.restored.clone_from(&staging.restored);
        after.stage_recommended(
            &edited.diagnosis,
            (0..findings.len()).filter(|&it| staged.contains(&*findings[it].address)),
        );
        edited.review(&after)
    }
}
