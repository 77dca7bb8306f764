//! Running the plans with and without a repair.

use super::narrowing::{NarrowedPlan, Narrowing};
use super::{Estate, OtherRehearsal, Permission, Review, Say, Session};
use crate::backend::{Cancel, Rehearsal};
use crate::diagnosis::{Finding, Repair};
use crate::harm::{ApplyStatus, Basis, RuledChange};
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone, apply};
use crate::repair::StateChange;
use crate::state::State;
use crate::stores::Role;

#[derive(Clone)]
pub struct Rehearsed {
    pub decision: Permission,
    /// The session as it is once the repair is written, with its whole plan. A quick answer has none.
    pub repaired: Option<Session>,
    /// The session as it is now, with its whole plan. That plan is made only where the decision needs all of it.
    pub unrepaired: Option<Session>,
    /// The same repair with its imports carried out, so that one write does all of it.
    pub with_imports: Option<Review>,
    /// The other states that read an edited file.
    pub others: Vec<OtherRehearsal>,
    pub(super) narrowed_repaired: Option<NarrowedPlan>,
    pub(super) narrowed_unrepaired: Option<NarrowedPlan>,
}

#[derive(Clone, Copy)]
pub struct RehearsalOptions<'a> {
    /// The other stacks of the run. Its `choose` is also used to choose this stack's repair again.
    pub estate: Estate<'a>,
    /// Plan even if there is nothing to write.
    pub always_plans: bool,
    pub makes_edits: bool,
    /// The caller goes on with `rehearse_after` if it gets a quick answer.
    pub takes_quick_answer: bool,
}

impl Review {
    /// An error means that the operator cancelled it.
    pub fn rehearse(&self, estate: Estate, say: Say, cancel: &Cancel) -> Result<Rehearsed> {
        self.rehearse_wholly(None, estate, say, cancel)
    }

    /// Runs the whole plans after a quick answer, and reuses the plan of the unrepaired state that the quick answer
    /// made.
    pub fn rehearse_after(&self, quick: &Rehearsed, estate: Estate, say: Say, cancel: &Cancel) -> Result<Rehearsed> {
        self.rehearse_wholly(quick.narrowed_unrepaired.as_ref(), estate, say, cancel)
    }

    fn rehearse_wholly(
        &self,
        earlier: Option<&NarrowedPlan>,
        estate: Estate,
        say: Say,
        cancel: &Cancel,
    ) -> Result<Rehearsed> {
        match self.plans_knowing(earlier, false, estate, say, cancel) {
            Err(problem) if cancel.is_cancelled() => Err(problem),
            Err(problem) => Ok(Rehearsed::unproven(problem)),
            Ok(own) if matches!(own.decision, Permission::Allowed) => self.with_other_readers(own, estate, say, cancel),
            Ok(own) => Ok(own),
        }
    }

