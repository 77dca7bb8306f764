//! A state as it is once a repair is written, without reading it again.

use std::sync::{Arc, OnceLock};

use super::{Inputs, Loaded, Review, Session, old_values, repointings};
use crate::diagnosis::{Case, Diagnosis, diagnose};
use crate::evidence::{Evidence, PlanLapse};
use crate::repair::{Patch, Repairs, Staging, StateChange};
use crate::state::State;
use crate::stores::Inventory;

impl Review {
    /// The session after the write.
    pub fn outcome(&self) -> Session {
        let (session, loaded) = (&self.session, &self.session.loaded);
        let Some(preview) = &self.preview else {
            let source = loaded.source.with_inherited_edits(Vec::new());
            let written = Loaded { source, ..loaded.with_inventory(loaded.inventory.clone()) };
            return Session { loaded: Arc::new(written), unedited: None, ..session.clone() };
        };
        let repair = preview.undoes.is_none().then_some(&self.repairs.patch);
        let loaded = loaded.with_state(preview.after.clone(), repair, &session.evidence);
        session.rediagnosed(loaded, without_plans(&session.evidence))
    }
}

impl Loaded {
    /// `repair` is the patch that leads to this state, unless that is an undo.
    fn with_state(&self, state: Arc<State>, repair: Option<&Patch>, evidence: &Evidence) -> Arc<Self> {
        let loaded = Self {
            inventory: Inventory::of(&state),
            state,
            source: self.source.with_inherited_edits(Vec::new()),
            config: self.config.clone(),
            binary: self.binary,
            warnings: Vec::new(),
            unsaved: self.unsaved.clone().filter(|_| repair.is_some_and(|patch| patch.replacement().is_none())),
            allowances: self.allowances.clone(),
            absent: OnceLock::new(),
            repointed: OnceLock::new(),
            written_over: OnceLock::new(),
            paths_read: OnceLock::new(),
            new_addresses: OnceLock::new(),
        };
        let mut repointed = (*evidence.repointed).clone();
        let mut written_over = evidence.written_over.to_vec();
        if let Some(patch) = repair {
            written_over.extend(old_values::written_over(patch, &self.state, &loaded.state, true));
            repointings::add(&mut repointed, patch, &loaded, || Some(self.state.clone()));
        }
        Arc::new(Self {
            repointed: Arc::new(repointed).into(),
            written_over: Arc::<[_]>::from(written_over).into(),
            ..loaded
        })
    }
}

/// What the next scan would find once the recommended repairs are written. `None` where no circle can form.
pub fn after_recommended(inputs: &Inputs, loaded: &Loaded, now: Case, diagnosis: &Diagnosis) -> Option<Diagnosis> {
    // Only outside evidence can make advice go in a circle. From the state alone, a repair always moves to a newer
    // version or id.
    let evidence = now.evidence;
    let has_outside_facts = evidence.checked().is_some() || evidence.previous.is_some();
    if !has_outside_facts
        || diagnosis.awaits_push()
        || !diagnosis.findings.iter().any(|finding| finding.recommended().remedy.changes_state())
    {
        return None;
    }
    let mut staging = Staging::default();
    staging.stage_recommended(diagnosis, 0..diagnosis.findings.len());
    let mut patch = Repairs::staged(now, diagnosis, &staging, None).ok()?.patch;
    // No repair leads back from an adoption, and a scan does not have its value.
    patch.changes.retain(|change| !matches!(change, StateChange::Adopt(_)));
    let state = patch.apply(now.state, evidence.previous.as_ref().map(|snapshot| &snapshot.state)).ok()??;
    let repaired = loaded.with_state(Arc::new(state), Some(&patch), evidence).renamed_by(&evidence.scopes());
    let evidence = repaired.own_evidence(inputs, without_plans(evidence));
    let (state, inventory, config) = (&*repaired.state, &repaired.inventory, repaired.config.as_deref());
    Some(diagnose(Case { state, inventory, config, evidence: &evidence, ..now }))
}

fn without_plans(evidence: &Evidence) -> Evidence {
    Evidence {
        further: evidence.further.clone(),
        late_objection: None,
        ..evidence.clone().without_plan(PlanLapse::State)
    }
}
