//! Running the plans with and without a repair.

use super::{Estate, OtherRehearsal, Permission, Review, Say, Session};
use crate::backend::{Cancel, Rehearsal};
use crate::diagnosis::{Finding, Repair};
use crate::harm::{ApplyStatus, RuledChange};
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone, apply};
use crate::repair::StateChange;
use crate::state::State;
use crate::stores::Role;

#[derive(Clone)]
pub struct Rehearsed {
    pub decision: Permission,
    /// The session as it is once the repair is written, with its plan.
    pub repaired: Option<Session>,
    /// The session as it is now, with its plan. That plan is made only where the decision needs it.
    pub unrepaired: Option<Session>,
    /// The same repair with its imports carried out, so that one write does all of it.
    pub with_imports: Option<Review>,
    /// The other states that read an edited file.
    pub others: Vec<OtherRehearsal>,
}

#[derive(Clone, Copy)]
pub struct Revision<'a> {
    /// Its `choose` also gives this stack's repair anew.
    pub estate: Estate<'a>,
    /// Also where there is nothing to write.
    pub always_plans: bool,
    pub makes_edits: bool,
}

impl Review {
    /// An error means that the operator cancelled it.
    pub fn rehearse(&self, estate: Estate, say: Say, cancel: &Cancel) -> Result<Rehearsed> {
        match self.plans(false, say, cancel) {
            Err(problem) if cancel.is_cancelled() => Err(problem),
            Err(problem) => Ok(Rehearsed::unproven(problem)),
            Ok(own) if matches!(own.decision, Permission::Allowed) => self.with_other_readers(own, estate, say, cancel),
            Ok(own) => Ok(own),
        }
    }

    /// A plan of the state as it is can overrule a finding, or release a repair that a prediction held back.
    /// The repairs are then chosen again, for the session that knows this plan.
    pub fn rehearse_and_revise(self, revision: &Revision, say: Say) -> Result<(Self, Option<Rehearsed>)> {
        let Revision { estate, always_plans, makes_edits } = *revision;
        let choose_again = estate.choose;
        let (cancel, session) = (&Cancel::default(), self.session.unedited.as_deref().unwrap_or(&self.session));
        let is_held = |it: &Finding| {
            let repair = it.recommended().repair;
            repair == Repair::Adopt
                || (it.role == Role::Producer && repair == Repair::EditConfig && !it.is_part_of_move)
        };
        let plans_first = session.evidence.planned.is_none()
            && (session.diagnosis.findings.iter().any(is_held) || ((always_plans || makes_edits) && !self.has_work()));
        let review = match plans_first.then(|| session.planned(say, cancel)) {
            Some(Ok(planned)) => choose_again(&planned).unwrap_or(Self { session: planned, ..self }),
            Some(Err(why)) if self.has_work() => return Ok((self, Some(Rehearsed::unproven(why)))),
            Some(Err(why)) if always_plans => {
                Self { session: Session { unplanned: Some(why), ..self.session.clone() }, ..self }
            }
            Some(Err(_)) | None => self,
        };
        if !review.has_work() {
            return Ok((review, None));
        }
        let rehearsed = review.rehearse(estate, say, cancel)?;
        let is_informed = review.session.unedited.as_deref().unwrap_or(&review.session).evidence.planned.is_some();
        let overruled = || rehearsed.unrepaired.as_ref().filter(|_| !is_informed).and_then(choose_again);
        let cured = || choose_again(&review.curing(&rehearsed).filter(|_| makes_edits)?);
        let is_other = |it: &Self| !it.is_same_repair(&review);
        match overruled().filter(is_other).or_else(|| cured().filter(is_other)) {
            Some(revised) if revised.has_work() => {
                revised.rehearse(estate, say, cancel).map(|rehearsed| (revised, Some(rehearsed)))
            }
            Some(revised) => Ok((revised, None)),
            None => Ok((review, Some(rehearsed))),
        }
    }

