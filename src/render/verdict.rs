//! How every run ends: what the findings come to, and the commands to run next.

use std::collections::{BTreeMap, BTreeSet};

use super::Invocation;
use super::quote::sh_command;
use crate::diagnosis::words::{count, first_and_others};
use crate::diagnosis::{Action, Diagnosis, Finding, Kind, Repair};
use crate::repair::Staging;
use crate::stores::Role;

/// Past this many, the recover commands are left to the script.
const MOST_COMMANDS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub text: String,
    pub next: Vec<String>,
}

/// The damage that an apply would do now, to follow "it would".
pub fn danger(diagnosis: &Diagnosis) -> Option<String> {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    diagnosis.findings.iter().filter_map(|finding| finding.harm).for_each(|harm| *counts.entry(harm).or_default() += 1);
    let harm = diagnosis.findings.iter().find_map(|finding| finding.harm)?;
    let n = counts[harm];
    let more = if counts.len() > 1 { ", and more" } else { "" };
    Some(harm.phrase.replace("{n}", &n.to_string()).replace("{s}", if n == 1 { "" } else { "s" }) + more)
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

/// `asked` says whether the cloud has been asked at all.
pub fn verdict(diagnosis: &Diagnosis, asked: bool, invocation: &Invocation) -> Verdict {
    let (mut sentences, mut next) = (Vec::new(), Vec::new());
    let findings = &diagnosis.findings;
    let wanting = |test: &dyn Fn(&Finding) -> bool| findings.iter().filter(|finding| test(finding)).collect::<Vec<_>>();
    let recommended = |repair| wanting(&|finding| finding.recommended().repair == repair);
    let check = || invocation.tfmend("scan", &["--live"]);
    sentences.extend(danger(diagnosis).map(|harm| format!("Do not apply yet: it would {harm}.")));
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
            invocation.tfmend("fix", if imports > 0 { &["--emit", "sh"] } else { invocation.writing }),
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
            "{} could not be verified ({}). Not seen is not deleted: remove nothing on that account.",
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
        let updated = count(holders(&applies), "instance");
        sentences.push(format!("The state needs no repair: one apply updates {updated}."));
    } else if !applies.is_empty() {
        let noun = if applies.iter().any(|finding| finding.role == Role::Producer) { "instance" } else { "consumer" };
        sentences.push(format!("Then an apply updates {}.", count(holders(&applies), noun)));
    }
    let from_log = diagnosis.advice.iter().find_map(|advice| advice.verdict.clone());
    if findings.is_empty() {
        let references = count(diagnosis.standings.len(), "reference");
        sentences.push(from_log.clone().unwrap_or_else(|| match (diagnosis.standings.len(), diagnosis.unchecked) {
            (0, _) => "This state holds no reference to a secret store.".to_owned(),
            (_, 0) => format!("Nothing is stale: {references} checked."),
            _ if !asked => "Without asking the cloud, nothing shows as stale.".to_owned(),
            _ => "Nothing is stale as far as the evidence shows.".to_owned(),
        }));
    }
    if diagnosis.unchecked > 0 && (!asked || unverified.is_empty()) {
        sentences.push(format!("Not checked against the cloud: {}.", count(diagnosis.unchecked, "reference")));
    }
    if is_unsettled || (!asked && diagnosis.unchecked > 0 && changes == 0) {
        next.push(if asked { invocation.tfmend("scan", &[]) } else { check() });
    }
    if !is_unsettled && (!findings.is_empty() || next.is_empty()) {
        next.push(invocation.terraform(if findings.is_empty() { "plan" } else { "apply" }));
    }
    Verdict { text: sentences.join(" "), next }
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
