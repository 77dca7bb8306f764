//! What `refs` prints: who uses each vault or secret.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::json;

use super::report::{Report, Scanned, ending};
use super::timeline::Timelines;
use super::verdict::Verdict;
use super::{Line, NextStep, StepPurpose, Tone, json};
use crate::diagnosis::ReferenceStatus;
use crate::quote;
use crate::stores::{Class, MASK, Mention, Reference, Role};
use crate::words::count;

pub struct Use<'a> {
    scanned: &'a Scanned<'a>,
    mention: &'a Mention,
    status: &'a ReferenceStatus,
}

/// A reference's status in a word, and the reason for it.
pub fn describe(status: &ReferenceStatus, now: Timestamp) -> (Tone, &'static str, String) {
    match status {
        ReferenceStatus::Unchecked => (Tone::Muted, "unchecked", String::new()),
        ReferenceStatus::Healthy => (Tone::Good, "current", String::new()),
        ReferenceStatus::Exempt(exemption) => (Tone::Good, "kept", exemption.reason().to_owned()),
        ReferenceStatus::Stale(stale) => (Tone::Kind(stale.kind()), stale.kind().as_str(), stale.summary(now)),
    }
}

/// Every use, by object. `wanted` narrows them, for each state, to one object and what is in it.
pub fn uses<'a>(report: &'a Report, wanted: Option<&[Option<Reference>]>) -> BTreeMap<String, Vec<Use<'a>>> {
    let mut uses: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let is_named = |index: usize, mention: &Mention| {
        wanted.is_none_or(|wanted| {
            wanted[index].as_ref().is_some_and(|wanted| {
                let same_version = wanted.version.exact().is_none() || wanted.version == mention.reference.version;
                mention.reference.target.is_within(&wanted.target) && same_version
            })
        })
    };
    // What names a key's alias uses that key.
    let mut aliases = BTreeSet::new();
    for (index, Scanned { inventory, .. }) in report.states.iter().enumerate() {
        let is_alias = |it: &&Mention| it.resource_type().is_some() && it.reference.target.class() == Class::Alias;
        for alias in inventory.mentions.iter().filter(is_alias) {
            let leads_there = inventory.mentions[inventory.held_by(alias.holder)].iter().any(|it| is_named(index, it));
            aliases.extend(leads_there.then_some(&alias.reference.target));
        }
    }
    for (index, scanned) in report.states.iter().enumerate() {
        let is_wanted = |mention: &Mention| is_named(index, mention) || aliases.contains(&mention.reference.target);
        for (mention, status) in
            scanned.inventory.mentions.iter().zip(&scanned.diagnosis.statuses).filter(|(mention, _)| is_wanted(mention))
        {
            uses.entry(mention.reference.target.to_string()).or_default().push(Use { scanned, mention, status });
        }
    }
    uses.values_mut().for_each(|uses| uses.sort_by_key(|it| it.mention.role));
    uses
}

fn verdict(report: &Report, uses: &BTreeMap<String, Vec<Use>>, to: Option<&str>) -> Verdict {
    let all = || uses.values().flatten();
    let holders: BTreeSet<_> = all().map(|it| (&it.scanned.label, it.mention.holder)).collect();
    let states: BTreeSet<_> = holders.iter().map(|(label, _)| label).collect();
    let (holders, within) = (count(holders.len(), "instance"), count(states.len(), "state"));
    let read = count(report.states.len(), "state");
    let mut text = match to {
        Some(to) if uses.is_empty() => {
            format!(
                "Nothing in the {read} refers to {to}. Other states, or things outside Terraform, may still use it."
            )
        }
        Some(to) => format!("{to} is used by {holders} in {within}."),
        None => format!("{holders} in {within} refer to {}.", count(uses.len(), "object")),
    };
    if !report.unreadable.is_empty() {
        text += &format!(
            " {} could not be read, so this list may be incomplete.",
            count(report.unreadable.len(), "source")
        );
    }
    let is_open = |it: &&Scanned| it.diagnosis.unchecked > 0 || !it.diagnosis.is_quiet();
    let involved = report.states.iter().filter(|scanned| states.contains(&&scanned.label)).filter(is_open);
    let mut next: Vec<_> = involved.map(|scanned| NextStep::scan(scanned.invocation, &["--live"])).collect();
    if uses.is_empty() {
        let other = if to.is_some() { "refs" } else { "list" };
        next.extend(report.states.first().map(|it| NextStep::new(StepPurpose::Show, it.invocation.tfmend(other, &[]))));
    }
    Verdict::new(text, next)
}

pub fn lines(report: &Report, uses: &BTreeMap<String, Vec<Use>>, to: Option<&str>, timelines: &Timelines) -> Vec<Line> {
    let mut lines = Vec::new();
    for (object, uses) in uses {
        lines.push(Line::new(Tone::Heading, object));
        for Use { scanned, mention, status } in uses {
            let (tone, word, reason) = describe(status, scanned.diagnosis.at);
            let role = if mention.role == Role::Reader { "data" } else { json::role(mention.role) };
            let source = if report.states.len() > 1 { format!("{}: ", scanned.label) } else { String::new() };
            let version =
                mention.reference.version.exact().filter(|_| !mention.hidden).map(|id| format!(", version {id}"));
            let line = Line::new(tone, format!("  {word:<12}"))
                .with(Tone::Muted, format!("{role:<9}{source}"))
                .with(Tone::Plain, mention.holder.label(scanned.state));
            let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
            lines.push(
                line.with(Tone::Muted, format!("  {}{}{reason}", mention.shown_path(), version.unwrap_or_default())),
            );
        }
        lines.push(Line::default());
    }
    lines.extend(timelines.lines(report));
    lines.extend(ending(&report.notes(), &verdict(report, uses, to)));
    lines
}

pub fn as_json(report: &Report, uses: &BTreeMap<String, Vec<Use>>, to: Option<&str>, timelines: &Timelines) -> String {
    let reference = |object: &String, Use { scanned, mention, status }: &Use| {
        let (_, word, reason) = describe(status, scanned.diagnosis.at);
        json!({
            "source": scanned.source,
            "workspace": scanned.invocation.workspace,
            "address": mention.holder.label(scanned.state),
            "role": json::role(mention.role),
            "path": mention.shown_path(),
            "reference": mention.shown().unwrap_or(MASK),
            "object": object,
            "status": word,
            "reason": Some(reason).filter(|reason| !reason.is_empty()),
        })
    };
    let references: Vec<_> =
        uses.iter().flat_map(|(object, uses)| uses.iter().map(|it| reference(object, it))).collect();
    let Verdict { text, next, .. } = verdict(report, uses, to);
    quote::json(&json!({
        "format_version": json::FORMAT_VERSION,
        "verdict": text,
        "next": next,
        "notes": report.notes(),
        "unreadable": json::unreadable(&report.unreadable),
        "references": references,
        "timelines": timelines.as_json(report),
    }))
}
