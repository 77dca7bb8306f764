//! Reading the live values that generators are to adopt.

use std::sync::Arc;

use super::{MultiStateScan, Say, Session, old_values, run_secrets};
use crate::diagnosis::{Remedy, secrets_to_read};
use crate::evidence::{StoredValue, ValueAnswer};
use crate::problem::{Problem, Result};
use crate::repair::{NewResult, Patch, ResultChange, ResultOrigin, StateChange};
use crate::state::Address;
use crate::values::{Generator, holds};

impl Session {
    /// `None` where there is nothing to read. `is_named` says whether the operator has chosen this generator.
    pub fn with_values_to_adopt(&self, is_named: &dyn Fn(&Address) -> bool, say: Say) -> Option<Self> {
        if self.evidence.live.is_none() || self.inputs.metadata_only {
            return None;
        }
        let secrets = secrets_to_read(self.case(), &self.diagnosis.findings, &self.diagnosis.statuses, is_named);
        if secrets.is_empty() {
            return None;
        }
        let mut evidence = self.evidence.clone();
        let answers = self.read_values(&secrets, say).into_iter();
        evidence.values_to_adopt.extend(answers.map(|(secret, answer)| (secret, Arc::new(answer))));
        Some(Self { unplanned: self.unplanned.clone(), ..self.with_evidence(evidence) })
    }

    /// Gives the adoptions in a patch file their values, which only the store has.
    pub(super) fn fill_in_values(&self, patch: &mut Patch) -> Result<()> {
        for change in &mut patch.changes {
            if let StateChange::Adopt(change) = change {
                change.result = self.result_for(change)?;
            }
        }
        Ok(())
    }

    fn result_for(&self, change: &ResultChange) -> Result<NewResult> {
        let refusal = |why: &str, next: &str| Problem::new(format!("cannot adopt {}: {why}", change.address), next);
        let again = "scan again, and make a new patch";
        let generator = self.state().find(&change.address).and_then(|it| Generator::at(self.state(), it));
        let Some(generator) = generator else { return Err(refusal("the state has no such generator", again)) };
        let findings = self.diagnosis.findings.iter().filter(|it| it.instance() == Some(generator.instance));
        for choice in findings.flat_map(|finding| &finding.choices) {
            match &choice.remedy {
                Remedy::Blocked(step) => return Err(Problem::new(step.clone(), "do that, and run this again")),
                Remedy::Adopt(all, _) if !change.stays_within(self.case(), &all[0]) => {
                    return Err(refusal(
                        "the patch gives the value to something that the generator does not feed",
                        again,
                    ));
                }
                Remedy::Adopt(all, _) if change.from == ResultOrigin::Secret(all[0].from.to_string()) => {
                    return Ok(all[0].result.clone().map_or(NewResult::Unread, NewResult::Live));
                }
                Remedy::Adopt(..) => return Err(refusal("the live version is not the one in the patch", again)),
                _ => {}
            }
        }
        let has_result = |answer: &Arc<ValueAnswer>| match &**answer {
            ValueAnswer::Read(history) => history
                .live
                .as_ref()
                .and_then(StoredValue::text)
                .is_some_and(|it| holds(it, generator.result().reveal())),
            _ => false,
        };
        match self.evidence.values_to_adopt.values().any(has_result) {
            true => Ok(NewResult::Live(generator.result().clone())),
            false if self.evidence.values_to_adopt.is_empty() => {
                Err(refusal("tfmend has not read the live value", "add --live, and leave out --metadata-only"))
            }
            false => Err(refusal("no secret that it feeds has a live value for it", again)),
        }
    }
}

impl MultiStateScan {
    /// Reads the values to adopt for each state, and then searches the other states for the old values that they show.
    /// Returns whether there was anything to read.
    pub fn read_values_to_adopt(&mut self, is_named: &dyn Fn(&Address) -> bool, say: Say) -> bool {
        let mut has_read = false;
        for session in &mut self.sessions {
            if let Some(informed) = session.with_values_to_adopt(is_named, say) {
                (*session, has_read) = (informed, true);
            }
        }
        if has_read {
            self.sessions = old_values::shared_among(std::mem::take(&mut self.sessions));
            run_secrets::share_among(&mut self.sessions);
        }
        has_read
    }
}
