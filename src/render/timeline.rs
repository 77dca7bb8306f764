//! A secret's timeline in words and in JSON.

use serde_json::{Value, json};

use super::report::Report;
use super::{Line, Tone, json};
use crate::diagnosis::{Restoration, RestoreStep, Timeline, TimelineHolder, TimelineVersion};
use crate::evidence::Health;
use crate::quote::{sh, sh_command};
use crate::stores::Reference;
use crate::words::{count, date, sentence};

/// Of the versions that nobody holds, only the newest are listed.
const MOST_UNHELD: usize = 10;
const LEAK: &str = "Do not restore a value that was replaced because it leaked.";

/// The timelines of one `refs --to`, and what was asked for in each state.
#[derive(Default)]
pub struct Timelines<'a> {
    pub all: Vec<Timeline>,
    pub wanted: &'a [Option<Reference>],
}

impl Timelines<'_> {
    pub fn lines(&self, report: &Report) -> Vec<Line> {
        let wanted = || self.wanted.iter().flatten();
        let is_unasked = report.states.iter().all(|scanned| scanned.evidence.last_check().is_none());
        if is_unasked && wanted().any(|reference| Timeline::is_possible(&reference.target)) {
            let hint = "Add --live to see its versions, and how to restore one.";
            return vec![Line::new(Tone::Muted, hint), Line::default()];
        }
        let of_timeline = |timeline: &Timeline| {
            let version = wanted().find(|it| it.target == timeline.target).and_then(|it| it.version.exact());
            lines(report, timeline, version)
        };
        self.all.iter().flat_map(of_timeline).collect()
    }

    pub fn as_json(&self, report: &Report) -> Value {
        self.all.iter().map(|timeline| as_json(report, timeline)).collect()
    }
}

/// `chosen` is the version whose commands are shown, in place of the previous one's.
pub fn lines(report: &Report, timeline: &Timeline, chosen: Option<&str>) -> Vec<Line> {
    let name = timeline.target.short_name();
    if timeline.versions.is_empty() {
        return vec![Line::plain(format!("The store keeps no versions of {name}.")), Line::default()];
    }
    let mut lines = vec![Line::new(Tone::Heading, format!("Versions of {name}, oldest first"))];
    let first_recent = timeline.versions.len().saturating_sub(MOST_UNHELD);
    let is_listed = |(index, row): &(usize, &TimelineVersion)| {
        *index >= first_recent || row.is_current || !row.holders.is_empty() || chosen == Some(&row.version.id)
    };
    let listed: Vec<_> = timeline.versions.iter().enumerate().filter(is_listed).map(|(_, row)| row).collect();
    if listed.len() < timeline.versions.len() {
        let rest = count(timeline.versions.len() - listed.len(), "older version");
        lines.push(Line::new(Tone::Muted, format!("  Not shown: {rest} that nothing here holds. The JSON has all.")));
    }
    let width = listed.iter().map(|row| row.version.id.len()).max().unwrap_or(0);
    let held =
        |verb: &str, holders: &[TimelineHolder]| Vec::from_iter(holders.iter().map(|it| holder(report, verb, it)));
    for row in listed {
        lines.push(version_line(row, width));
        lines.extend(held("held by", &row.holders));
        if row.is_current {
            lines.extend(held("followed by", &timeline.followers));
        }
    }
    if !timeline.strays.is_empty() {
        lines.push(Line::new(Tone::Warning, "  A version that is not among these"));
        lines.extend(held("held by", &timeline.strays));
    }
    if let Some(listing) = &timeline.listing {
        lines.push(Line::plain("The store gives the earlier dates only with the values. This prints just the dates:"));
        lines.push(Line::new(Tone::Command, sh_command(listing)).indented(2));
    }
    lines.extend(gap(timeline).map(|gap| Line::new(Tone::Warning, gap)));
    lines.push(Line::default());
    lines.extend(restoring(timeline, chosen));
    lines.push(Line::default());
    lines
}

fn version_line(row: &TimelineVersion, width: usize) -> Line {
    let created = row.version.created.map_or("date not known".to_owned(), date);
    let (tone, word) = standing(row);
    let labels = if row.labels.is_empty() { String::new() } else { format!("  {}", row.labels.join(", ")) };
    let until = row.version.until.map(|until| format!("  destroyed on {}", date(until))).unwrap_or_default();
    Line::plain(format!("  {created:<20}  {:<width$}  ", row.version.id))
        .with(tone, word)
        .with(Tone::Muted, labels + &until)
}

pub fn standing(row: &TimelineVersion) -> (Tone, String) {
    match (row.is_current, status(row)) {
        (true, "usable") => (Tone::Good, "current".to_owned()),
        (true, word) => (Tone::Danger, format!("current, but {word}")),
        (false, "usable") => (Tone::Muted, "earlier".to_owned()),
        (false, word) => (Tone::Warning, word.to_owned()),
    }
}

