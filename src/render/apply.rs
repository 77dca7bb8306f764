//! What the next apply does, for the report, the screen and a pull request.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Line, Tone, finding};
use crate::config::Edit;
use crate::evidence::PlanOrigin;
use crate::harm::{ApplyStatus, Basis, Harm, Outlook, Removal};
use crate::quote::sh;
use crate::state::Address;
use crate::stores::HarmKind;
use crate::words::count;

/// Past this many, the instances that share a reason are counted. The JSON has them all.
const MOST_LISTED: usize = 10;

/// Harms, failures or doubts that have one explanation.
pub struct Group {
    pub label: &'static str,
    pub tone: Tone,
    pub addresses: Vec<String>,
    pub says: String,
    pub cure: Option<String>,
    pub edits: Vec<Edit>,
}

/// Completes "it would …": "destroy 1 key, and overwrite 2 secrets".
pub fn summary<'a>(harms: impl IntoIterator<Item = &'a Harm>) -> Option<String> {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    harms.into_iter().for_each(|harm| *counts.entry((harm.kind, harm.noun())).or_default() += 1);
    let phrase = |((kind, noun), number): ((HarmKind, &str), usize)| match kind {
        HarmKind::Destroy => format!("destroy {}", count(number, noun)),
        HarmKind::Overwrite => format!("overwrite {}", count(number, noun)),
        HarmKind::ReEnable => format!("enable {} again", count(number, &format!("disabled {noun}"))),
        HarmKind::Unmanage => format!("lose track of {}", count(number, noun)),
    };
    let mut phrases: Vec<_> = counts.into_iter().map(phrase).collect();
    let last = phrases.pop()?;
    Some(if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) })
}

