//! What to do about the certificates and credentials that are revoked or expire.

use std::collections::BTreeSet;

use super::report::Scanned;
use super::{Invocation, NextStep};
use crate::diagnosis::{Diagnosis, Finding, RenewalStep};
use crate::evidence::PlanOrigin;
use crate::quote::sh_command;
use crate::words::{first_and_others, sentence};

/// Past this many, the replacements are left to a later run.
const MOST_REPLACED: usize = 8;

fn with_step(diagnosis: &Diagnosis, step: RenewalStep) -> impl Iterator<Item = &Finding> {
    diagnosis.findings.iter().filter(move |finding| finding.renewal == Some(step))
}

pub fn sentences(diagnosis: &Diagnosis) -> Vec<String> {
    let applied: BTreeSet<_> = with_step(diagnosis, RenewalStep::Apply).map(|finding| &finding.cause_name).collect();
    let (mut by_apply, mut by_operator) = (Vec::new(), Vec::new());
    for cause in diagnosis.causes.iter().filter(|cause| diagnosis.findings[cause.findings.start].renewal.is_some()) {
        if applied.contains(&cause.name) { &mut by_apply } else { &mut by_operator }.push(&cause.name);
    }
    let by_operator = first_and_others(&by_operator, "object");
    let by_operator = by_operator.map(|names| format!("Renew {names}. The state needs no repair for that."));
    let by_apply = first_and_others(&by_apply, "certificate").map(|names| format!("An apply renews {names}."));
    by_operator.into_iter().chain(by_apply).collect()
}

pub fn by_hand(scanned: &Scanned) -> Vec<String> {
    let step = |finding: &Finding| format!("For {}: {}", finding.address, sentence(&finding.recommended().text));
    let mut steps: Vec<_> = with_step(scanned.diagnosis, RenewalStep::ByHand).map(step).collect();
    let options = replacements(scanned.diagnosis);
    if !options.is_empty() && !can_plan_again(scanned) {
        steps.insert(0, format!("Make a plan with {}, and judge that one.", sh_command(&options)));
    }
    steps
}

/// The plan that issues new certificates. Its verdict repeats these options for the apply.
pub fn guard_with_replacements(scanned: &Scanned) -> Option<NextStep> {
    let options = replacements(scanned.diagnosis);
    if options.is_empty() || !can_plan_again(scanned) {
        return None;
    }
    let mut plan_options = scanned.invocation.plan_options.clone();
    let known = plan_options.len();
    plan_options.extend(options.into_iter().filter(|option| !scanned.invocation.plan_options.contains(option)));
    (plan_options.len() > known).then(|| NextStep::guard(&Invocation { plan_options, ..scanned.invocation.clone() }))
}

fn replacements(diagnosis: &Diagnosis) -> Vec<String> {
    let replaced = with_step(diagnosis, RenewalStep::Replace).take(MOST_REPLACED);
    replaced.map(|finding| format!("-replace={}", finding.address)).collect()
}

/// A copy of a state cannot be planned, and a saved plan takes no further option.
fn can_plan_again(Scanned { invocation, evidence, .. }: &Scanned) -> bool {
    let is_given = evidence.planned.as_ref().is_some_and(|planned| !matches!(planned.origin, PlanOrigin::Run { .. }));
    !invocation.is_copy && !is_given
}
