//! A real plan of the repaired state decides whether a repair may be written or exported.

use std::collections::HashSet;

use super::planning::Say;
use super::{Review, Session};
use crate::backend::{Cancel, Rehearsal};
use crate::config::Declared;
use crate::diagnosis::words::first_and_others;
use crate::diagnosis::{Finding, Kind, Repair};
use crate::harm::{ApplyStatus, Basis, Outlook};
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone, apply};
use crate::repair::Change;
use crate::state::{Address, State};
use crate::stores::{Collision, Role, resource_type};

#[derive(Clone)]
pub struct Rehearsed {
    pub decision: Decision,
    /// The session as it is once the repair is written, with its plan.
    pub repaired: Option<Session>,
    /// The session as it is now, with its plan. That plan is made only where the decision needs it.
    pub unrepaired: Option<Session>,
    /// The same repair with its imports carried out, so that one write does all of it.
    pub with_imports: Option<Review>,
}

#[derive(Clone, Debug)]
pub enum Decision {
    /// The repair makes nothing worse. The apply may still be harmful.
    Allowed,
    Refused(Problem),
    /// No plan could run, or none succeeded.
    Unproven(Problem),
}

impl Review {
    /// An error means that the operator cancelled it.
    pub fn rehearse(&self, say: Say, cancel: &Cancel) -> Result<Rehearsed> {
        match self.plans(say, cancel) {
            Err(problem) if cancel.is_cancelled() => Err(problem),
            outcome => Ok(outcome.unwrap_or_else(Rehearsed::unproven)),
        }
    }

    /// A plan of the state as it is can overrule a finding, or release a repair that a prediction held back.
    /// `choose_again` then gives the repairs for the session that knows this plan.
    pub fn rehearse_and_revise(
        self,
        choose_again: &dyn Fn(&Session) -> Option<Self>,
        always_plans: bool,
        say: Say,
    ) -> Result<(Self, Option<Rehearsed>)> {
        let (cancel, session) = (&Cancel::default(), &self.session);
        let is_held = |it: &Finding| it.role == Role::Producer && it.recommended().repair == Repair::EditConfig;
        let has_work = |review: &Self| review.preview.is_some() || !review.repairs.imports.is_empty();
        let plans_first = session.evidence.planned.is_none()
            && (session.diagnosis.findings.iter().any(is_held) || (always_plans && !has_work(&self)));
        let review = match plans_first.then(|| session.planned(say, cancel)) {
            Some(Ok(planned)) => choose_again(&planned).unwrap_or(Self { session: planned, ..self }),
            Some(Err(why)) if has_work(&self) => return Ok((self, Some(Rehearsed::unproven(why)))),
            Some(Err(why)) if always_plans => {
                Self { session: Session { unplanned: Some(why), ..session.clone() }, ..self }
            }
            Some(Err(_)) | None => self,
        };
        if !has_work(&review) {
            return Ok((review, None));
        }
        let rehearsed = review.rehearse(say, cancel)?;
        let revised =
            rehearsed.unrepaired.as_ref().filter(|_| review.session.evidence.planned.is_none()).and_then(choose_again);
        match revised
            .filter(|it| (&it.repairs.patch, &it.repairs.imports) != (&review.repairs.patch, &review.repairs.imports))
        {
            Some(revised) if has_work(&revised) => {
                revised.rehearse(say, cancel).map(|rehearsed| (revised, Some(rehearsed)))
            }
            Some(revised) => Ok((revised, None)),
            None => Ok((review, Some(rehearsed))),
        }
    }

    fn plans(&self, say: Say, cancel: &Cancel) -> Result<Rehearsed> {
        let (session, loaded) = (&self.session, &self.session.loaded);
        let step = std::sync::Mutex::new("With the repair");
        let progress = |text: &str| say(&format!("{}: {}", step.lock().map_or("", |step| *step), text.to_lowercase()));
        let rehearsal = Rehearsal::prepare(&loaded.source, session.state(), &progress, cancel)?;
        let after = self.preview.as_ref().map_or(session.state(), |preview| &preview.after);
        let raw = rehearsal.plan_importing(after, &self.repairs.imports)?;
        let imported = raw.refreshed_state.as_ref().and_then(|text| State::parse(text.to_vec()).ok());
        let with_imports = imported.and_then(|imported| self.with_imported(&imported).ok());
        let repaired = with_imports.as_ref().unwrap_or(self).outcome().with_plan(loaded.interpret(raw, None)?, say);
        let forgets = self.repairs.patch.changes.iter().any(|change| matches!(change, Change::Forget(_)));
        let unrepaired = match repaired.diagnosis.outlook.status() {
            _ if session.evidence.planned.is_some() => Some(session.clone()),
            ApplyStatus::Safe if !forgets => None,
            _ => {
                step.lock().iter_mut().for_each(|step| **step = "Without the repair");
                let raw = rehearsal.plan(session.state())?;
                Some(session.with_plan(loaded.interpret(raw, None)?, say))
            }
        };
        let decision = unrepaired.as_ref().map_or(Decision::Allowed, |it| self.decide(&repaired.diagnosis.outlook, it));
        Ok(Rehearsed { decision, repaired: Some(repaired), unrepaired, with_imports })
    }

