//! What the next apply does, for the report, the screen and a pull request.

mod attributes;
mod changes;
mod groups;
mod json;

use std::collections::BTreeMap;

pub use changes::{ChangeRemark, PlannedChange, RulingGroup, attributes, changes};
pub use groups::{Group, groups, listed};
pub use json::as_json;

use super::{Line, Said, Tone, finding};
use crate::evidence::{ALLOWANCES_FILE, AmountRead, PlanOrigin};
use crate::harm::{ApplyStatus, Basis, Harm, Outlook};
use crate::quote::sh;
use crate::stores::HarmKind;
use crate::words::{count, sentence};

/// A headline names this many of the changes that were not judged.
const MOST_IN_HEADLINE: usize = 2;

/// Completes "it would …": "destroy 1 key, and overwrite 2 secrets".
pub fn summary<'a>(harms: impl IntoIterator<Item = &'a Harm>) -> Option<String> {
    let mut counts: BTreeMap<HarmKind, BTreeMap<&str, usize>> = BTreeMap::new();
    harms.into_iter().for_each(|harm| *counts.entry(harm.kind).or_default().entry(harm.noun).or_default() += 1);
    let phrase = |(kind, nouns): (HarmKind, BTreeMap<&str, usize>)| {
        let disabled = if kind == HarmKind::ReEnable { "disabled " } else { "" };
        let objects =
            joined(nouns.into_iter().map(|(noun, number)| count(number, &format!("{disabled}{noun}"))).collect())?;
        Some(match kind {
            HarmKind::Destroy => format!("destroy {objects}"),
            HarmKind::Overwrite => format!("overwrite {objects}"),
            HarmKind::ReEnable => format!("enable {objects} again"),
            HarmKind::LockOut => format!("make {objects} unusable"),
            HarmKind::Unmanage => format!("lose track of {objects}"),
        })
    };
    joined(counts.into_iter().filter_map(phrase).collect())
}

fn joined(mut phrases: Vec<String>) -> Option<String> {
    let last = phrases.pop()?;
    Some(if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) })
}

/// A plan's totals, and what they come to.
pub fn headline(outlook: &Outlook) -> Line {
    let Basis::Plan(totals) = outlook.basis else { return Line::new(Tone::Danger, "the plan fails") };
    let totals = format!("{} to add, {} to change, {} to destroy. ", totals.add, totals.change, totals.destroy);
    Line::plain(totals).joined(&outcome(outlook))
}

/// What a plan comes to.
pub fn outcome(outlook: &Outlook) -> Line {
    let unjudged = not_judged(outlook);
    let (tone, result) = match outlook.status() {
        ApplyStatus::Safe => match (!outlook.has_allowance_in_use(), &unjudged) {
            (true, None) => (Tone::Good, "No harm.".to_owned()),
            (false, None) => (Tone::Good, "No harm but what you allowed.".to_owned()),
            (true, Some(_)) => (Tone::Good, "No secret or key is harmed.".to_owned()),
            (false, Some(_)) => (Tone::Good, "No secret or key is harmed, but for what you allowed.".to_owned()),
        },
        ApplyStatus::Harmful => (Tone::Danger, format!("It would {}.", summary(&outlook.harms).unwrap_or_default())),
        ApplyStatus::Fails if outlook.basis == Basis::FailedPlan => (Tone::Danger, "The plan fails.".to_owned()),
        ApplyStatus::Fails => (Tone::Danger, "The apply would fail.".to_owned()),
        ApplyStatus::Unknown => (Tone::Warning, "It may do harm.".to_owned()),
    };
    let line = Line::new(tone, result);
    match unjudged {
        Some(unjudged) => line.with(Tone::Warning, format!(" {unjudged}")),
        None => line,
    }
}

/// "Not judged: 1 to destroy (aws_rds_cluster.orders)."
pub fn not_judged(outlook: &Outlook) -> Option<String> {
    let all = &outlook.not_judged;
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    all.iter().for_each(|change| *counts.entry(groups::verb(change.action)).or_default() += 1);
    let counts: Vec<_> = counts.into_iter().map(|(verb, number)| format!("{number} to {verb}")).collect();
    let names: Vec<_> = all.iter().take(MOST_IN_HEADLINE).map(|change| &*change.address).collect();
    let more = if all.len() > names.len() { format!(" and {} more", all.len() - names.len()) } else { String::new() };
    (!all.is_empty()).then(|| format!("Not judged: {} ({}{more}).", counts.join(", "), names.join(", ")))
}

