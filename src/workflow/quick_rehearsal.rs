//! An answer from narrowed plans: a refusal, or leave to write a repair that has no edit. It never clears an apply.

use std::panic::resume_unwind;

use super::narrowing::{NarrowedPlan, Narrowing};
use super::{Estate, Permission, Rehearsed, Review, Say, Session};
use crate::backend::Cancel;
use crate::harm::ApplyStatus;
use crate::problem::Result;
use crate::repair::{Selection, StateChange};
use crate::state::Address;

impl Review {
    /// `None` where a quick plan decides nothing or gains nothing. An error means that the operator cancelled it.
    pub fn rehearse_quickly(&self, estate: Estate, say: Say, cancel: &Cancel) -> Result<Option<Rehearsed>> {
        let rehearsed = self.quick_plans(estate, say, cancel);
        cancel.require_not_cancelled()?;
        Ok(rehearsed)
    }

    fn quick_plans(&self, estate: Estate, say: Say, cancel: &Cancel) -> Option<Rehearsed> {
        // Other stacks read a changed output at once, and only their own plans show what follows there.
        if self.undoes.is_some() || self.repairs.patch.changes_outputs() {
            return None;
        }
        let (after, as_it_is) = (&self.preview.as_ref()?.after, self.session_as_it_is());
        let narrowing = Narrowing::around(&self.touched_instances()?, &self.session)?;
        let progress = |text: &str| say(&format!("Quick plan: {}", text.to_lowercase()));
        let (known, plan_without) = (self.plan_at_hand(), || narrowing.plan_as_it_is(as_it_is, &|_| {}, cancel));
        let (repaired, early) = std::thread::scope(|scope| {
            let early = (self.forgets() && known.is_none()).then(|| scope.spawn(plan_without));
            let planned = narrowing.plan(&self.session.loaded, after, &progress, cancel);
            let repaired = planned.and_then(|planned| narrowing.judged(&self.outcome(), planned, say));
            (repaired, early.map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))))
        });
        let repaired = repaired?;
        let mut unrepaired = None;
        if known.is_none() && self.needs_comparison(&repaired.session) {
            progress("Comparing with the state as it is");
            let planned = early.unwrap_or_else(plan_without)?;
            if self.is_overtaken_by(&planned, estate) {
                return None;
            }
            unrepaired = Some(planned);
        }
        let without = known.or(unrepaired.as_ref().map(|it| &it.session));
        let decision = without.map_or(Permission::Allowed, |without| self.decide(&repaired.session, without));
        let is_decided = match decision {
            // An edit can reach any block, and other stacks. A harm that both plans have may look different in whole ones.
            Permission::Allowed => {
                self.files.is_empty() && repaired.session.diagnosis.outlook.status() == ApplyStatus::Safe
            }
            Permission::Refused(_) => true,
            Permission::Unproven(_) => false,
        };
        is_decided.then(|| Rehearsed {
            unrepaired: known.cloned(),
            narrowed_repaired: Some(repaired),
            narrowed_unrepaired: unrepaired,
            ..Rehearsed::without_plans(decision)
        })
    }

    /// `None` for a repair whose effect does not start from a list of instances that keep their addresses.
    pub(super) fn touched_instances(&self) -> Option<Vec<&Address>> {
        let patch = &self.repairs.patch;
        if patch.push.is_some() || !self.repairs.imports.is_empty() {
            return None;
        }
        let mut touched = Vec::new();
        for change in &patch.changes {
            match change {
                StateChange::Rename { .. } | StateChange::ReplaceProvider { .. } => return None,
                StateChange::Adopt(adoption) => touched.extend(&adoption.secrets),
                StateChange::Repoint { .. } | StateChange::Forget(_) | StateChange::Set(_) => {}
                StateChange::PutBack { .. } => {}
            }
            touched.push(change.address());
        }
        Some(touched)
    }

    /// Whether the plan leads to other repairs than were chosen without it. Those need a whole plan to stand on.
    pub(super) fn is_overtaken_by(&self, plan: &NarrowedPlan, estate: Estate) -> bool {
        let recommended = |it: &Session| it.review(&Selection::default().stage(it.case(), &it.diagnosis).ok()?).ok();
        let differs =
            |choose: &dyn Fn(&Session) -> Option<Self>| match [self.session_as_it_is(), &plan.session].map(choose) {
                [Some(before), Some(after)] => !before.is_same_repair(&after),
                [before, after] => before.is_some() != after.is_some(),
            };
        differs(&recommended) || differs(estate.choose)
    }
}
