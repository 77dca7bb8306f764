//! The plans of a joint review, which run side by side.

use super::joint_review::JointMember;
use super::side_by_side::{SayOfStack, for_stacks};
use super::{Estate, EstateStack, JointReview, MultiStateScan, Permission, Rehearsed, Review, Say, Session};
use crate::backend::Cancel;
use crate::harm::ApplyStatus;
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::state::Address;

#[derive(Clone)]
pub struct JointRehearsal {
    /// One for each member of the review.
    pub members: Vec<Rehearsed>,
}

impl JointReview {
    /// Without `earlier`, each stack gets a quick plan where that decides anything. After quick plans, those stacks get
    /// their whole ones; after whole plans, all get them again. An error means that the operator cancelled it.
    pub fn rehearse(
        &self,
        earlier: Option<&JointRehearsal>,
        say: SayOfStack,
        cancel: &Cancel,
    ) -> Result<JointRehearsal> {
        let nothing = Rehearsed::without_plans(Permission::Allowed);
        let mut members = earlier.map_or_else(|| vec![nothing; self.members.len()], |it| it.members.clone());
        let is_due = |(member, known): &(&JointMember, &Rehearsed)| {
            let is_open = known.is_quick() || !earlier.is_some_and(JointRehearsal::is_quick);
            member.review.has_own_work() && is_open
        };
        let stacks = Vec::from_iter(self.members.iter().zip(&members).filter(is_due).map(|(member, _)| member.stack));
        let place_of = |stack: usize| self.members.partition_point(|member| member.stack < stack);
        let plan = |stack, say: Say| {
            let place = place_of(stack);
            self.rehearse_member(place, earlier.map(|it| &it.members[place]), say, cancel)
        };
        for (rehearsed, &stack) in for_stacks(&stacks, say, plan).into_iter().zip(&stacks) {
            let (mut rehearsed, known) = (rehearsed?, &mut members[place_of(stack)]);
            // Only a plan that works can lift a refusal.
            if let (Permission::Refused(_), Permission::Unproven(_)) = (&known.decision, &rehearsed.decision) {
                rehearsed.decision = known.decision.clone();
            }
            *known = rehearsed;
        }
        for (place, JointMember { review, .. }) in self.members.iter().enumerate() {
            let (earlier, own) = (&members[..place], &members[place]);
            let Some(repaired) = own.to_write(review).1 else { continue };
            let mut plans = earlier.iter().flat_map(|rehearsed| &rehearsed.others);
            if let Err(problem) = plans.try_for_each(|other| other.require_no_worse(review, repaired)) {
                members[place].decision = Permission::Refused(problem);
            }
        }
        Ok(JointRehearsal { members })
    }

    fn rehearse_member(
        &self,
        place: usize,
        earlier: Option<&Rehearsed>,
        say: Say,
        cancel: &Cancel,
    ) -> Result<Rehearsed> {
        let later = &self.members[place + 1..];
        let stacks = &self.survey.estate_stacks(|stack| later.iter().any(|member| member.stack == stack));
        let choose = &|assumed: &Session| {
            let is_its = |it: &&JointMember| it.review.session.loaded.source.is_same_state(&assumed.loaded.source);
            let member = later.iter().find(is_its)?;
            self.survey.sessions[member.stack].review_editing(assumed, &member.staging).ok()
        };
        let (review, estate) = (&self.members[place].review, Estate { stacks, pending: &self.pending(place), choose });
        match earlier {
            Some(quick) if quick.is_quick() => return review.rehearse_after(quick, estate, say, cancel),
            Some(_) => return review.rehearse(estate, say, cancel),
            None => {}
        }
        if let Some(quick) = review.rehearse_quickly(estate, say, cancel)? {
            return Ok(quick);
        }
        review.rehearse(estate, say, cancel)
    }

    /// The reviews that a write stores, with the imports that their plans have made.
    pub fn to_write<'a>(&'a self, rehearsal: Option<&'a JointRehearsal>) -> impl Iterator<Item = &'a Review> {
        let writers = self.reviews().enumerate().filter(|(_, review)| review.has_own_work());
        writers.map(move |(place, review)| rehearsal.map_or(review, |it| it.members[place].to_write(review).0))
    }

