//! What the findings ask for, whatever the apply would do.

use std::collections::BTreeSet;

use super::Invocation;
use super::report::Scanned;
use crate::diagnosis::{Diagnosis, Finding, Kind, Remedy, Repair};
use crate::quote::sh_command;
use crate::repair::Staging;
use crate::stores::Role;
use crate::words::{count, first_and_others};

/// Past this many, the recover commands are left to the script.
const MOST_COMMANDS: usize = 4;

pub struct Work {
    pub sentences: Vec<String>,
    pub next: Vec<String>,
    /// The last command changes the state.
    pub writes: bool,
    /// Something must be recovered or edited, which changes the plan.
    pub needs_operator: bool,
}

impl Work {
    pub fn of(scanned: &Scanned) -> Self {
        scanned.snapshot_at_hand.map_or_else(|| from_findings(scanned), |file| with_snapshot(scanned.invocation, file))
    }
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

fn from_findings(scanned: &Scanned) -> Work {
    let Scanned { diagnosis, invocation, evidence, .. } = scanned;
    let (asked, is_planned) = (evidence.checked().is_some(), evidence.planned.is_some());
    let (mut sentences, mut next) = (Vec::new(), Vec::new());
    let findings = &diagnosis.findings;
    let wanting = |test: &dyn Fn(&Finding) -> bool| findings.iter().filter(|finding| test(finding)).collect::<Vec<_>>();
    let recommended = |repair| wanting(&|finding| finding.recommended().repair == repair);

    sentences.extend(obstacle(diagnosis));

    let mut recoveries: Vec<_> = findings
        .iter()
        .filter_map(|finding| match &finding.recommended().remedy {
            Remedy::Run(commands) => Some((&finding.cause_name, commands)),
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
    let staged = |test: fn(&Remedy) -> bool| {
        staging.chosen().filter(|&(index, _)| test(&findings[index].recommended().remedy)).count()
    };
    let (changes, imports) = (staged(Remedy::changes_state), staged(|action| matches!(action, Remedy::Import(_))));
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
    let waiting = wanting(&|finding| finding.recommended().remedy.changes_state()).len() - changes;
    sentences.extend(
        (waiting > 0)
            .then(|| format!("{} must wait, to be repaired together with the rest.", count(waiting, "more instance"))),
    );
    let blocked = wanting(&|finding| {
        let choice = finding.recommended();
        matches!(choice.remedy, Remedy::Blocked(_))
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
        let references = count(diagnosis.statuses.len(), "reference");
        sentences.push(from_log.clone().unwrap_or_else(|| match (diagnosis.statuses.len(), diagnosis.unchecked) {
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

/// Why no plan can succeed, whatever is done to the state.
pub fn obstacle(diagnosis: &Diagnosis) -> Option<String> {
    let names = first_and_others(&diagnosis.unreadable, "secret")?;
    Some(format!("Every plan fails while the newest version of {names} is disabled: enable it, or add a newer one."))
}

/// One instance can have a finding for each of several causes.
fn holders(findings: &[&Finding]) -> usize {
    findings.iter().map(|finding| &finding.address).collect::<BTreeSet<_>>().len()
}
