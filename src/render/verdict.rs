//! How every run ends: what the findings come to, and the commands to run next.

use std::collections::{BTreeMap, BTreeSet};

use super::report::Scanned;
use super::work::Work;
use super::{Invocation, NextStep, StepPurpose, apply, renewal};
use crate::diagnosis::{Diagnosis, Finding, Remedy};
use crate::evidence::PlanOrigin;
use crate::harm::{ApplyStatus, Basis, Outlook};
use crate::render::{Line, Tone};
use crate::words::{count, first_and_others, left, sentence};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub text: String,
    pub next: Vec<NextStep>,
    /// What the operator must do before a check can give another answer, as sentences.
    pub by_hand: Vec<String>,
}

/// Any more are left to the findings.
const MOST_BY_HAND: usize = 4;
const MOST_DAMAGES: usize = 3;
pub const HOW_TO_ALLOW: &str = "If you mean it, allow it as is shown above.";

impl Verdict {
    pub fn new(text: String, next: Vec<NextStep>) -> Self {
        Self { text, next, by_hand: Vec::new() }
    }

    /// The text for a place above the steps.
    pub fn without_its_steps(&self) -> String {
        let steps: Vec<_> = self.steps().iter().map(Line::to_string).collect();
        let mut sentences: Vec<_> = self.text.split_inclusive(". ").collect();
        // The names of stacks in front of a sentence hold for those that follow it too.
        sentences.retain(|it| it.starts_with("In ") || !steps.iter().any(|step| step == it.trim_end()));
        if sentences.is_empty() { self.text.clone() } else { sentences.concat().trim_end().to_owned() }
    }

    /// The commands in order, with the work by hand before the first check.
    pub fn steps(&self) -> Vec<Line> {
        let retry = || self.next.iter().position(NextStep::is_tfmends);
        let (before, after) =
            self.next.split_at(self.next.iter().position(NextStep::is_check).or_else(retry).unwrap_or(self.next.len()));
        let (command, mut seen) = (|step: &NextStep| Line::new(Tone::Command, &step.command), BTreeSet::new());
        let by_hand = self.by_hand.iter().filter(|step| !after.is_empty() && seen.insert(*step)).take(MOST_BY_HAND);
        before.iter().map(command).chain(by_hand.map(Line::plain)).chain(after.iter().map(command)).collect()
    }
}

/// The harm that an apply would do now, to follow "it would".
pub fn danger(diagnosis: &Diagnosis) -> Option<String> {
    let mut numbers: BTreeMap<_, usize> = BTreeMap::new();
    diagnosis.damages.iter().for_each(|damage| *numbers.entry(*damage).or_default() += 1);
    // The map has the worst first.
    let mut phrases: Vec<_> = numbers.iter().map(|(damage, number)| damage.phrase(*number)).collect();
    if phrases.len() > MOST_DAMAGES {
        let rest: usize = numbers.values().skip(MOST_DAMAGES).sum();
        phrases.splice(MOST_DAMAGES.., [format!("harm {}", count(rest, "more object"))]);
    }
    let Some(last) = phrases.pop() else {
        return apply::summary(&diagnosis.outlook.harms).filter(|_| diagnosis.outlook.status() == ApplyStatus::Harmful);
    };
    Some(if phrases.is_empty() { last } else { format!("{}, and {last}", phrases.join(", ")) })
}

/// The line that stands above everything else where an apply would do harm.
pub fn banner(diagnosis: &Diagnosis) -> Option<String> {
    why_not_to_apply(diagnosis).map(|why| format!("DO NOT APPLY. {why}"))
}