/// A plan's totals, and what they come to.
pub fn headline(outlook: &Outlook) -> Line {
    let Basis::Plan(totals) = outlook.basis else { return Line::new(Tone::Danger, "the plan fails") };
    let totals =
        Line::plain(format!("{} to add, {} to change, {} to destroy. ", totals.add, totals.change, totals.destroy));
    match outlook.status() {
        ApplyStatus::Safe if outlook.allowed.is_empty() => totals.with(Tone::Good, "No harm."),
        ApplyStatus::Safe => totals.with(Tone::Good, "No harm but what you allowed."),
        ApplyStatus::Harmful => {
            totals.with(Tone::Danger, format!("It would {}.", summary(&outlook.harms).unwrap_or_default()))
        }
        ApplyStatus::Fails => totals.with(Tone::Danger, "The apply would fail."),
        ApplyStatus::Unknown => totals.with(Tone::Warning, "It may do harm."),
    }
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

pub fn groups(outlook: &Outlook) -> Vec<Group> {
    let group = |label, tone, address: String, says, cure| Group {
        label,
        tone,
        addresses: vec![address],
        says,
        cure,
        edits: Vec::new(),
    };
    let mut alike: BTreeMap<_, Vec<&Harm>> = BTreeMap::new();
    outlook
        .harms
        .iter()
        .for_each(|harm| alike.entry((harm.kind, harm.reason(), &harm.at_call)).or_default().push(harm));
    let mut groups = Vec::new();
    for ((kind, reason, _), harms) in alike {
        let mut edits: Vec<Edit> = Vec::new();
        for edit in harms.iter().flat_map(|harm| harm.edits.clone()) {
            edits.extend((!edits.contains(&edit)).then_some(edit));
        }
        let (says, address) = match harms[..] {
            [only] => (only.says(), typed(&only.address)),
            _ => (reason, "ADDRESS".to_owned()),
        };
        let addresses = harms.iter().map(|harm| harm.address.to_string()).collect();
        groups.push(Group {
            addresses,
            edits,
            ..group(kind.as_str(), Tone::Danger, String::new(), says, harms[0].cure(&address))
        });
    }
    for removal in &outlook.removals {
        let users = removal.users.iter().map(|(label, users)| format!("{label} ({})", listed(users).join(", ")));
        let says = format!(
            "The plan removes {}, which another stack uses: {}.",
            removal.target.short_name(),
            Vec::from_iter(users).join("; ")
        );
        groups.push(group("in use", Tone::Warning, removal.address.to_string(), says, None));
    }
    let failures = outlook
        .failures
        .iter()
        .map(|it| group("fails", Tone::Danger, it.address().unwrap_or_default(), it.says(), None));
    let doubts = outlook.doubts.iter().map(|it| {
        group("unknown", Tone::Warning, it.address.to_string(), it.says(), Some(it.next_step(&typed(&it.address))))
    });
    let allowed =
        outlook.allowed.iter().map(|it| group("allowed", Tone::Muted, it.address.to_string(), it.says(), None));
    groups.extend(at_most(failures.collect()).chain(at_most(doubts.collect())).chain(at_most(allowed.collect())));
    groups
}

fn at_most(mut groups: Vec<Group>) -> impl Iterator<Item = Group> {
    let rest = groups.split_off(groups.len().min(MOST_LISTED));
    let more = rest.first().map(|first| Group {
        addresses: vec![format!("and {} more", rest.len())],
        says: "`tfmend guard --format json` lists them all.".to_owned(),
        cure: None,
        edits: Vec::new(),
        ..*first
    });
    groups.into_iter().chain(more)
}

pub fn listed(names: &[String]) -> Vec<String> {
    let more = (names.len() > MOST_LISTED).then(|| format!("and {} more", names.len() - MOST_LISTED));
    names.iter().take(MOST_LISTED).cloned().chain(more).collect()
}

fn typed(address: &Address) -> String {
    sh(&address.to_string())
}

pub fn details(outlook: &Outlook) -> Vec<Line> {
    let mut lines = Vec::new();
    for group in groups(outlook) {
        lines.push(Line::default());
        let headings = listed(&group.addresses).into_iter();
        lines.extend(
            headings.map(|address| Line::new(group.tone, group.label).with(Tone::Heading, format!("  {address}"))),
        );
        let cure = group.cure.map(|cure| Line::new(Tone::Good, "What to do: ").with(Tone::Plain, cure));
        let body = [Line::plain(group.says)].into_iter().chain(cure).chain(group.edits.iter().flat_map(finding::edit));
        lines.extend(body.map(|line| line.indented(2)));
    }
    lines
}

/// The JSON's `apply`, over each state's label and outlook.
pub fn as_json(status: ApplyStatus, outlooks: &[(&str, &Outlook)], unplanned: &[(&str, String)]) -> Value {
    let each = |items: &dyn Fn(&Outlook) -> Vec<Value>| -> Vec<Value> {
        let with_source = |(label, mut item): (&str, Value)| {
            item["source"] = label.into();
            item
        };
        outlooks
            .iter()
            .flat_map(|(label, outlook)| items(outlook).into_iter().map(|item| (*label, item)))
            .map(with_source)
            .collect()
    };
    let users = |removal: &Removal| {
        let users = removal.users.iter().map(|(source, addresses)| json!({"source": source, "addresses": addresses}));
        Vec::from_iter(users)
    };
    let harm = |outlook: &Outlook, harm: &Harm| {
        let removal = outlook.removals.iter().find(|removal| removal.address == harm.address);
        json!({
            "address": harm.address,
            "harm": harm.kind.as_str(),
            "says": harm.says(),
            "cure": harm.cure(&typed(&harm.address)),
            "edit": harm.edits.first().map(super::json::edit),
            "edits": harm.edits.iter().map(super::json::edit).collect::<Vec<_>>(),
            "users": removal.map(users).unwrap_or_default(),
        })
    };
    let removal = |it: &Removal| json!({"address": it.address, "object": it.target.to_string(), "users": users(it)});
    let is_planned = !outlooks.is_empty() && outlooks.iter().all(|(_, outlook)| outlook.basis != Basis::Prediction);
    let mut doubts = each(&|it| it.doubts.iter().map(|it| json!({"address": it.address, "says": it.says()})).collect());
    doubts.extend(unplanned.iter().map(|(label, why)| json!({"address": null, "says": why, "source": label})));
    json!({
        "status": status.as_str(),
        "basis": if is_planned { "plan" } else { "prediction" },
        "harms": each(&|it| it.harms.iter().map(|each| harm(it, each)).collect()),
        "allowed": each(&|it| it.allowed.iter().map(|each| harm(it, each)).collect()),
        "failures": each(&|it| it.failures.iter().map(|it| json!({"address": it.address(), "says": it.says()})).collect()),
        "doubts": doubts,
        "used_elsewhere": each(&|it| it.removals.iter().map(removal).collect()),
    })
}