    pub fn is_same_repair(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|it| (&it.repairs.patch, &it.repairs.imports, &it.files));
        own == other
    }

    /// For a repair that its plan has refused: the same, with the edits that cure that plan's harms.
    pub fn cured(&self, rehearsed: &Rehearsed) -> Option<Self> {
        let session = self.curing(rehearsed).filter(|_| matches!(rehearsed.decision, Permission::Refused(_)))?;
        Some(self.clone().with_edits_of(session))
    }

    /// Its session, with the edits that cure what the plan of the repair still harms.
    fn curing(&self, rehearsed: &Rehearsed) -> Option<Session> {
        let harms = &rehearsed.repaired.as_ref()?.diagnosis.outlook.harms;
        self.session.with_edits(&harms.iter().map(|harm| &*harm.edits).collect::<Vec<_>>()).ok()?
    }

    /// With `compares`, the state as it is is planned also where the decision does not need it.
    pub(super) fn plans(&self, compares: bool, say: Say, cancel: &Cancel) -> Result<Rehearsed> {
        let (session, loaded) = (&self.session, &self.session.loaded);
        let as_it_is = session.unedited.as_deref().unwrap_or(session);
        if let Some(unrepaired) = as_it_is.with_played_plan(say).transpose()? {
            let repaired = self.outcome().planned(say, cancel)?;
            let decision = self.decide(&repaired, &unrepaired);
            return Ok(Rehearsed {
                decision,
                repaired: Some(repaired),
                unrepaired: Some(unrepaired),
                with_imports: None,
                others: Vec::new(),
            });
        }
        let step = std::sync::Mutex::new("With the repair");
        let progress = |text: &str| say(&format!("{}: {}", step.lock().map_or("", |step| *step), text.to_lowercase()));
        let rehearsal = Rehearsal::prepare(&loaded.source, session.state(), &progress, cancel)?;
        let after = self.preview.as_ref().map_or(session.state(), |preview| &preview.after);
        let raw = rehearsal.plan_importing(after, &self.repairs.imports)?;
        let imported = raw.refreshed_state.as_ref().and_then(|text| State::parse(text.to_vec()).ok());
        let with_imports = imported.and_then(|imported| self.with_imported(&imported).ok());
        let repaired = with_imports.as_ref().unwrap_or(self).outcome().with_plan(loaded.interpret(raw, None)?, say);
        let forgets = self.repairs.patch.changes.iter().any(|change| matches!(change, StateChange::Forget(_)));
        let deletes = repaired.diagnosis.outlook.changes.iter().any(RuledChange::deletes_unopposed);
        let compares = compares || !self.others_in_edited_blocks().is_empty();
        step.lock().iter_mut().for_each(|step| **step = "Without the repair");
        let unrepaired = match repaired.diagnosis.outlook.status() {
            // Only a refresh shows that an object which is to be forgotten is still there.
            _ if as_it_is
                .evidence
                .planned
                .as_ref()
                .is_some_and(|it| !forgets || it.has_refreshed() || it.skips_refresh()) =>
            {
                Some(as_it_is.clone())
            }
            ApplyStatus::Safe if !(forgets || deletes || compares) => None,
            _ if session.unedited.is_some() => {
                drop(rehearsal);
                Some(as_it_is.planned(&progress, cancel)?)
            }
            _ => Some(session.with_plan(loaded.interpret(rehearsal.plan(session.state())?, None)?, say)),
        };
        let decision = unrepaired.as_ref().map_or(Permission::Allowed, |it| self.decide(&repaired, it));
        Ok(Rehearsed { decision, repaired: Some(repaired), unrepaired, with_imports, others: Vec::new() })
    }
}

impl Rehearsed {
    pub fn unproven(why: Problem) -> Self {
        Self {
            decision: Permission::Unproven(why),
            repaired: None,
            unrepaired: None,
            with_imports: None,
            others: Vec::new(),
        }
    }

    /// The review to write, and the session after that write where the plan was made for exactly that state.
    pub fn to_write<'a>(&'a self, review: &'a Review) -> (&'a Review, Option<&'a Session>) {
        let review = self.with_imports.as_ref().unwrap_or(review);
        (review, self.repaired.as_ref().filter(|_| review.repairs.imports.is_empty()))
    }

    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let plans = [("Without the repair", &self.unrepaired), ("With the repair", &self.repaired)];
        for (heading, session) in plans.into_iter().filter_map(|(heading, session)| Some((heading, session.as_ref()?)))
        {
            lines.push(
                Line::new(Tone::Heading, format!("{heading}: ")).joined(&apply::headline(&session.diagnosis.outlook)),
            );
        }
        if let Some(repaired) = &self.repaired {
            lines.extend(apply::details(&repaired.diagnosis.outlook));
        }
        lines.extend(self.others.iter().flat_map(OtherRehearsal::lines));
        if let Permission::Unproven(why) = &self.decision {
            lines.push(Line::new(Tone::Warning, format!("No plan has checked this repair: {}.", why.what)));
        }
        lines
    }
}
