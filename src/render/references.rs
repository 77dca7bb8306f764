//! What `refs` prints: who uses each vault or secret.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::json;

use super::copies::{self, SoughtValue};
use super::report::{Report, Scanned, ending};
use super::timeline::Timelines;
use super::verdict::Verdict;
use super::{Line, NextStep, StepPurpose, Tone, json};
use crate::diagnosis::ReferenceStatus;
use crate::quote;
use crate::stores::{Class, Holder, MASK, Mention, Reference, Role, Target};
use crate::values::ValueCopy;
use crate::words::{count, in_a_row};

/// A reference to an object, or a copy of its value.
pub struct Use<'a> {
    scanned: &'a Scanned<'a>,
    /// The index of that state in the report.
    pub state: usize,
    pub holder: Holder,
    pub role: Role,
    pub path: String,
    /// `None` for a copy.
    pub mention: Option<&'a Mention>,
    pub status: (Tone, &'static str, String),
}

impl Use<'_> {
    pub fn is_copy(&self) -> bool {
        self.mention.is_none()
    }
}

/// By object. A value that the operator gave has none.
pub type Uses<'a> = BTreeMap<Option<String>, Vec<Use<'a>>>;

/// What `refs` was asked.
#[derive(Clone, Copy)]
pub enum Inquiry<'a> {
    Everything,
    /// As it was typed.
    Object(&'a str),
    Value,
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
pub fn uses<'a>(report: &'a Report, wanted: Option<&[Option<Reference>]>) -> Uses<'a> {
    let objects = Vec::from_iter(wanted.into_iter().flatten().flatten().filter(|it| it.version.exact().is_none()));
    let is_followed = |secret: Option<&Target>| {
        wanted.is_none() || secret.is_some_and(|secret| objects.iter().any(|object| secret.is_within(&object.target)))
    };
    let mut uses = holders(report, &copies::sought_values(&report.states, &is_followed));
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
            let (path, status) = (mention.shown_path().to_owned(), describe(status, scanned.diagnosis.at));
            let row = Use {
                scanned,
                state: index,
                holder: mention.holder,
                role: mention.role,
                path,
                mention: Some(mention),
                status,
            };
            uses.entry(Some(mention.reference.target.to_string())).or_default().push(row);
        }
    }
    uses.values_mut().for_each(|uses| uses.sort_by_key(|it| (it.mention.is_none(), it.role)));
    uses
}

pub fn holders<'a>(report: &'a Report, sought: &[SoughtValue]) -> Uses<'a> {
    let mut uses = Uses::new();
    for (state, (scanned, copies)) in report.states.iter().zip(copies::copies_of(&report.states, sought)).enumerate() {
        for ValueCopy { holder, value, shown_path, .. } in copies {
            let (role, status) = (holder.role_as_user(scanned.state), sought[value].status.clone());
            let row = Use { scanned, state, holder, role, path: shown_path, mention: None, status };
            uses.entry(sought[value].object.clone()).or_default().push(row);
        }
    }
    uses
}

fn verdict(report: &Report, uses: &Uses, inquiry: Inquiry) -> Verdict {
    let all = || uses.values().flatten();
    let holders: BTreeSet<_> = all().map(|it| (&it.scanned.label, it.holder)).collect();
    let states: BTreeSet<_> = holders.iter().map(|(label, _)| label).collect();
    let (holders, within) = (count(holders.len(), "instance"), count(states.len(), "state"));
    let read = count(report.states.len(), "state");
    let mut text = match (inquiry, uses.is_empty()) {
        (Inquiry::Object(to), true) => {
            format!(
                "Nothing in the {read} refers to {to}. Other states, or things outside Terraform, may still use it."
            )
        }
        (Inquiry::Object(to), false) => format!("{to} is used by {holders} in {within}."),
        (Inquiry::Value, true) => {
            format!(
                "Nothing in the {read} holds the value. Other states, or things outside Terraform, may still hold it."
            )
        }
        (Inquiry::Value, false) => format!("The value is in {}, in {within}.", by_kind(uses)),
        (Inquiry::Everything, _) => format!("{holders} in {within} refer to {}.", count(uses.len(), "object")),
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
        let other = if matches!(inquiry, Inquiry::Everything) { "list" } else { "refs" };
        next.extend(report.states.first().map(|it| NextStep::new(StepPurpose::Show, it.invocation.tfmend(other, &[]))));
    }
    Verdict::new(text, next)
}