    pub fn lines_of(&self, rehearsal: &JointRehearsal) -> Vec<Line> {
        let mut lines = Vec::new();
        for (review, rehearsed) in self.reviews().zip(&rehearsal.members).filter(|(it, _)| it.has_own_work()) {
            lines.extend((!lines.is_empty()).then(Line::default));
            let name = review.session.loaded.source.name();
            lines.extend(self.survey.whole.iter().map(|_| Line::new(Tone::Command, format!("In {name}"))));
            lines.extend(rehearsed.lines());
        }
        lines
    }

    pub fn unproven(&self, why: Problem) -> JointRehearsal {
        JointRehearsal { members: vec![Rehearsed::unproven(why); self.members.len()] }
    }

    /// The run with the plans of the stacks as they are, where such a plan changes what tfmend advises.
    pub fn overruled_by(&self, rehearsal: &JointRehearsal) -> Option<MultiStateScan> {
        let advice = |session: &Session| -> Vec<_> {
            session.diagnosis.findings.iter().map(|it| (it.address.clone(), it.recommended().remedy.clone())).collect()
        };
        let mut changed = Vec::new();
        for (JointMember { stack, .. }, rehearsed) in self.members.iter().zip(&rehearsal.members) {
            let Some(as_it_is) = rehearsed.unrepaired.as_ref().filter(|_| !rehearsed.is_quick()) else { continue };
            if !as_it_is.loaded.source.assumes_anything() && advice(as_it_is) != advice(&self.survey.sessions[*stack]) {
                changed.push((*stack, as_it_is.clone()));
            }
        }
        (!changed.is_empty()).then(|| self.survey.replacing(changed))
    }

    /// For repairs that their plans have refused: the same, with the edits that cure those plans' harms.
    pub fn cured(&self, rehearsal: &JointRehearsal) -> Option<Self> {
        let (mut cured, mut has_changed) = (self.clone(), false);
        for (member, rehearsed) in cured.members.iter_mut().zip(&rehearsal.members) {
            if let Some(review) = member.review.cured(rehearsed) {
                (member.review, has_changed) = (review, true);
            }
        }
        has_changed.then_some(cured)
    }
}

impl JointRehearsal {
    /// The worst of them.
    pub fn decision(&self) -> &Permission {
        let rank = |decision: &&Permission| match decision {
            Permission::Refused(_) => 0,
            Permission::Unproven(_) => 1,
            Permission::Allowed => 2,
        };
        self.members.iter().map(|rehearsed| &rehearsed.decision).min_by_key(rank).unwrap_or(&Permission::Allowed)
    }

    /// The first instance that is harmed only with the repair.
    pub fn newly_harmed(&self) -> Option<&Address> {
        self.members.iter().find_map(|rehearsed| {
            let (with, without) = rehearsed.with_repair().zip(rehearsed.without_repair())?;
            Some(&with.diagnosis.outlook.harms_beyond(&without.diagnosis.outlook).first()?.address)
        })
    }

    /// Whether a whole plan is still to come.
    pub fn is_quick(&self) -> bool {
        self.members.iter().any(Rehearsed::is_quick)
    }

    /// Whether a plan or its absence gives the operator anything to read before a yes.
    pub fn needs_reading(&self) -> bool {
        let mut outlooks = self.members.iter().filter_map(|it| Some(&it.repaired.as_ref()?.diagnosis.outlook));
        !matches!(self.decision(), Permission::Allowed) || outlooks.any(|it| it.status() != ApplyStatus::Safe)
    }
}

impl MultiStateScan {
    pub(super) fn estate_stacks(&self, awaits_repair: impl Fn(usize) -> bool) -> Vec<EstateStack> {
        let stack = |(index, session): (usize, &Session)| EstateStack {
            session: session.clone(),
            awaits_repair: awaits_repair(index),
        };
        self.sessions.iter().enumerate().map(stack).collect()
    }
}