/// Where a "safe" ends, as sentences.
pub fn reservations(outlook: &Outlook) -> Vec<String> {
    let assumed = Some(outlook.assumptions.len()).filter(|&number| number > 0);
    let assumed = assumed.map(|number| format!("That rests on {}.", count(number, "assumption")));
    assumed.into_iter().chain(not_judged(outlook)).collect()
}

/// What a "safe to apply" holds for.
pub fn conditions(origin: &PlanOrigin) -> String {
    match origin {
        PlanOrigin::SavedFile(file) => format!("That holds for the saved plan {file}."),
        PlanOrigin::Json(file) if file == "-" => {
            "That holds for the saved plan that this JSON was made from. Apply that file.".to_owned()
        }
        PlanOrigin::Json(file) => format!("That holds for the saved plan that {file} was made from. Apply that file."),
        PlanOrigin::Run { workspace, variable_files, skips_refresh } => format!(
            "It was planned{} with {}{}.",
            workspace.as_ref().map(|name| format!(" in the workspace {name},")).unwrap_or_default(),
            if variable_files.is_empty() { "no variable file".to_owned() } else { variable_files.join(", ") },
            if *skips_refresh { ", and with -refresh=false" } else { "" }
        ),
    }
}

/// That values were read, which a scan never does.
pub fn what_was_read(outlook: &Outlook) -> Option<String> {
    let AmountRead { secrets, earlier_states, kept_states } = outlook.read;
    let values = (secrets > 0).then(|| format!("the values of {}", count(secrets, "secret")));
    let part = if earlier_states < kept_states { format!("{earlier_states} of ") } else { String::new() };
    let states = (earlier_states > 0).then(|| format!("{part}{} of the state", count(kept_states, "earlier version")));
    let read = values.into_iter().chain(states).reduce(|values, states| format!("{values} and {states}"))?;
    Some(format!("tfmend read {read}, and compared them in memory."))
}

fn how_to_allow(entries: &[String], said: &mut Said) -> Option<String> {
    let (when, flag) = match entries {
        [] => return None,
        [_] => ("If you mean it", "this flag"),
        _ => ("For each that you mean", "its flag"),
    };
    let explanation = format!("{when}, add {flag}, or put its entry in {ALLOWANCES_FILE}:");
    Some(said.unsaid(&explanation).unwrap_or_else(|| format!("{when}:")))
}

pub fn details(outlook: &Outlook) -> Vec<Line> {
    details_beyond(outlook, &mut Said::default())
}

pub fn details_beyond(outlook: &Outlook, said: &mut Said) -> Vec<Line> {
    let mut lines = Vec::from_iter(what_was_read(outlook).map(|read| Line::new(Tone::Muted, read)));
    for group in groups(outlook) {
        lines.push(Line::default());
        for address in listed(&group.addresses) {
            lines.push(Line::new(group.tone, group.label).with(Tone::Heading, format!("  {address}").trim_end()));
        }
        said.enter_subject(&group.addresses[0]);
        let says = said.unsaid_or_pointer(&group.says);
        let mut body = vec![Line::plain(if says == group.says { says } else { sentence(&says) })];
        if let Some(cure) = &group.cure {
            body.push(Line::new(Tone::Good, "What to do: ").with(Tone::Plain, said.cure_or_pointer(cure)));
        }
        body.extend(group.edits.iter().flat_map(finding::edit));
        body.extend(how_to_allow(&group.allow, said).map(Line::plain));
        let flags: Vec<_> = group.allow.iter().map(|entry| format!("--allow {}", sh(entry))).collect();
        body.extend(listed(&flags).into_iter().map(|flag| Line::new(Tone::Command, flag).indented(2)));
        lines.extend(body.into_iter().map(|line| line.indented(2)));
    }
    lines
}

/// Every change with its ruling and the reason.
pub fn rulings(outlook: &Outlook) -> Vec<Line> {
    let mut lines = Vec::new();
    for change in &outlook.changes {
        let heading = format!("  {} ({})", change.address, change.action.as_str());
        lines.push(Line::new(Tone::Muted, change.ruling.as_str()).with(Tone::Heading, heading));
        lines.push(Line::plain(change.ruling.says()).indented(2));
    }
    lines
}
