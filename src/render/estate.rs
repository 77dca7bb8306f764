//! One verdict for several stacks: the cause, and the steps in the order of the stacks' dependencies.

use std::collections::{HashMap, HashSet};

use super::report::{Report, Scanned};
use super::verdict::{self, Verdict};
use super::{Invocation, NextStep, StepPurpose, apply, events, renewal};
use crate::harm::{ApplyStatus, Basis};
use crate::plan::Action;
use crate::words::count;

const MOST_EVENTS: usize = 3;
/// Past this many, what holds for all of them is said without their names.
const MOST_NAMED: usize = 4;

pub fn verdict(report: &Report, whole: &Invocation) -> Verdict {
    let mut verdict = if report.states.iter().any(Scanned::is_guarded) {
        of_plans(report, whole)
    } else {
        of_findings(report, whole)
    };
    if !report.unreadable.is_empty() {
        let labels: Vec<_> = report.unreadable.iter().map(|(label, _)| &**label).collect();
        verdict.text += &format!(" tfmend could not read {}.", labels.join(", "));
    }
    verdict
}

/// After `fix`, where each stack that has a finding was planned. What is left for the applies is no cause any more.
pub fn after_repair(report: &Report, whole: &Invocation) -> Verdict {
    let planned: Vec<_> = report.judged().collect();
    let is_cleared = |it: &&Scanned| !it.verdict().next.iter().any(NextStep::is_tfmends);
    if report.apply_status() != ApplyStatus::Safe || !planned.iter().all(is_cleared) {
        return verdict(report, whole);
    }
    let reservations = said_once(&planned, |it| apply::reservations(&it.diagnosis.outlook));
    let steps = applies(&planned);
    let again = (steps.len() > 1).then(|| "Each apply changes the next plan, so that is checked again.".to_owned());
    let sentences = Vec::from_iter([all_clear(&planned)].into_iter().chain(again).chain(reservations));
    Verdict::new(sentences.join(" "), steps)
}

fn all_clear(stacks: &[&Scanned]) -> String {
    let outlooks: Vec<_> = stacks.iter().map(|it| &it.diagnosis.outlook).collect();
    let shows = verdict::harm_in_safe_plans(&outlooks);
    if stacks.iter().any(|it| it.diagnosis.awaits_rename()) {
        return format!("The plans show {shows}.");
    }
    let order = if applies(stacks).len() > 1 { ", in this order" } else { "" };
    format!("The plans show {shows}: it is safe to apply{order}.")
}

/// Each sentence once, after the names of the stacks that it is about. Those about the same stacks stand together.
pub(super) fn said_once(stacks: &[&Scanned], sentences: impl Fn(&Scanned) -> Vec<String>) -> Vec<String> {
    let groups = by_stacks(stacks, sentences);
    groups.into_iter().map(|(names, sentences)| format!("In {names}: {}", sentences.join(" "))).collect()
}

pub(super) fn by_stacks(
    stacks: &[&Scanned],
    sentences: impl Fn(&Scanned) -> Vec<String>,
) -> Vec<(String, Vec<String>)> {
    let (mut order, mut speakers) = (Vec::new(), HashMap::<String, Vec<&str>>::new());
    for scanned in stacks {
        for sentence in sentences(scanned) {
            let labels = speakers.entry(sentence.clone()).or_default();
            order.extend(labels.is_empty().then_some(sentence));
            labels.extend((labels.last() != Some(&&*scanned.label)).then_some(&*scanned.label));
        }
    }
    let (mut groups, mut places) = (Vec::<(String, Vec<String>)>::new(), HashMap::new());
    for sentence in order {
        let labels = &speakers[&sentence];
        let place = *places.entry(labels).or_insert(groups.len());
        if place == groups.len() {
            let is_all = labels.len() == stacks.len() && labels.len() > MOST_NAMED;
            groups.push((if is_all { count(labels.len(), "stack") } else { labels.join(", ") }, Vec::new()));
        }
        groups[place].1.push(sentence);
    }
    groups
}

fn causes(report: &Report) -> Vec<String> {
    let events = events::of(&report.states.iter().map(|scanned| scanned.diagnosis).collect::<Vec<_>>());
    let more = events.len().checked_sub(MOST_EVENTS).filter(|more| *more > 0);
    let named = events.iter().take(MOST_EVENTS).map(|event| event.as_sentence());
    named.chain(more.map(|more| format!("And {}.", count(more, "more cause")))).collect()
}

fn of_findings(report: &Report, whole: &Invocation) -> Verdict {
    let stale: Vec<_> = report.states.iter().filter(|scanned| !scanned.diagnosis.is_quiet()).collect();
    let unchecked: usize = report.states.iter().map(|scanned| scanned.diagnosis.unchecked).sum();
    let (all, mut sentences) = (count(report.states.len(), "stack"), causes(report));
    sentences.push(match stale.len() {
        0 if report.states.is_empty() => "Nothing was scanned.".to_owned(),
        0 => format!("No reference is stale in {all}, as far as the evidence shows."),
        number => format!("This affects {number} of {all}."),
    });
    let dangers = by_stacks(&stale, |it| Vec::from_iter(verdict::danger(it.diagnosis)));
    sentences
        .extend(dangers.iter().map(|(names, harm)| format!("Do not apply in {names}: it would {}.", harm.join(""))));
    sentences
        .extend((unchecked > 0).then(|| format!("Not checked against the cloud: {}.", count(unchecked, "reference"))));
    sentences.push("Only a plan can show that an apply is safe.".to_owned());
    let speaking = if stale.is_empty() { report.states.iter().collect() } else { stale };
    Verdict { text: sentences.join(" "), next: common_steps(&speaking, whole), by_hand: by_hand(&speaking) }
}

