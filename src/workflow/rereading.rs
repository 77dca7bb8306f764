//! Reading the states of a run again, and which plans still hold then.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::multi_state_scan::{load, merge_names};
use super::order::producers_first;
use super::{Inputs, Loaded, MultiStateScan, Say, Session};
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
            let Some(earlier) = self.sessions.iter().find(|it| it.loaded.source.name() == loaded.source.name()) else {
                return Ok((first.inputs.clone(), loaded, of_new_stack.clone()));
            };
            let evidence = earlier.evidence_for(&loaded, Some(PlanLapse::ReadAgain));
            if earlier.has_given_plan() || (self.whole.is_none() && evidence.planned.is_none()) {
                return earlier.with_given_plan_again(loaded, evidence);
            }
            Ok((earlier.inputs.clone(), loaded, evidence))
        };
        let stacks = producers_first(states, &first.evidence).into_iter().map(carried).collect::<Result<_>>()?;
        // What kept a stack from being planned may be mended by now.
        Ok(Self { unreadable, sessions: Vec::new(), ..self.clone() }.rejoined(stacks, say))
    }

    /// Reads the wanted stacks again. A plan stays where its state, its files and the stacks that it may read are the same.
    pub fn reread(&self, is_wanted: &(dyn Fn(&Session) -> bool + Sync), say: Say) -> Result<Self> {
        let read = |session @ Session { loaded, inputs, evidence, .. }: &Session| match &evidence.planned {
            _ if is_wanted(session) => session.read_again(),
            // It may share a changed file with a wanted stack.
            Some(_) => Ok(Loaded::with_source(loaded, loaded.source.clone(), inputs)),
            None => Ok(loaded.clone()),
        };
        let mut states = self.sessions.par_iter().with_max_len(1).map(read).collect::<Result<Vec<_>>>()?;
        merge_names(&mut states);
        let has_moved = |(session, loaded): (&Session, &Arc<Loaded>)| session.has_other_state_than(loaded);
        let has_any_moved = self.sessions.iter().zip(&states).any(has_moved);
        let carried = |(session, loaded): (&Session, Arc<Loaded>)| {
            let lapse = (has_any_moved && session.state().reads_other_state()).then_some(PlanLapse::OtherStack);
            let evidence = session.evidence_for(&loaded, lapse);
            if session.has_given_plan() && is_wanted(session) {
                return session.with_given_plan_again(loaded, evidence);
            }
            Ok((session.inputs.clone(), loaded, evidence))
        };
        Ok(self.rejoined(self.sessions.iter().zip(states).map(carried).collect::<Result<_>>()?, say))
    }
}

impl Session {
    fn has_given_plan(&self) -> bool {
        self.evidence.planned.as_ref().is_some_and(|planned| !matches!(planned.origin, PlanOrigin::Run { .. }))
    }

    /// Reads the file of `--plan` again, as it may hold another plan by now. Standard input cannot be read again.
    fn with_given_plan_again(
        &self,
        loaded: Arc<Loaded>,
        evidence: Evidence,
    ) -> Result<(Arc<Inputs>, Arc<Loaded>, Evidence)> {
        let inputs = self.inputs.clone();
        let is_stream = |path: &&Path| *path == Path::new("-") || (path.exists() && !path.is_file());
        let Some(path) = self.inputs.plan.as_deref().filter(|path| !is_stream(path)) else {
            return Ok((inputs, loaded, evidence));
        };
        let evidence = evidence.without_plan(PlanLapse::GivenFile);
        let (loaded, planned) = match loaded.source.is_rebuilt {
            true => Loaded::from_plan(loaded.source.clone(), path, &inputs).map(|(it, plan)| (it, Some(plan)))?,
            false => (loaded.clone(), loaded.read_plan(path).ok()),
        };
        Ok((inputs, loaded, Evidence { planned: planned.map(Arc::new), ..evidence }))
    }

    fn read_again(&self) -> Result<Arc<Loaded>> {
        Loaded::read(self.loaded.source.with_inherited_edits(Vec::new()), &self.inputs)
    }

    /// A backend raises the serial of a write once more, so only the content counts.
    fn has_other_state_than(&self, loaded: &Loaded) -> bool {
        self.state().text() != loaded.state.text() && !same_content(self.state(), &loaded.state)
    }

    /// The evidence for the state as it was read again. Its plan is dropped if the state or the files have changed.
    /// With `lapse`, a plan that tfmend ran is dropped in any case.
    fn evidence_for(&self, loaded: &Loaded, lapse: Option<PlanLapse>) -> Evidence {
        let has_other_state = self.has_other_state_than(loaded);
        let has_other_files = match (&self.loaded.config, &loaded.config) {
            (Some(then), Some(now)) => !then.has_same_files(now),
            (then, now) => then.is_some() || now.is_some(),
        };
        let mut evidence = self.evidence.clone();
        if has_other_state || has_other_files {
            evidence.late_objection = None;
        }
        match lapse {
            _ if evidence.planned.is_none() => Evidence { planned_before_edits: None, ..evidence },
            _ if has_other_state => evidence.without_plan(PlanLapse::State),
            // A saved plan contains its configuration, so changed files do not affect it.
            _ if self.has_given_plan() => evidence,
            _ if has_other_files => evidence.without_plan(PlanLapse::Configuration),
            Some(lapse) => evidence.without_plan(lapse),
            None => evidence,
        }
    }
}