    /// A plan of the state as it is can overrule a finding, or release a repair that a prediction held back.
    /// The repairs are then chosen again, for the session that knows this plan.
    pub fn rehearse_and_revise(self, options: &RehearsalOptions, say: Say) -> Result<(Self, Option<Rehearsed>)> {
        let RehearsalOptions { estate, always_plans, makes_edits, takes_quick_answer } = *options;
        let choose_again = estate.choose;
        let (cancel, session) = (&Cancel::default(), self.session_as_it_is());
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
        if takes_quick_answer
            && review.files.is_empty()
            && let Some(quick) = review.rehearse_quickly(estate, say, cancel)?
            && !(makes_edits && review.cured(&quick).is_some())
        {
            return Ok((review, Some(quick)));
        }
        let rehearsed = review.rehearse(estate, say, cancel)?;
        let is_informed = review.session_as_it_is().evidence.planned.is_some();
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

    /// For a repair that its plan has refused: this review with the edits added that cure that plan's harms.
    pub fn cured(&self, rehearsed: &Rehearsed) -> Option<Self> {
        let session = self.curing(rehearsed).filter(|_| matches!(rehearsed.decision, Permission::Refused(_)))?;
        Some(self.clone().with_edits_of(session))
    }

    /// Its session, with the edits that cure what the plan of the repair still harms.
    fn curing(&self, rehearsed: &Rehearsed) -> Option<Session> {
        let harms = &rehearsed.with_repair()?.diagnosis.outlook.harms;
        self.session.with_edits(&harms.iter().map(|harm| &*harm.edits).collect::<Vec<_>>()).ok()?
    }

    /// The session if nothing is written.
    pub fn session_as_it_is(&self) -> &Session {
        self.session.unedited.as_deref().unwrap_or(&self.session)
    }

    pub(super) fn forgets(&self) -> bool {
        self.repairs.patch.changes.iter().any(|change| matches!(change, StateChange::Forget(_)))
    }

    /// The session as it is, if it already has a plan to compare with.
    pub(super) fn plan_at_hand(&self) -> Option<&Session> {
        let planned = self.session_as_it_is().evidence.planned.as_ref()?;
        // Only a refresh shows that an object which is to be forgotten is still there.
        (!self.forgets() || planned.has_refreshed() || planned.skips_refresh()).then(|| self.session_as_it_is())
    }

    pub(super) fn needs_comparison(&self, repaired: &Session) -> bool {
        let outlook = &repaired.diagnosis.outlook;
        outlook.status() != ApplyStatus::Safe
            || self.forgets()
            || outlook.changes.iter().any(RuledChange::deletes_unopposed)
    }

    /// Runs the plans. With `compares`, the whole unrepaired state is planned too, even if the decision does not need
    /// it.
    pub(super) fn plans(&self, compares: bool, say: Say, cancel: &Cancel) -> Result<Rehearsed> {
        self.plans_knowing(None, compares, Estate::NONE, say, cancel)
    }

    fn plans_knowing(
        &self,
        earlier: Option<&NarrowedPlan>,
        compares: bool,
        estate: Estate,
        say: Say,
        cancel: &Cancel,
    ) -> Result<Rehearsed> {
        let (session, loaded, as_it_is) = (&self.session, &self.session.loaded, self.session_as_it_is());
        if let Some(unrepaired) = as_it_is.with_simulated_plan(say).transpose()? {
            let after = self.preview.as_ref().map_or(session.state(), |preview| &preview.after);
            let planned = loaded.simulated_plan(after, &session.inputs).transpose()?;
            let repaired = planned.into_iter().fold(self.outcome(), |outcome, plan| outcome.with_plan(plan, say));
            let decided = Rehearsed::without_plans(self.decide(&repaired, &unrepaired));
            return Ok(Rehearsed { repaired: Some(repaired), unrepaired: Some(unrepaired), ..decided });
        }
        let step = std::sync::Mutex::new("With the repair");
        let progress = |text: &str| say(&format!("{}: {}", step.lock().map_or("", |step| *step), text.to_lowercase()));
        let rehearsal = Rehearsal::prepare(&loaded.source, session.state(), &progress, cancel)?;
        let after = self.preview.as_ref().map_or(session.state(), |preview| &preview.after);
        let raw = rehearsal.plan_importing(after, &self.repairs.imports)?;
        let imported = raw.refreshed_state.as_ref().and_then(|text| State::parse(text.to_vec()).ok());
        let with_imports = imported.and_then(|imported| self.with_imported(&imported).ok());
        let repaired = with_imports.as_ref().unwrap_or(self).outcome().with_plan(loaded.interpret(raw, None)?, say);
        let compares = compares || !self.others_in_edited_blocks().is_empty();
        step.lock().iter_mut().for_each(|step| **step = "Without the repair");
        let mut unrepaired = self.plan_at_hand().cloned();
        let lacks_comparison = unrepaired.is_none() && (compares || self.needs_comparison(&repaired));
        let mut narrowed_unrepaired = None;
        if lacks_comparison && !compares {
            narrowed_unrepaired = self.narrowed_comparison(&repaired, earlier, estate, &progress, cancel);
        }
        if lacks_comparison && narrowed_unrepaired.is_none() {
            // A repair without an edit may be written by now, after a quick plan. So plan the state as it was read, not
            // the stored one.
            unrepaired = Some(if session.unedited.is_some() && !self.files.is_empty() {
                drop(rehearsal);
                as_it_is.planned(&progress, cancel)?
            } else {
                as_it_is.with_plan(loaded.interpret(rehearsal.plan(session.state())?, None)?, say)
            });
        }
        let without = unrepaired.as_ref().or(narrowed_unrepaired.as_ref().map(|it| &it.session));
        let decided = Rehearsed::without_plans(without.map_or(Permission::Allowed, |it| self.decide(&repaired, it)));
        Ok(Rehearsed { repaired: Some(repaired), unrepaired, narrowed_unrepaired, with_imports, ..decided })
    }

    /// A plan of the state as it is, around the repair and what the repaired state's plan harms or deletes.
    fn narrowed_comparison(
        &self,
        repaired: &Session,
        earlier: Option<&NarrowedPlan>,
        estate: Estate,
        say: Say,
        cancel: &Cancel,
    ) -> Option<NarrowedPlan> {
        let outlook = &repaired.diagnosis.outlook;
        // A narrowed plan neither shows that the whole one works, nor settles a doubt.
        if outlook.basis == Basis::FailedPlan || !outlook.doubts.is_empty() {
            return None;
        }
        let mut subjects = self.touched_instances()?;
        subjects.extend(outlook.harms.iter().map(|harm| &harm.address));
        subjects.extend(outlook.changes.iter().filter(|change| change.deletes_unopposed()).map(|it| &it.address));
        let narrowing = Narrowing::around(&subjects, self.session_as_it_is())?;
        if let Some(earlier) = earlier.filter(|earlier| earlier.narrowing.includes(&narrowing)) {
            return Some(earlier.clone());
        }
        let planned = narrowing.plan_as_it_is(self.session_as_it_is(), say, cancel)?;
        (!self.is_overtaken_by(&planned, estate)).then_some(planned)
    }
}

impl Rehearsed {
    pub fn unproven(why: Problem) -> Self {
        Self::without_plans(Permission::Unproven(why))
    }

