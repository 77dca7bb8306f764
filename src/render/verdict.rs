//! How every run ends: what the findings come to, and the commands to run next.

use std::collections::BTreeSet;

use super::Invocation;
use super::apply;
use super::quote::sh_command;
use super::report::Scanned;
use crate::diagnosis::words::{count, first_and_others};
use crate::diagnosis::{Action, Diagnosis, Finding, Kind, Repair};
use crate::evidence::PlanOrigin;
use crate::harm::{ApplyStatus, Basis};
use crate::repair::Staging;
use crate::stores::Role;

/// Past this many, the recover commands are left to the script.
const MOST_COMMANDS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub text: String,
    pub next: Vec<String>,
}

/// The harm that an apply would do now, to follow "it would".
pub fn danger(diagnosis: &Diagnosis) -> Option<String> {
    let Some(first) = diagnosis.damages.first() else {
        return apply::summary(&diagnosis.outlook.harms).filter(|_| diagnosis.outlook.status() == ApplyStatus::Harmful);
    };
    let number = diagnosis.damages.iter().filter(|damage| *damage == first).count();
    let more = if number < diagnosis.damages.len() { ", and more" } else { "" };
    Some(first.phrase.replace("{n}", &number.to_string()).replace("{s}", if number == 1 { "" } else { "s" }) + more)
}

/// The line that stands above everything else where an apply would do harm.
pub fn banner(diagnosis: &Diagnosis) -> Option<String> {
    let basis = if diagnosis.outlook.basis == Basis::Prediction { "predicted" } else { "the plan shows it" };
    Some(format!("DO NOT APPLY: it would {} ({basis})", danger(diagnosis)?))
}

/// Why no plan can succeed, whatever is done to the state.
pub fn obstacle(diagnosis: &Diagnosis) -> Option<String> {
    let names = first_and_others(&diagnosis.unreadable, "secret")?;
    Some(format!("Every plan fails while the newest version of {names} is disabled: enable it, or add a newer one."))
}

/// One instance can have a finding for each of several causes.
fn holders(findings: &[&Finding]) -> usize {
    findings.iter().map(|finding| &finding.address).collect::<BTreeSet<_>>().len()
}

/// Only a real plan that shows no harm leads to `terraform apply`.
pub fn verdict(scanned: &Scanned) -> Verdict {
    let Scanned { diagnosis, invocation, evidence, .. } = scanned;
    let (status, basis) = (diagnosis.outlook.status(), diagnosis.outlook.basis);
    let origin = evidence.planned.as_ref().map(|planned| &planned.origin);
    let Work { sentences, mut next, writes, needs_operator } =
        scanned.snapshot_at_hand.map_or_else(|| work(scanned), |file| with_snapshot(invocation, file));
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
        (ApplyStatus::Safe, Some(origin)) if !needs_operator => next.push(match origin {
            PlanOrigin::SavedFile(file) => invocation.apply_saved(file),
            PlanOrigin::Json(_) | PlanOrigin::Run { .. } => invocation.terraform("apply"),
        }),
        _ => next.push(invocation.guard()),
    }
    Verdict { text: opening.into_iter().chain(sentences).chain(closing).collect::<Vec<_>>().join(" "), next }
}

/// What the findings ask for, whatever the apply would do.
struct Work {
    sentences: Vec<String>,
    next: Vec<String>,
    /// The last command changes the state.
    writes: bool,
    /// Something must be recovered or edited, which changes the plan.
    needs_operator: bool,
}

/// A copy from an earlier state is safer than an import, and brings what the instance depends on.
fn with_snapshot(invocation: &Invocation, file: &str) -> Work {
    Work {
        sentences: vec![format!(
            "Instances have left the state, and {file} still has them. Scan again with that file."
        )],
        next: vec![invocation.tfmend("scan", &["--previous", file])],
        writes: false,
        needs_operator: true,
    }
}

