//! Reading the states of a run again, and which plans still hold then.

use std::sync::Arc;

use rayon::prelude::*;

use super::multi_state_scan::{load, merge_names};
use super::order::producers_first;
use super::{Loaded, MultiStateScan, Say, Session};
use crate::backend::{find_stacks, same_content};
use crate::evidence::{Evidence, PlanLapse, PlanOrigin};
use crate::problem::Result;

impl MultiStateScan {
    /// Looks for the stacks again, and reads all of them. No plan that tfmend ran outlasts that.
    pub fn reopened(&self, say: Say) -> Result<Self> {
        let Some(first) = self.sessions.first() else { return Ok(self.clone()) };
        let (states, unreadable) = match self.whole {
            None => (vec![first.read_again()?], Vec::new()),
            Some(_) => load(&self.specs, &find_stacks(&self.specs, &first.inputs.access), &first.inputs, false, say)?,
        };
        if let (true, Some((_, problem))) = (states.is_empty(), unreadable.first()) {
            return Err(problem.clone());
        }
        let of_new_stack = Evidence {
            allowed: first.evidence.allowed.clone(),
            provider_defaults: first.evidence.provider_defaults.clone(),
            expiring_before: first.evidence.expiring_before,
            unpinning: first.evidence.unpinning,
            ..Evidence::default()
        };
        let carried = |loaded: Arc<Loaded>| {
            let is_earlier = |it: &&Session| self.whole.is_none() || it.loaded.source.name() == loaded.source.name();
            match self.sessions.iter().find(is_earlier) {
                Some(earlier) => {
                    let evidence = earlier.evidence_for(&loaded, Some(PlanLapse::ReadAgain));
                    (earlier.inputs.clone(), loaded, evidence)
                }
                None => (first.inputs.clone(), loaded, of_new_stack.clone()),
            }
        };
        let stacks = producers_first(states, &first.evidence).into_iter().map(carried).collect();
        Ok(Self { unreadable, ..self.clone() }.rejoined(stacks, say))
    }

    /// Reads the wanted stacks again. A plan stays where its state, its files and the stacks that it may read are the same.
    pub fn reread(&self, is_wanted: &(dyn Fn(&Session) -> bool + Sync), say: Say) -> Result<Self> {
        let read =
            |session: &Session| if is_wanted(session) { session.read_again() } else { Ok(session.loaded.clone()) };
        let mut states = self.sessions.par_iter().with_max_len(1).map(read).collect::<Result<Vec<_>>>()?;
        merge_names(&mut states);
        let has_moved = |(session, loaded): (&Session, &Arc<Loaded>)| session.has_other_state_than(loaded);
        let has_any_moved = self.sessions.iter().zip(&states).any(has_moved);
        let carried = |(session, loaded): (&Session, Arc<Loaded>)| {
            let lapse = (has_any_moved && session.state().reads_other_state()).then_some(PlanLapse::OtherStack);
            let evidence = session.evidence_for(&loaded, lapse);
            (session.inputs.clone(), loaded, evidence)
        };
        Ok(self.rejoined(self.sessions.iter().zip(states).map(carried).collect(), say))
    }
}

impl Session {
    fn read_again(&self) -> Result<Arc<Loaded>> {
        Loaded::read(self.loaded.source.with_inherited_edits(Vec::new()), &self.inputs)
    }

    /// A backend raises the serial of a write once more, so only the content counts.
    fn has_other_state_than(&self, loaded: &Loaded) -> bool {
        self.state().text() != loaded.state.text() && !same_content(self.state(), &loaded.state)
    }

    /// `lapse` ends a plan that tfmend ran, also where nothing that it knows has changed.
    fn evidence_for(&self, loaded: &Loaded, lapse: Option<PlanLapse>) -> Evidence {
        let evidence = self.evidence.clone();
        let Some(planned) = &self.evidence.planned else { return Evidence { planned_before_edits: None, ..evidence } };
        if self.has_other_state_than(loaded) {
            return evidence.without_plan(PlanLapse::State);
        }
        // An apply of a saved plan reads no file again.
        if !matches!(planned.origin, PlanOrigin::Run { .. }) {
            return evidence;
        }
        let has_same_files = match (&self.loaded.config, &loaded.config) {
            (Some(then), Some(now)) => then.has_same_files(now),
            (then, now) => then.is_none() && now.is_none(),
        };
        match lapse {
            _ if !has_same_files => evidence.without_plan(PlanLapse::Configuration),
            Some(lapse) => evidence.without_plan(lapse),
            None => evidence,
        }
    }
}
