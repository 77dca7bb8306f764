//! What the history keeps about a write beside its patch: the findings that it was made for, and the plans' verdict.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{Grounds, Permission, Rehearsed, Review, Session};
use crate::backend;
use crate::diagnosis::{Finding, Kind};
use crate::render::apply;
use crate::render::record::{RecordedCause, WriteAccount};
use crate::repair::StateChange;

impl Review {
    /// `None` for an undo, whose cause is the write that it takes back.
    pub(super) fn account(&self, grounds: Grounds) -> Option<WriteAccount> {
        if self.undoes.is_some() {
            return None;
        }
        let (rehearsed, verdict) = match grounds {
            Grounds::Plans(Some(rehearsed)) => (Some(rehearsed), verdict_of(rehearsed)),
            Grounds::Plans(None) => (None, vec!["No plan was run.".to_owned()]),
            Grounds::Overruled => {
                (None, vec!["No plan cleared this write: the operator skipped the plan, or overruled it.".to_owned()])
            }
        };
        let (mut causes, explained) = self.causes();
        if causes.is_empty() {
            causes.extend(self.cured_harm(rehearsed));
        }
        let is_unexplained = |change: &StateChange| match change {
            // A put-back or an adoption also changes instances that have no finding, and that is no change by hand.
            StateChange::PutBack { .. } | StateChange::Adopt(_) => false,
            StateChange::Set(_) | StateChange::ReplaceProvider { .. } => true,
            _ => !explained.contains(&*change.address().to_string()),
        };
        Some(WriteAccount {
            is_by_hand: causes.is_empty() || self.repairs.patch.changes.iter().any(is_unexplained),
            causes: causes.into_iter().collect(),
            verdict,
            warnings: self.repairs.dangers.iter().chain(&self.repairs.cautions).cloned().collect(),
        })
    }

    /// The causes of the write, and the addresses of the findings that it repairs.
    fn causes(&self) -> (Vec<RecordedCause>, HashSet<&str>) {
        let (session, patch) = (&self.session, &self.repairs.patch);
        let changed = self.changed_addresses();
        let generators = HashSet::<_>::from_iter(patch.adoptions().filter_map(|it| session.state().find(&it.address)));
        let with_edits = session.diagnosis.findings.iter().filter(|it| asks_for_edit(it));
        let awaiting_edit = HashSet::<_>::from_iter(with_edits.map(|it| &it.address));
        let is_repaired = |finding: &Finding| {
            if finding.kind == Kind::Unsaved {
                return patch.push.is_some();
            }
            let mut adoptions = finding.choices.iter().flat_map(|choice| choice.remedy.adoptions());
            let is_edited = asks_for_edit(finding) && !awaiting_edit.contains(&finding.address);
            let is_changed = changed.contains(&(finding.address.clone(), finding.kind == Kind::Renamed));
            is_edited
                || (is_changed && finding.kind != Kind::Unverified)
                || adoptions.any(|it| generators.contains(&it.generator))
        };
        let crash =
            session.loaded.unsaved.as_ref().and_then(|it| Timestamp::try_from(backend::modified(&it.file)?).ok());
        let (mut causes, mut explained, mut seen) = (Vec::new(), HashSet::new(), HashSet::new());
        // Look at the session before the edits and after them, because an edit removes its findings and can cause new
        // ones.
        for Session { diagnosis, .. } in session.unedited.as_deref().into_iter().chain([session]) {
            let all = RecordedCause::all_of(diagnosis, &is_repaired, crash);
            causes.extend(all.into_iter().filter(|it| seen.insert((it.kind.clone(), it.subject.clone()))));
            explained.extend(diagnosis.findings.iter().filter(|it| is_repaired(it)).map(|it| &*it.address));
        }
        (causes, explained)
    }

    /// Each changed address, and whether the change is a rename. A rename repairs no other finding at its address.
    fn changed_addresses(&self) -> HashSet<(String, bool)> {
        let patch = &self.repairs.patch;
        let mut changed = HashSet::from_iter(patch.outputs.iter().map(|it| (format!("output.{}", it.name), false)));
        for change in &patch.changes {
            if !matches!(change, StateChange::Set(_) | StateChange::ReplaceProvider { .. }) {
                changed.insert((change.address().to_string(), matches!(change, StateChange::Rename { .. })));
            }
        }
        changed
    }

    /// For an edit that a plan's harm asked for, and no finding.
    fn cured_harm(&self, rehearsed: Option<&Rehearsed>) -> Option<RecordedCause> {
        let unedited = self.session.unedited.as_deref().filter(|_| !self.files.is_empty())?;
        let diagnosis = &rehearsed.and_then(|it| it.without_repair()).unwrap_or(unedited).diagnosis;
        let harms = Vec::from_iter(diagnosis.outlook.harms.iter().filter(|harm| !harm.edits.is_empty()));
        Some(RecordedCause {
            kind: "harmful".to_owned(),
            subject: "the next apply".to_owned(),
            summary: format!("it would {}", apply::summary(harms.iter().copied())?),
            found_at: diagnosis.at,
            affected: harms.iter().map(|harm| harm.address.to_string()).collect(),
            ..RecordedCause::default()
        })
    }
}

/// One finding has the `moved` blocks of all renames in its file.
fn asks_for_edit(finding: &Finding) -> bool {
    !finding.edits.is_empty() || finding.kind == Kind::Renamed
}

fn verdict_of(rehearsed: &Rehearsed) -> Vec<String> {
    let headline = |session: &Session| apply::headline(&session.diagnosis.outlook);
    let own = rehearsed.headlines().into_iter();
    let mut lines = Vec::from_iter(own.map(|(word, extent, headline)| format!("Plan {word} it{extent}: {headline}")));
    for other in &rehearsed.others {
        lines.extend(other.rehearsed.repaired.iter().map(|it| format!("Plan of {}: {}", other.name, headline(it))));
    }
    if let Permission::Unproven(why) = &rehearsed.decision {
        lines.push(format!("No plan checked this write: {}.", why.what));
    }
    lines
}
