//! One verdict for several stacks: the cause, and the steps in the order of the stacks' dependencies.

use super::report::{Report, Scanned};
use super::verdict::{self, Verdict};
use super::{Invocation, apply, events};
use crate::harm::{ApplyStatus, Basis};
use crate::words::count;

const MOST_EVENTS: usize = 3;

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
    let is_cleared = |it: &&Scanned| it.verdict().next.iter().all(|step| !step.starts_with("tfmend "));
    if report.apply_status() != ApplyStatus::Safe || !planned.iter().all(is_cleared) {
        return verdict(report, whole);
    }
    let text = "The plans show no harm: it is safe to apply, in this order. Each apply changes the next plan, so that is checked again.";
    let reservations = |it: &&Scanned| {
        let own = apply::reservations(&it.diagnosis.outlook);
        (!own.is_empty()).then(|| format!(" In {}: {}", it.label, own.join(" ")))
    };
    Verdict::new(
        [text.to_owned()].into_iter().chain(planned.iter().filter_map(reservations)).collect(),
        applies(&planned),
    )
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
    let danger =
        |it: &&Scanned| Some(format!("Do not apply in {}: it would {}.", it.label, verdict::danger(it.diagnosis)?));
    sentences.extend(stale.iter().filter_map(danger));
    sentences
        .extend((unchecked > 0).then(|| format!("Not checked against the cloud: {}.", count(unchecked, "reference"))));
    sentences.push("Only a plan can show that an apply is safe.".to_owned());
    let speaking = if stale.is_empty() { report.states.iter().collect() } else { stale };
    Verdict { text: sentences.join(" "), next: common_steps(&speaking, whole), by_hand: by_hand(&speaking) }
}

fn by_hand(stacks: &[&Scanned]) -> Vec<String> {
    let own =
        |it: &&Scanned| Vec::from_iter(it.verdict().by_hand.iter().map(|step| format!("In {}: {step}", it.label)));
    stacks.iter().flat_map(own).collect()
}

/// One stack's apply can change what another's plan sees, so none is named while any is in doubt.
fn of_plans(report: &Report, whole: &Invocation) -> Verdict {
    let is_safe = report.apply_status() == ApplyStatus::Safe;
    let speaks =
        |it: &&Scanned| is_safe || it.unplanned.is_some() || it.diagnosis.outlook.status() != ApplyStatus::Safe;
    let speaking: Vec<_> = report.judged().filter(speaks).collect();
    let own = speaking.iter().map(|it| format!("{}: {}", it.label, it.verdict().text));
    let text = causes(report).into_iter().chain(own).collect::<Vec<_>>().join(" ");
    let needs_repair = speaking.iter().any(|it| it.verdict().next.iter().any(|step| step.starts_with("tfmend ")));
    let next = if is_safe && !needs_repair { applies(&speaking) } else { common_steps(&speaking, whole) };
    Verdict { text, next, by_hand: by_hand(&speaking) }
}

/// A later stack's plan changes with an earlier stack's apply, so it is judged again first.
fn applies(stacks: &[&Scanned]) -> Vec<String> {
    let mut steps = Vec::new();
    for scanned in stacks {
        let outlook = &scanned.diagnosis.outlook;
        if outlook.status() != ApplyStatus::Safe {
            steps.push(scanned.invocation.guard());
            break;
        }
        let is_idle = matches!(outlook.basis, Basis::Plan(totals) if totals == Default::default());
        match verdict::apply_command(scanned) {
            Some(_) if is_idle && scanned.diagnosis.findings.is_empty() && stacks.len() > 1 => {}
            Some(apply) if !steps.is_empty() => steps.push(format!("{} && {apply}", scanned.invocation.guard())),
            apply => steps.extend(apply),
        }
    }
    steps
}

/// Each stack's steps as commands for all stacks, each once, in the order in which they are run.
fn common_steps(stacks: &[&Scanned], whole: &Invocation) -> Vec<String> {
    let steps = |scanned: &&Scanned| {
        let invocation = Invocation { directory: scanned.invocation.directory.clone(), ..whole.clone() };
        let is_own = scanned.snapshot_at_hand.is_some() || scanned.invocation.writing != whole.writing;
        verdict::verdict(&Scanned {
            invocation: if is_own { scanned.invocation } else { &invocation },
            ..(*scanned).clone()
        })
        .next
    };
    let mut all: Vec<String> = Vec::new();
    for step in stacks.iter().flat_map(steps).filter(|step| !step.contains(" apply")) {
        all.extend((!all.contains(&step)).then_some(step));
    }
    // A command with more flags does the work of the same command without them.
    let words = |step: &str| step.split(' ').map(str::to_owned).collect::<std::collections::BTreeSet<_>>();
    let is_covered = |step: &String| {
        let covers = |other: &String| {
            words(other).difference(&words(step)).eq([&"--edit".to_owned()]) && words(other).is_superset(&words(step))
        };
        all.iter().any(covers)
    };
    let mut kept: Vec<_> = all.iter().filter(|step| !is_covered(step)).cloned().collect();
    let phase =
        |step: &String| ["tfmend fix", "tfmend scan", "tfmend guard"].iter().position(|start| step.starts_with(start));
    kept.sort_by_key(|step| (phase(step), step.contains(" --write")));
    kept
}