    pub(super) fn without_plans(decision: Permission) -> Self {
        let (repaired, unrepaired, with_imports, others, narrowed_repaired, narrowed_unrepaired) = Default::default();
        Self { decision, repaired, unrepaired, with_imports, others, narrowed_repaired, narrowed_unrepaired }
    }

    /// Whether only a part of the repaired state was planned. It then says nothing about an apply.
    pub fn is_quick(&self) -> bool {
        self.narrowed_repaired.is_some()
    }

    pub(super) fn with_repair(&self) -> Option<&Session> {
        self.repaired.as_ref().or(self.narrowed_repaired.as_ref().map(|it| &it.session))
    }

    pub(super) fn without_repair(&self) -> Option<&Session> {
        self.unrepaired.as_ref().or(self.narrowed_unrepaired.as_ref().map(|it| &it.session))
    }

    /// For each plan that ran: `without` or `with`, how much of the stack it has if not all, and what it comes to.
    pub(super) fn headlines(&self) -> Vec<(&'static str, String, Line)> {
        let plans = [
            ("without", self.without_repair(), &self.narrowed_unrepaired),
            ("with", self.with_repair(), &self.narrowed_repaired),
        ];
        let mut headlines = Vec::new();
        for (word, session, narrowed) in plans {
            let Some(session) = session else { continue };
            let extent = narrowed.as_ref().map(|it| format!(", for {}", it.extent())).unwrap_or_default();
            headlines.push((word, extent, apply::headline(&session.diagnosis.outlook)));
        }
        headlines
    }

    /// The review to write, and the session after that write where the plan was made for exactly that state.
    pub fn to_write<'a>(&'a self, review: &'a Review) -> (&'a Review, Option<&'a Session>) {
        let review = self.with_imports.as_ref().unwrap_or(review);
        (review, self.repaired.as_ref().filter(|_| review.repairs.imports.is_empty()))
    }

    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        if self.is_quick() {
            let text = "A quick plan covers what the repair changes, all that depends on it, and the stores' own \
                        instances. It does not tell whether you can apply.";
            lines.push(Line::plain(text));
        }
        for (word, extent, headline) in self.headlines() {
            let heading = if word == "with" { "With the repair" } else { "Without the repair" };
            lines.push(Line::new(Tone::Heading, format!("{heading}{extent}: ")).joined(&headline));
        }
        if let Some(repaired) = self.with_repair() {
            lines.extend(apply::details(&repaired.diagnosis.outlook));
        }
        lines.extend(self.others.iter().flat_map(OtherRehearsal::lines));
        if let Permission::Unproven(why) = &self.decision {
            lines.push(Line::new(Tone::Warning, format!("No plan has checked this repair: {}.", why.what)));
        }
        lines
    }
}