fn status(row: &TimelineVersion) -> &'static str {
    match row.version.health {
        Health::Usable | Health::Superseded => "usable",
        Health::Pending => "pending",
        Health::Expired => "expired",
        Health::Disabled => "disabled",
        Health::Deleted => "deleted",
        Health::Destroyed => "destroyed",
    }
}

pub fn gap(timeline: &Timeline) -> Option<String> {
    timeline.gap.as_ref().map(|why| sentence(&format!("versions and dates may be missing: {why}")))
}

fn holder(report: &Report, verb: &str, holder: &TimelineHolder) -> Line {
    let scanned = &report.states[holder.state];
    let mention = &scanned.inventory.mentions[holder.mention];
    let source = if report.states.len() > 1 { format!("{}: ", scanned.label) } else { String::new() };
    Line::new(Tone::Muted, format!("      {verb} {source}"))
        .with(Tone::Plain, mention.holder.label(scanned.state))
        .with(Tone::Muted, format!("  {}", mention.shown_path()))
}

fn restoring(timeline: &Timeline, chosen: Option<&str>) -> Vec<Line> {
    let Some(row) = timeline.to_restore(chosen) else {
        let text = chosen.map_or("No earlier version can be restored.".to_owned(), |id| {
            format!("The store does not list version {id}, so it cannot be restored.")
        });
        return vec![Line::plain(text)];
    };
    let id = &row.version.id;
    let Some(restoration) = &row.restoration else {
        let why = match row.version.health {
            Health::Destroyed => "is destroyed, so it cannot be restored",
            _ if row.is_current => "is the current one",
            _ => "cannot be restored with a command",
        };
        return vec![Line::plain(format!("Version {id} {why}."))];
    };
    let mut lines = vec![Line::new(Tone::Heading, format!("To make the value of version {id} current again, run:"))];
    lines.extend(commands(restoration).into_iter().map(|command| Line::new(Tone::Command, command).indented(2)));
    lines.extend(cautions(restoration).map(|caution| Line::labelled("Warning", Tone::Warning, caution)));
    lines.push(Line::plain("Then scan again with --live, before any apply."));
    let other = timeline.versions.iter().rfind(|other| other.restoration.is_some() && other.version.id != *id);
    let example = other.map(|other| sh(&timeline.target.with_version(&other.version.id)));
    lines.extend(example.map(|it| Line::new(Tone::Muted, format!("For another version, name it: --to {it}"))));
    lines
}

pub fn cautions(restoration: &Restoration) -> impl Iterator<Item = &str> {
    [LEAK].into_iter().chain(restoration.cautions.iter().map(String::as_str))
}

/// For a POSIX shell.
pub fn commands(restoration: &Restoration) -> Vec<String> {
    let spelled = |step: &RestoreStep| match step {
        RestoreStep::Run(command) => sh_command(command),
        // A plain pipe would write an empty value if the read failed. The dot keeps the value's own last line breaks.
        // `printf` is the shell's own, so no process gets the value as an argument.
        RestoreStep::Copy { read, filters, write } => {
            let pipe: Vec<_> = filters.iter().chain([write]).map(|command| sh_command(command)).collect();
            format!("(value=$({} && echo .) && printf %s \"${{value%??}}\" | {})", sh_command(read), pipe.join(" | "))
        }
    };
    restoration.steps.iter().map(spelled).collect()
}

fn as_json(report: &Report, timeline: &Timeline) -> Value {
    let holder = |holder: &TimelineHolder| {
        let scanned = &report.states[holder.state];
        let mention = &scanned.inventory.mentions[holder.mention];
        json!({
            "source": scanned.source,
            "workspace": scanned.invocation.workspace,
            "address": mention.holder.label(scanned.state),
            "role": json::role(mention.role),
            "path": mention.shown_path(),
        })
    };
    let holders = |holders: &[TimelineHolder]| holders.iter().map(holder).collect::<Value>();
    let version = |row: &TimelineVersion| {
        json!({
            "version": row.version.id,
            "reference": timeline.target.with_version(&row.version.id),
            "created_at": row.version.created,
            "expires_at": row.version.expires,
            "status": status(row),
            "is_current": row.is_current,
            "labels": row.labels,
            "holders": holders(&row.holders),
            "restore": row.restoration.as_ref().map(commands).unwrap_or_default(),
            "cautions": row.restoration.as_ref().map(|it| it.cautions.clone()).unwrap_or_default(),
        })
    };
    json!({
        "object": timeline.target.to_string(),
        "versions": timeline.versions.iter().map(version).collect::<Value>(),
        "followers": holders(&timeline.followers),
        "strays": holders(&timeline.strays),
        "list_dates": timeline.listing.as_ref().map(|listing| sh_command(listing)),
        "gap": gap(timeline),
    })
}