pub fn why_not_to_apply(diagnosis: &Diagnosis) -> Option<String> {
    if diagnosis.awaits_push() {
        return Some("An apply could not save its state. Push errored.tfstate first.".to_owned());
    }
    let danger = danger(diagnosis)?;
    // A deletion that can still be undone has a deadline, so it is said first.
    let is_urgent = |it: &&Finding| it.harm.is_some() && matches!(it.recommended().remedy, Remedy::Run(_));
    let deleted = diagnosis.findings.iter().filter(is_urgent).find_map(|it| it.cause.as_ref().zip(it.until));
    let why = match (deleted, diagnosis.outlook.basis) {
        (Some((object, until)), _) => {
            let cause =
                diagnosis.causes.iter().find(|it| diagnosis.findings[it.findings.start].cause.as_ref() == Some(object));
            let (noun, name) =
                (object.noun(), cause.and_then(|it| it.alias.clone()).unwrap_or_else(|| object.short_name()));
            format!("The {noun} {name} is deleted. Recover it first ({}).", left(until, diagnosis.at))
        }
        (None, Basis::Prediction) => format!("An apply would {danger}."),
        (None, _) => format!("The plan would {danger}."),
    };
    Some(why)
}

pub fn verdict(scanned: &Scanned) -> Verdict {
    let Work { sentences, next, by_hand, .. } = in_parts(scanned);
    Verdict { text: sentences.join(" "), next, by_hand }
}

/// Only a real plan that shows no harm leads to `terraform apply`.
pub(super) fn in_parts(scanned: &Scanned) -> Work {
    if let Some(work) = push_first(scanned) {
        return work;
    }
    let Scanned { diagnosis, invocation, evidence, .. } = scanned;
    let (status, basis) = (diagnosis.outlook.status(), diagnosis.outlook.basis);
    let origin = evidence.planned.as_ref().map(|planned| &planned.origin);
    let Work { sentences, mut next, mut by_hand, writes, needs_operator } = Work::of(scanned);
    let harm = danger(diagnosis).unwrap_or_default();
    let opening = match (status, basis) {
        (ApplyStatus::Harmful, _) => Some(format!("Do not run {} apply. It would {harm}.", invocation.name())),
        (ApplyStatus::Fails, Basis::FailedPlan) => Some("The plan fails, so no apply can run.".to_owned()),
        (ApplyStatus::Fails, _) => Some("Do not apply yet: the apply would fail.".to_owned()),
        (ApplyStatus::Unknown, Basis::Prediction) => None,
        (ApplyStatus::Unknown, _) => Some("tfmend cannot tell whether the apply is safe.".to_owned()),
        (ApplyStatus::Safe, _) => origin.map(|_| all_clear(diagnosis)),
    };
    let cleared_by = origin.filter(|_| status == ApplyStatus::Safe);
    let limits = cleared_by.map(|it| [apply::reservations(&diagnosis.outlook), vec![apply::conditions(it)]].concat());
    let closing = match (status, basis) {
        (_, Basis::Prediction) if scanned.unplanned.is_some() => scanned.why_unplanned(),
        (ApplyStatus::Unknown, Basis::Prediction) => Some("Only a plan can show that an apply is safe.".to_owned()),
        _ => None,
    };
    by_hand.extend(for_the_plan(scanned).into_iter().filter(|_| !writes && !needs_operator));
    let needs_init = scanned.unplanned.is_some_and(|problem| problem.needs_init);
    next.extend(needs_init.then(|| NextStep::preparing(invocation.terraform("init"))));
    let replacing = renewal::guard_with_replacements(scanned);
    match (status, origin) {
        // A write plans again, and ends with a verdict of its own.
        (_, Some(_)) if writes => {}
        _ if scanned.snapshot_at_hand.is_some() => {}
        _ if replacing.is_some() => next.extend(replacing),
        (ApplyStatus::Safe, Some(_)) if !needs_operator => next.extend(apply_command(scanned)),
        _ => next.push(NextStep::guard(invocation)),
    }
    let sentences = opening.into_iter().chain(limits.unwrap_or_default()).chain(sentences).chain(closing).collect();
    Work { sentences, next, by_hand, writes, needs_operator }
}