    fn decide(&self, with: &Outlook, unrepaired: &Session) -> Decision {
        let without = &unrepaired.diagnosis.outlook;
        let refuse = |what: String, next: &str| Decision::Refused(Problem::new(what, next));
        let planned = unrepaired.evidence.planned.as_ref().filter(|planned| planned.has_refreshed());
        // A refresh also finds a secret whose only version is destroyed, and that finding stands.
        let gone = unrepaired.diagnosis.findings.iter().filter(|finding| finding.kind == Kind::Gone);
        let still_gone: HashSet<_> = gone.map(|finding| &finding.address).collect();
        let is_found = |address: &&Address| {
            planned.is_some_and(|it| it.plan.refresh_found(address)) && !still_gone.contains(&address.to_string())
        };
        let found: Vec<_> = self.repairs.patch.gone.keys().filter(is_found).collect();
        let (harms, doubts) = (with.harms_beyond(without), with.doubts_beyond(without));
        let doubted: Vec<_> = doubts.iter().map(|doubt| &doubt.address).collect();
        if let Some(names) = first_and_others(&found, "instance") {
            refuse(
                format!("Terraform's plan found the object of {names}, so it is not deleted"),
                "keep it in the state. Check that tfmend asks the same account and server as Terraform",
            )
        } else if let Some(harm) = apply::summary(harms) {
            refuse(
                format!("with this repair, the next apply would {harm}. Without the repair it would not"),
                "follow the cure that is shown above, and run this again",
            )
        } else if with.basis == Basis::FailedPlan && without.basis != Basis::FailedPlan {
            refuse(
                "with this repair the plan fails, and without the repair it works".to_owned(),
                "correct the error that is shown above. To write the repair all the same, add --no-rehearse",
            )
        } else if with.basis == Basis::FailedPlan {
            Decision::Unproven(Problem::new("the plan fails with and without the repair", "correct the plan's error"))
        } else if let Some(names) = first_and_others(&doubted, "instance") {
            refuse(
                format!("with this repair, the next apply may harm {names}, and tfmend could not check that"),
                "add --live to ask the cloud. If you have checked it yourself, add --allow ADDRESS",
            )
        } else {
            Decision::Allowed
        }
    }

    /// The instances whose repair could lead to a loss under a configuration that tfmend cannot see.
    pub fn needing_plan(&self) -> Vec<&Address> {
        if self.preview.as_ref().is_some_and(|preview| preview.undoes.is_some()) {
            return Vec::new();
        }
        let (case, findings) = (self.session.case(), &self.session.diagnosis.findings);
        let flagged: HashSet<_> = findings.iter().filter(|it| it.needs_plan).map(|it| &it.address).collect();
        let is_flagged = |address: &Address| flagged.contains(&address.to_string());
        let is_at_risk = |change: &&Change| {
            let address = change.address();
            let Some(row) = resource_type(&address.type_name).filter(|row| row.applying.is_precious) else {
                return false;
            };
            let is_unseen = || {
                case.declares(address) == Declared::Unknown && case.config.and_then(|it| it.block(address)).is_none()
            };
            let sets_parent = change.sets().iter().any(|set| {
                row.applying.parents.contains(&&*set.name())
                    && set.old.as_ref().and_then(|it| it.as_str()).is_some_and(|it| !it.is_empty())
            });
            match change {
                Change::Forget(object) => {
                    row.applying.over_live != Collision::Fails
                        && object.deposed.is_none()
                        && !self.repairs.patch.gone.contains_key(address)
                        && is_unseen()
                }
                Change::Repoint { .. } => is_flagged(address) || ((row.is_one_version() || sets_parent) && is_unseen()),
                Change::PutBack { .. } => is_flagged(address),
            }
        };
        let imports = self.repairs.imports.iter().map(|(address, _)| address).filter(|address| is_flagged(address));
        self.repairs.patch.changes.iter().filter(is_at_risk).map(Change::address).chain(imports).collect()
    }
}

impl Rehearsed {
    pub fn unproven(why: Problem) -> Self {
        Self { decision: Decision::Unproven(why), repaired: None, unrepaired: None, with_imports: None }
    }

    /// Why this review must not be written or exported, if so.
    pub fn objection(&self, review: &Review) -> Option<Problem> {
        match &self.decision {
            Decision::Allowed => None,
            Decision::Refused(problem) => Some(problem.clone()),
            Decision::Unproven(why) => first_and_others(&review.needing_plan(), "instance").map(|names| {
                Problem::new(
                    format!(
                        "only a plan can show that the repair of {names} loses nothing, and there is none: {}",
                        why.what
                    ),
                    format!("{}. To go on without a plan, add --no-rehearse", why.next),
                )
            }),
        }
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
        if let Decision::Unproven(why) = &self.decision {
            lines.push(Line::new(Tone::Warning, format!("No plan has checked this repair: {}.", why.what)));
        }
        lines
    }
}