fn by_kind(uses: &Uses) -> String {
    let noun = |it: &Use| match (it.holder, it.role) {
        (Holder::Output(_), _) => "output",
        (_, Role::Reader) => "data source",
        _ => "managed instance",
    };
    let holders = BTreeSet::from_iter(uses.values().flatten().map(|it| (noun(it), &it.scanned.label, it.holder)));
    let number = |wanted| Some(holders.iter().filter(|(noun, ..)| *noun == wanted).count()).filter(|it| *it > 0);
    let nouns = ["managed instance", "data source", "output"].into_iter();
    in_a_row(&Vec::from_iter(nouns.filter_map(|noun| Some(count(number(noun)?, noun)))))
}

pub fn lines(report: &Report, uses: &Uses, inquiry: Inquiry, timelines: &Timelines) -> Vec<Line> {
    [rows(report, uses), timelines.lines(report), ending(&report.notes(), &verdict(report, uses, inquiry))].concat()
}

/// For the screen: the verdict first, and no next step.
pub fn answer(report: &Report, uses: &Uses, inquiry: Inquiry) -> Vec<Line> {
    [vec![Line::new(Tone::Heading, verdict(report, uses, inquiry).text)], rows(report, uses)].concat()
}

fn rows(report: &Report, uses: &Uses) -> Vec<Line> {
    let mut lines = Vec::new();
    for (object, uses) in uses {
        lines.extend(object.iter().map(|object| Line::new(Tone::Heading, object)));
        for Use { scanned, holder, role, path, mention, status: (tone, word, reason), .. } in uses {
            let role = match (role, mention) {
                (Role::Reader, _) => "data",
                (_, None) => "copy",
                (role, _) => json::role(*role),
            };
            let source = if report.states.len() > 1 { format!("{}: ", scanned.label) } else { String::new() };
            let how = match mention {
                Some(mention) => {
                    mention.reference.version.exact().filter(|_| !mention.hidden).map(|id| format!(", version {id}"))
                }
                None => object.as_ref().map(|_| ", by value".to_owned()),
            };
            let line = Line::new(*tone, format!("  {word:<12}"))
                .with(Tone::Muted, format!("{role:<9}{source}"))
                .with(Tone::Plain, holder.label(scanned.state));
            let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
            lines.push(line.with(Tone::Muted, format!("  {path}{}{reason}", how.unwrap_or_default())));
        }
        lines.push(Line::default());
    }
    lines
}

pub fn as_json(report: &Report, uses: &Uses, inquiry: Inquiry, timelines: &Timelines) -> String {
    let reference =
        |object: &Option<String>, Use { scanned, holder, role, path, mention, status: (_, word, reason), .. }: &Use| {
            json!({
                "source": scanned.source,
                "workspace": scanned.invocation.workspace,
                "address": holder.label(scanned.state),
                "role": json::role(*role),
                "path": path,
                "by": if mention.is_some() { "reference" } else { "value" },
                "reference": mention.and_then(Mention::shown).unwrap_or(MASK),
                "object": object,
                "status": if object.is_some() { word } else { "unchecked" },
                "reason": Some(reason).filter(|reason| !reason.is_empty()),
            })
        };
    let references: Vec<_> =
        uses.iter().flat_map(|(object, uses)| uses.iter().map(|it| reference(object, it))).collect();
    let Verdict { text, next, .. } = verdict(report, uses, inquiry);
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