fn by_hand(stacks: &[&Scanned]) -> Vec<String> {
    let groups = by_stacks(stacks, |it| it.verdict().by_hand);
    groups.iter().flat_map(|(names, steps)| steps.iter().map(move |step| format!("In {names}: {step}"))).collect()
}

/// One stack's apply can change what another's plan sees, so none is named while any is in doubt. The exception
/// is a plan that fails for want of what another stack creates.
fn of_plans(report: &Report, whole: &Invocation) -> Verdict {
    let is_safe = report.apply_status() == ApplyStatus::Safe;
    let is_awaited = |it: &Scanned| report.judged().any(|other| waits_for(other, it));
    let speaks = |it: &&Scanned| is_safe || it.apply_status() != ApplyStatus::Safe || is_awaited(it);
    let speaking: Vec<_> = report.judged().filter(speaks).collect();
    let own = said_once(&speaking, |it| {
        let mut sentences = verdict::in_parts(it).sentences;
        sentences.retain(|sentence| !is_safe || *sentence != verdict::all_clear(it.diagnosis));
        sentences
    });
    let text = [Vec::from_iter(is_safe.then(|| all_clear(&speaking))), causes(report), own].concat().join(" ");
    let needs_repair = speaking.iter().any(|it| it.verdict().next.iter().any(NextStep::is_tfmends));
    if is_safe && !needs_repair {
        return Verdict { text, next: applies(&speaking), by_hand: by_hand(&speaking) };
    }
    match applies_of_awaited(&speaking).filter(|_| report.unreadable.is_empty()) {
        Some(applies) => Verdict::new(text, [applies, vec![NextStep::guard(whole)]].concat()),
        None => Verdict { text, next: common_steps(&speaking, whole), by_hand: by_hand(&speaking) },
    }
}

/// Whether the plan of `waiting` fails without something that the safe plan of `maker` may create or publish.
fn waits_for(waiting: &Scanned, maker: &Scanned) -> bool {
    waiting.apply_status() == ApplyStatus::Fails
        && waiting.diagnosis.awaited_stacks.contains(&maker.label)
        && maker.apply_status() == ApplyStatus::Safe
        && (matches!(maker.diagnosis.outlook.basis, Basis::Plan(totals) if totals.add > 0)
            || maker.evidence.plan().is_some_and(|plan| plan.changes_outputs()))
}

/// `None` unless nothing is left to write, and each stack that is not safe only waits for one that is.
fn applies_of_awaited(stacks: &[&Scanned]) -> Option<Vec<NextStep>> {
    let (makers, waiting): (Vec<&Scanned>, Vec<_>) =
        stacks.iter().partition(|it| it.apply_status() == ApplyStatus::Safe);
    let all_wait = waiting.iter().all(|it| makers.iter().any(|maker| waits_for(it, maker)));
    let has_work = makers.iter().any(|it| it.verdict().next.iter().any(NextStep::is_tfmends))
        || waiting.iter().any(|it| verdict::in_parts(it).writes);
    if waiting.is_empty() || !all_wait || has_work {
        return None;
    }
    Some(applies(&makers)).filter(|steps| !steps.is_empty())
}

/// A later stack's plan changes with an earlier stack's apply, so it is judged again first.
fn applies(stacks: &[&Scanned]) -> Vec<NextStep> {
    let mut steps = Vec::new();
    for scanned in stacks {
        let outlook = &scanned.diagnosis.outlook;
        if outlook.status() != ApplyStatus::Safe {
            steps.push(NextStep::guard(scanned.invocation));
            break;
        }
        let changes_outputs = scanned.evidence.planned.as_ref().is_some_and(|planned| planned.plan.changes_outputs());
        // A move or an import is in none of a plan's totals, and still needs its apply.
        let is_idle = outlook.changes.iter().all(|change| change.action == Action::Read) && !changes_outputs;
        let Some(apply) = verdict::apply_command(scanned) else { continue };
        // What it reads from an earlier stack is not in its plan yet.
        let may_follow = !steps.is_empty() && scanned.state.reads_other_state();
        if is_idle && !may_follow && scanned.diagnosis.findings.is_empty() && stacks.len() > 1 {
            continue;
        }
        let guard = if steps.is_empty() { String::new() } else { format!("{} && ", scanned.invocation.guard()) };
        steps.push(NextStep { command: guard + &apply.command, ..apply });
    }
    steps
}

/// Each stack's steps as commands for all stacks, each once, in the order in which they are run.
fn common_steps(stacks: &[&Scanned], whole: &Invocation) -> Vec<NextStep> {
    let steps = |scanned: &&Scanned| {
        let Invocation { directory, workspace, names_workspace, .. } = scanned.invocation.clone();
        let invocation = Invocation { directory, workspace, names_workspace, ..whole.clone() };
        let is_own = scanned.snapshot_at_hand.is_some() || scanned.invocation.writing != whole.writing;
        // Another stack may have the same address, and must not have it replaced.
        let is_own = is_own || renewal::guard_with_replacements(scanned).is_some();
        let invocation = if is_own { scanned.invocation } else { &invocation };
        verdict::verdict(&Scanned { invocation, ..(*scanned).clone() }).next
    };
    let mut seen = HashSet::new();
    let is_wanted = |step: &NextStep| step.purpose != StepPurpose::Apply && seen.insert(step.clone());
    let mut all: Vec<_> = stacks.iter().flat_map(steps).filter(is_wanted).collect();
    if all.contains(&NextStep::fix(whole, &["--edit", "--write"])) {
        all.retain(|step| *step != NextStep::fix(whole, &["--write"]));
    }
    all.sort_by_key(|step| step.purpose);
    all
}