fn work(scanned: &Scanned) -> Work {
    let Scanned { diagnosis, invocation, evidence, .. } = scanned;
    let (asked, is_planned) = (evidence.checked().is_some(), evidence.planned.is_some());
    let (mut sentences, mut next) = (Vec::new(), Vec::new());
    let findings = &diagnosis.findings;
    let wanting = |test: &dyn Fn(&Finding) -> bool| findings.iter().filter(|finding| test(finding)).collect::<Vec<_>>();
    let recommended = |repair| wanting(&|finding| finding.recommended().repair == repair);

    sentences.extend(obstacle(diagnosis));

    let mut recoveries: Vec<_> = findings
        .iter()
        .filter_map(|finding| match &finding.recommended().action {
            Action::Run(commands) => Some((&finding.cause_name, commands)),
            _ => None,
        })
        .collect();
    recoveries.dedup();
    let (names, commands): (Vec<_>, Vec<_>) = recoveries.into_iter().unzip();
    if let Some(names) = first_and_others(&names, "object") {
        sentences.push(format!("Recover {names} first; that needs no change to the state."));
        match commands.len() {
            ..=MOST_COMMANDS => next.extend(commands.iter().copied().flatten().map(|command| sh_command(command))),
            _ => next.push(invocation.tfmend("fix", &["--emit", "sh"])),
        }
    }
    let edits = recommended(Repair::EditConfig);
    if !edits.is_empty() {
        let place =
            edits.iter().find_map(|finding| finding.edit.as_ref()).map(|edit| format!(", starting at {}", edit.at));
        sentences.push(format!(
            "Edit the configuration for {}{}, and scan again.",
            count(holders(&edits), "instance"),
            place.unwrap_or_default()
        ));
    }
    let mut staging = Staging::default();
    staging.stage_recommended(diagnosis, 0..findings.len());
    let staged = |test: fn(&Action) -> bool| {
        staging.chosen().filter(|&(index, _)| test(&findings[index].recommended().action)).count()
    };
    let (changes, imports) = (staged(Action::changes_state), staged(|action| matches!(action, Action::Import(_))));
    if changes > 0 {
        sentences.push(format!("{} can be repaired now.", count(changes, "instance")));
        next.extend([
            invocation.tfmend("fix", &[]),
            invocation.tfmend(
                "fix",
                if imports > 0 && !invocation.can_plan { &["--emit", "sh"] } else { invocation.writing },
            ),
        ]);
    }
    let waiting = wanting(&|finding| finding.recommended().action.changes_state()).len() - changes;
    sentences.extend(
        (waiting > 0)
            .then(|| format!("{} must wait, to be repaired together with the rest.", count(waiting, "more instance"))),
    );
    let blocked = wanting(&|finding| {
        let choice = finding.recommended();
        matches!(choice.action, Action::Blocked(_))
            || (choice.repair == Repair::None && !matches!(finding.kind, Kind::Unverified | Kind::Recoverable))
    });
    sentences.extend((!blocked.is_empty()).then(|| {
        format!(
            "{} cannot be repaired on this evidence; each says what it needs.",
            count(holders(&blocked), "instance")
        )
    }));
    let unverified = wanting(&|finding| finding.kind == Kind::Unverified);
    if let Some(first) = unverified.first() {
        sentences.push(format!(
            "tfmend could not check {} ({}). The objects may still exist, so do not remove them.",
            count(holders(&unverified), "instance"),
            first.summary
        ));
    }
    let applies = recommended(Repair::Apply);
    let is_unsettled = !(commands.is_empty()
        && edits.is_empty()
        && blocked.is_empty()
        && unverified.is_empty()
        && diagnosis.unreadable.is_empty());
    if !applies.is_empty() && applies.len() == findings.len() {
        let stale = count(holders(&applies), "instance");
        sentences.push(format!("The state needs no repair. An apply gives the current reference to {stale}."));
    } else if !applies.is_empty() {
        let noun = if applies.iter().any(|finding| finding.role == Role::Producer) { "instance" } else { "consumer" };
        sentences.push(format!("Then an apply gives the current reference to {}.", count(holders(&applies), noun)));
    }
    let from_log = diagnosis.advice.iter().find_map(|advice| advice.verdict.clone());
    if findings.is_empty() && (!is_planned || from_log.is_some()) {
        let references = count(diagnosis.standings.len(), "reference");
        sentences.push(from_log.clone().unwrap_or_else(|| match (diagnosis.standings.len(), diagnosis.unchecked) {
            (0, _) => "This state holds no reference to a secret store.".to_owned(),
            (_, 0) => format!("No reference is stale: {references} checked."),
            _ if !asked => "Without asking the cloud, no reference shows as stale.".to_owned(),
            _ => "No reference is stale, as far as the evidence shows.".to_owned(),
        }));
    }
    if diagnosis.unchecked > 0 && (!asked || unverified.is_empty()) {
        sentences.push(format!("Not checked against the cloud: {}.", count(diagnosis.unchecked, "reference")));
    }
    if !is_planned && (is_unsettled || (!asked && diagnosis.unchecked > 0 && changes == 0)) {
        next.push(invocation.tfmend("scan", if asked { &[] } else { &["--live"] }));
    }
    Work { sentences, next, writes: changes > 0, needs_operator: !(commands.is_empty() && edits.is_empty()) }
}

/// The diagnosis's notes, and the answer to each error in a log.
pub fn notes(diagnosis: &Diagnosis, invocation: &Invocation) -> Vec<String> {
    let mut notes = Vec::new();
    for advice in &diagnosis.advice {
        notes.push(advice.text.clone());
        if !advice.forget.is_empty() {
            let addresses: Vec<_> = advice.forget.iter().map(ToString::to_string).collect();
            let flags: Vec<_> = addresses.iter().flat_map(|address| ["--forget", address]).collect();
            notes.push(format!(
                "To finish the destroy now, forget what goes with the vault anyway: {}",
                invocation.tfmend("fix", &flags)
            ));
        }
    }
    [notes, diagnosis.notes.clone()].concat()
}