pub(super) fn all_clear(diagnosis: &Diagnosis) -> String {
    let shows = harm_in_safe_plans(&[&diagnosis.outlook]);
    if diagnosis.awaits_rename() {
        return format!("The plan shows {shows}.");
    }
    format!("The plan shows {shows}: it is safe to apply.")
}

pub(super) fn harm_in_safe_plans(outlooks: &[&Outlook]) -> &'static str {
    if outlooks.iter().any(|outlook| !outlook.allowed.is_empty()) {
        return "only the harm that you allowed";
    }
    if outlooks.iter().any(|outlook| !outlook.not_judged.is_empty()) {
        return "no harm to a secret or a key";
    }
    "no harm"
}

/// Any other write or apply would fork the state, so nothing else is advised yet.
fn push_first(Scanned { diagnosis, invocation, held_lock, .. }: &Scanned) -> Option<Work> {
    if !diagnosis.awaits_push() && !diagnosis.outlook.awaits_push() {
        return None;
    }
    let text = format!(
        "Do not run {} apply. An earlier apply could not save its state, and only errored.tfstate has what it did. \
         Push that file first, and do not remove it before.",
        invocation.name()
    );
    let writes = diagnosis.awaits_push() && invocation.writing == ["--write"];
    let push = if writes {
        NextStep::fix(invocation, &["--write"])
    } else {
        NextStep::preparing(invocation.push_errored_state())
    };
    let locked = held_lock
        .iter()
        .map(|_| "The state is locked too: lift that lock before the push, as the note says.".to_owned());
    Some(Work {
        sentences: [text].into_iter().chain(locked).collect(),
        next: vec![push, NextStep::guard(invocation)],
        writes,
        ..Work::default()
    })
}

/// What stands between this plan and a safe one.
fn for_the_plan(scanned: &Scanned) -> Vec<String> {
    let outlook = &scanned.diagnosis.outlook;
    let (mut cures, mut positions) = (Vec::<(String, Vec<String>)>::new(), BTreeMap::new());
    for group in apply::groups(&scanned.diagnosis.beyond_findings()) {
        let Some(cure) = group.cure else { continue };
        let position = *positions.entry(cure.clone()).or_insert(cures.len());
        match cures.get_mut(position) {
            Some((_, addresses)) => addresses.extend(group.addresses),
            None => cures.push((cure, group.addresses)),
        }
    }
    let allow = outlook.harms.iter().any(|harm| harm.allow.is_some() && harm.cure(true).is_none());
    let allow = allow.then(|| HOW_TO_ALLOW.to_owned());
    let is_one_of_several = cures.len() > 1;
    let step = |(cure, addresses): (String, Vec<String>)| match first_and_others(&addresses, "instance") {
        Some(names) if is_one_of_several && !names.is_empty() => format!("For {names}: {cure}"),
        _ => cure,
    };
    let cures = cures.into_iter().map(step).chain(allow);
    let has_no_cure = outlook.failures.iter().any(|failure| failure.cure().is_none());
    let failure = has_no_cure.then(|| match &scanned.diagnosis.awaited_stacks[..] {
        [] => "Correct the error that is shown above.".to_owned(),
        stacks => format!(
            "Apply {} first, once `tfmend guard` clears that. That apply provides what is missing here.",
            stacks.join(" and ")
        ),
    });
    let unplanned = scanned.unplanned.filter(|problem| !problem.needs_init).map(|problem| sentence(&problem.next));
    cures.chain(failure).chain(unplanned).collect()
}

/// What applies the plan that was judged.
pub(super) fn apply_command(Scanned { evidence, invocation, .. }: &Scanned) -> Option<NextStep> {
    let command = match &evidence.planned.as_ref()?.origin {
        PlanOrigin::SavedFile(file) => invocation.apply_saved(file),
        PlanOrigin::Run { .. } => invocation.terraform("apply"),
        // A plain apply would plan again, perhaps with other variables, and JSON does not name its saved plan.
        PlanOrigin::Json(_) => return None,
    };
    Some(NextStep::new(StepPurpose::Apply, command))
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
