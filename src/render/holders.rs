//! Who still holds a secret's old value: one list for all states, by what to do.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::report::{Report, Scanned};
use super::summary::{cure, urgent_remarks};
use super::{Line, Said, Tone};
use crate::diagnosis::{Finding, Repair};
use crate::stores::Role;
use crate::words::{count, in_a_row};

const MOST_SECRETS: usize = 5;
/// For one cure. The JSON and `--details` have them all.
const MOST_HOLDERS: usize = 24;

type Held<'a> = (&'a Scanned<'a>, &'a Finding);

/// The secrets that have an outdated copy, each with all of its findings.
#[derive(Default)]
pub struct CopiedSecrets<'a>(Vec<Vec<Held<'a>>>);

impl<'a> CopiedSecrets<'a> {
    pub fn of(report: &'a Report<'a>) -> Self {
        let copied = report.findings().filter(|(_, finding)| !finding.copies.is_empty());
        let mut by_secret = BTreeMap::from_iter(copied.map(|(_, finding)| (&finding.cause, Vec::new())));
        if by_secret.len() > MOST_SECRETS {
            return Self::default();
        }
        for held in report.findings() {
            by_secret.entry(&held.1.cause).and_modify(|findings| findings.push(held));
        }
        Self(by_secret.into_values().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.0.iter().any(|findings| findings[0].1.cause == finding.cause)
    }

    pub fn lines(&self, names_states: bool, said: &mut Said) -> Vec<Line> {
        self.0.iter().flat_map(|findings| of_secret(findings, names_states, said)).collect()
    }
}

fn of_secret(findings: &[Held], names_states: bool, said: &mut Said) -> Vec<Line> {
    let (_, first) = findings.iter().find(|(_, it)| it.role == Role::Producer).unwrap_or(&findings[0]);
    said.enter_subject(&first.cause_name);
    let heading = Line::new(Tone::Kind(first.kind), first.kind.as_str())
        .with(Tone::Heading, format!("  {}", first.cause_name))
        .with(Tone::Plain, format!(": {}", first.summary));
    let mut lines = vec![heading, Line::new(Tone::Warning, how_many(findings, names_states)).indented(2)];
    let mut by_cure: Vec<Vec<Held>> = Vec::new();
    for &held in findings {
        match by_cure.iter_mut().find(|group| group[0].1.recommended().text == held.1.recommended().text) {
            Some(group) => group.push(held),
            None => by_cure.push(vec![held]),
        }
    }
    by_cure.sort_by_key(|group| group[0].1.recommended().repair == Repair::Apply);
    let tables = Vec::from_iter(by_cure.iter().map(|group| rows(group)));
    let width = tables.iter().flatten().map(|(states, _)| states.chars().count() + 2).max().filter(|_| names_states);
    let mut remarked = HashSet::new();
    for (group, rows) in by_cure.iter().zip(tables) {
        lines.push(cure(group[0].1, said).indented(2));
        let rest = rows.len().checked_sub(MOST_HOLDERS).filter(|rest| *rest > 0);
        let rest = rest.map(|rest| Line::new(Tone::Muted, format!("and {}", count(rest, "more holder"))));
        let rows = rows.iter().take(MOST_HOLDERS).map(|(states, finding)| row(states, finding, width));
        let remarks = group.iter().take(MOST_HOLDERS).flat_map(|(_, it)| urgent_remarks(it, &mut remarked, said));
        lines.extend(rows.chain(rest).chain(remarks).map(|line| line.indented(4)));
    }
    lines.push(Line::default());
    lines
}

fn how_many(findings: &[Held], names_states: bool) -> String {
    let holding = Vec::from_iter(findings.iter().filter(|(_, finding)| !finding.copies.is_empty()));
    let instances = holding.iter().filter(|(_, finding)| finding.instance().is_some()).count();
    let numbers = [(instances, "instance"), (holding.len() - instances, "output")];
    let numbers = Vec::from_iter(numbers.iter().filter(|(number, _)| *number > 0).map(|(it, noun)| count(*it, noun)));
    let states = BTreeSet::from_iter(holding.iter().map(|(scanned, _)| &scanned.label));
    let within = if names_states { format!(", in {}", count(states.len(), "state")) } else { String::new() };
    format!("The old value is in {}{within}.", in_a_row(&numbers))
}

/// An address that stands in several workspaces of a stack has one row, as `apps (eu, us)`.
fn rows<'a>(group: &[Held<'a>]) -> Vec<(String, &'a Finding)> {
    let (mut rows, mut places) = (Vec::<Vec<Held>>::new(), HashMap::new());
    for &held @ (scanned, finding) in group {
        let place = *places.entry((&scanned.source, &finding.address, finding.copies.is_empty())).or_insert(rows.len());
        rows.extend((place == rows.len()).then(Vec::new));
        rows[place].push(held);
    }
    let named = |row: Vec<Held<'a>>| {
        let (first, finding) = row[0];
        let workspaces = Vec::from_iter(row.iter().filter_map(|(scanned, _)| scanned.invocation.workspace.as_deref()));
        (
            if row.len() > 1 { format!("{} ({})", first.source, workspaces.join(", ")) } else { first.label.clone() },
            finding,
        )
    };
    rows.into_iter().map(named).collect()
}

/// `width` is that of the column of states, if there is one.
fn row(states: &str, finding: &Finding, width: Option<usize>) -> Line {
    let states = width.map(|width| format!("{states:width$}")).unwrap_or_default();
    let how = if finding.copies.is_empty() { " (reference)" } else { "" };
    Line::new(Tone::Muted, states).with(Tone::Heading, &finding.address).with(Tone::Muted, how)
}
