//! How every run ends: what the findings come to, and the commands to run next.

use super::report::Scanned;
use super::work::Work;
use super::{Invocation, apply};
use crate::diagnosis::Diagnosis;
use crate::evidence::PlanOrigin;
use crate::harm::{ApplyStatus, Basis};
use crate::stores::HarmKind;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub text: String,
    pub next: Vec<String>,
}

/// The harm that an apply would do now, to follow "it would".
pub fn danger(diagnosis: &Diagnosis) -> Option<String> {
    // A destruction cannot be taken back, so it must not hide behind "and more".
    let destruction = diagnosis.damages.iter().find(|damage| damage.kind == HarmKind::Destroy);
    let Some(worst) = destruction.or(diagnosis.damages.first()) else {
        return apply::summary(&diagnosis.outlook.harms).filter(|_| diagnosis.outlook.status() == ApplyStatus::Harmful);
    };
    let number = diagnosis.damages.iter().filter(|damage| *damage == worst).count();
    let more = if number < diagnosis.damages.len() { ", and more" } else { "" };
    Some(worst.phrase(number) + more)
}

/// The line that stands above everything else where an apply would do harm.
pub fn banner(diagnosis: &Diagnosis) -> Option<String> {
    let basis = if diagnosis.outlook.basis == Basis::Prediction { "predicted" } else { "the plan shows it" };
    Some(format!("DO NOT APPLY: it would {} ({basis})", danger(diagnosis)?))
}

/// Only a real plan that shows no harm leads to `terraform apply`.
pub fn verdict(scanned: &Scanned) -> Verdict {
    let Scanned { diagnosis, invocation, evidence, .. } = scanned;
    let (status, basis) = (diagnosis.outlook.status(), diagnosis.outlook.basis);
    let origin = evidence.planned.as_ref().map(|planned| &planned.origin);
    let Work { sentences, mut next, writes, needs_operator } = Work::of(scanned);
    let harm = danger(diagnosis).unwrap_or_default();
    let opening = match (status, basis) {
        (ApplyStatus::Harmful, Basis::Prediction) => Some(format!("Do not apply yet: it would {harm}.")),
        (ApplyStatus::Harmful, _) => Some(format!("Do not run {} apply. It would {harm}.", invocation.name())),
        (ApplyStatus::Fails, Basis::FailedPlan) => Some("The plan fails, so no apply can run.".to_owned()),
        (ApplyStatus::Fails, _) => Some("Do not apply yet: the apply would fail.".to_owned()),
        (ApplyStatus::Unknown, Basis::Prediction) => None,
        (ApplyStatus::Unknown, _) => Some("tfmend cannot tell whether the apply is safe.".to_owned()),
        (ApplyStatus::Safe, _) => {
            let harm = if diagnosis.outlook.allowed.is_empty() { "no harm" } else { "only the harm that you allowed" };
            origin.map(|origin| format!("The plan shows {harm}: it is safe to apply. {}", apply::conditions(origin)))
        }
    };
    let closing = match (status, basis) {
        (_, Basis::Prediction) if scanned.unplanned.is_some() => scanned.why_unplanned(),
        (ApplyStatus::Unknown, Basis::Prediction) => Some("Only a plan can show that an apply is safe.".to_owned()),
        (ApplyStatus::Harmful, Basis::Plan(_)) if next.is_empty() && !needs_operator => {
            Some("Follow the cure, and then check again.".to_owned())
        }
        _ => None,
    };
    let needs_init = scanned.unplanned.is_some_and(|problem| problem.needs_init);
    next.extend(needs_init.then(|| invocation.terraform("init")));
    match (status, origin) {
        // A write plans again, and ends with a verdict of its own.
        (_, Some(_)) if writes => {}
        _ if scanned.snapshot_at_hand.is_some() => {}
        (ApplyStatus::Safe, Some(_)) if !needs_operator => next.extend(apply_command(scanned)),
        _ => next.push(invocation.guard()),
    }
    Verdict { text: opening.into_iter().chain(sentences).chain(closing).collect::<Vec<_>>().join(" "), next }
}

/// What applies the plan that was judged.
pub(super) fn apply_command(Scanned { evidence, invocation, .. }: &Scanned) -> Option<String> {
    match &evidence.planned.as_ref()?.origin {
        PlanOrigin::SavedFile(file) => Some(invocation.apply_saved(file)),
        PlanOrigin::Run { .. } => Some(invocation.terraform("apply")),
        // A plain apply would plan again, perhaps with other variables, and JSON does not name its saved plan.
        PlanOrigin::Json(_) => None,
    }
}

/// The diagnosis's notes, and the answer to each error in a log.
pub fn notes(diagnosis: &Diagnosis, invocation: &Invocation) -> Vec<String> {
    let mut notes = Vec::new();
    for advice in &diagnosis.advice {
        notes.push(advice.text.clone());
        if !advice.forget.is_empty() {
            let addresses: Vec<_> = advice.forget.iter().map(ToString::to_string).collect();
            let flags: Vec<_> = addresses.iter().flat_map(|address| ["--forget", address]).collect();
            notes.push(format!("{}: {}", advice.forget_when, invocation.tfmend("fix", &flags)));
        }
    }
    [notes, diagnosis.notes.clone()].concat()
}
