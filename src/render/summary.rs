//! A report's findings: by event, then by cure, with each explanation said once.

use std::collections::{HashMap, HashSet};

use super::events::{self, IncidentEvent};
use super::finding;
use super::line::{Line, Tone};
use super::said::Said;
use crate::diagnosis::{Diagnosis, Finding, Remedy, Repair};
use crate::quote::sh_command;
use crate::stores::Role;
use crate::words::{count, first_and_others, sentence};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DetailLevel {
    Whole,
    /// A few addresses for each cure, with what they share and what must not be missed.
    Summary,
    /// A line for each event, and one for each cure.
    Headlines,
}

const MOST_EVENTS: usize = 10;
const MOST_CURES: usize = 4;
const MOST_ADDRESSES: usize = 3;
const MOST_REMARKS: usize = 4;

/// A fact, a command or an edit. It is said whole or not at all.
#[derive(Clone)]
struct FindingRemark {
    text: String,
    lines: Vec<Line>,
    is_urgent: bool,
    /// A fact's label, tone and words. A command or an edit has none, and is shown again for each event.
    prose: Option<(&'static str, Tone, String)>,
}

impl FindingRemark {
    fn shown(&self, said: &mut Said) -> Vec<Line> {
        let Some((label, tone, text)) = &self.prose else { return self.lines.clone() };
        let text = if self.is_urgent { Some(said.unsaid_or_pointer(text)) } else { said.unsaid(text) };
        Vec::from_iter(text.map(|text| Line::labelled(label, *tone, text)))
    }
}

impl DetailLevel {
    /// The first of the items, and a line that counts the rest.
    fn cut<'a, T>(self, items: &'a [T], most: usize, noun: &str) -> (&'a [T], Option<Line>) {
        // A line that counts one item takes the room that the item needs.
        let shown = if self == Self::Whole || items.len() <= most + 1 { items.len() } else { most };
        let rest = Some(items.len() - shown).filter(|rest| *rest > 0);
        (&items[..shown], rest.map(|rest| Line::new(Tone::Muted, format!("and {}", count(rest, noun)))))
    }
}

pub fn lines(
    diagnosis: &Diagnosis,
    is_said: &dyn Fn(&Finding) -> bool,
    level: DetailLevel,
    said: &mut Said,
) -> Vec<Line> {
    let mut all = events::of(&[diagnosis]);
    all.iter_mut().for_each(|event| event.causes.retain(|(_, it)| !is_said(&diagnosis.findings[it.findings.start])));
    all.retain(|event| !event.causes.is_empty());
    let ((shown, rest), mut lines) = (level.cut(&all, MOST_EVENTS, "more cause"), Vec::new());
    for event in shown {
        lines.extend((level != DetailLevel::Headlines || lines.is_empty()).then(Line::default));
        lines.push(heading(event));
        said.enter_subject(&event.subject());
        let findings = event.findings().map(|index| &diagnosis.findings[index]);
        lines.extend(cures(findings, level, said).into_iter().map(|line| line.indented(2)));
    }
    lines.extend(rest);
    lines
}

fn heading(event: &IncidentEvent) -> Line {
    Line::new(Tone::Kind(event.kind), event.kind.as_str())
        .with(Tone::Heading, format!("  {}", event.subject()))
        .with(Tone::Plain, format!(": {}", event.summary()))
}

/// What to do about the findings of one event.
pub fn cures<'a>(findings: impl Iterator<Item = &'a Finding>, level: DetailLevel, said: &mut Said) -> Vec<Line> {
    let groups = grouped(findings, |it| (it.role == Role::Producer, it.recommended().repair, &it.recommended().text));
    let ((shown, rest), mut of_event) = (level.cut(&groups, MOST_CURES, "more repair"), HashSet::new());
    let mut lines = Vec::new();
    for group in shown {
        let instances = grouped(group.iter().copied(), |finding| &finding.address);
        let named = (level == DetailLevel::Headlines)
            .then(|| first_and_others(&Vec::from_iter(instances.iter().map(|it| &it[0].address)), "instance"));
        let counted = (instances.len() > 1).then(|| count(instances.len(), "instance"));
        lines.push(
            named
                .unwrap_or(counted)
                .iter()
                .fold(cure(group[0], said), |line, who| line.with(Tone::Muted, format!(" ({who})"))),
        );
        if level != DetailLevel::Headlines {
            lines.extend(
                explained(group, &instances, level, &mut of_event, said).into_iter().map(|line| line.indented(2)),
            );
        }
    }
    lines.extend(rest);
    lines
}

/// In the order of each group's first finding.
fn grouped<'a, K: Eq + std::hash::Hash>(
    findings: impl Iterator<Item = &'a Finding>,
    key: impl Fn(&'a Finding) -> K,
) -> Vec<Vec<&'a Finding>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for finding in findings {
        let place = *places.entry(key(finding)).or_insert(groups.len());
        groups.extend((place == groups.len()).then(Vec::new));
        groups[place].push(finding);
    }
    groups
}

pub(super) fn cure(finding: &Finding, said: &mut Said) -> Line {
    let choice = finding.recommended();
    let text = said.cure_or_pointer(&choice.text);
    match choice.repair {
        Repair::None | Repair::Apply | Repair::Recover if text == choice.text => Line::plain(sentence(&text)),
        Repair::None => Line::plain(format!("What to do: {text}")),
        repair => Line::new(Tone::Good, repair.as_str()).with(Tone::Plain, format!(": {text}")),
    }
}

fn explained(
    group: &[&Finding],
    instances: &[Vec<&Finding>],
    level: DetailLevel,
    of_event: &mut HashSet<String>,
    said: &mut Said,
) -> Vec<Line> {
    let all: Vec<_> = group.iter().map(|finding| remarks(finding)).collect();
    let is_shared = |remark: &&FindingRemark| all.iter().all(|own| own.iter().any(|it| it.text == remark.text));
    // In a summary, the first group explains the event.
    let explains = level == DetailLevel::Whole || of_event.is_empty();
    let mut is_new = |remark: &&FindingRemark| of_event.insert(remark.text.clone());
    let is_wanted = |remark: &&FindingRemark| explains || remark.is_urgent;
    let mut closing: Vec<_> = all[0].iter().filter(is_shared).filter(is_wanted).filter(&mut is_new).collect();

    let ((shown, rest), mut lines) = (level.cut(instances, MOST_ADDRESSES, "more instance"), Vec::new());
    for findings in shown {
        lines.push(Line::new(Tone::Heading, &findings[0].address));
        for finding in findings.iter().filter(|_| level == DetailLevel::Whole) {
            // A producer's other attributes repeat its id; the diff has them all.
            let attributes =
                finding.attributes.iter().take(if finding.role == Role::Producer { 1 } else { usize::MAX });
            let own = remarks(finding);
            let own = own.iter().filter(&mut is_new).flat_map(|remark| remark.shown(said));
            lines.extend(
                attributes
                    .flat_map(finding::attribute)
                    .chain(finding::copies(finding))
                    .chain(own)
                    .map(|line| line.indented(2)),
            );
        }
    }
    lines.extend(rest);
    let urgent: Vec<_> = all.iter().flatten().filter(|remark| remark.is_urgent).filter(&mut is_new).collect();
    let (urgent, rest) = level.cut(&urgent, MOST_REMARKS, "more remark");
    closing.extend(urgent);
    lines.into_iter().chain(closing.into_iter().flat_map(|remark| remark.shown(said))).chain(rest).collect()
}

/// What must not be missed about the finding, and is not in `remarked` yet.
pub(super) fn urgent_remarks(finding: &Finding, remarked: &mut HashSet<String>, said: &mut Said) -> Vec<Line> {
    let new = remarks(finding).into_iter().filter(|remark| remark.is_urgent && remarked.insert(remark.text.clone()));
    new.flat_map(|remark| remark.shown(said)).collect()
}

fn remarks(finding: &Finding) -> Vec<FindingRemark> {
    let remark = |lines: Vec<Line>, is_urgent| FindingRemark {
        text: lines.iter().map(Line::to_string).collect(),
        lines,
        is_urgent,
        prose: None,
    };
    let fact = |(label, tone, text): (_, _, String)| {
        let line = Line::labelled(label, tone, &text);
        FindingRemark { prose: Some((label, tone, text)), ..remark(vec![line], tone != Tone::Plain) }
    };
    let commands = if let Remedy::Run(commands) = &finding.recommended().remedy { &commands[..] } else { &[] };
    let commands = commands.iter().map(|it| remark(vec![Line::labelled("Run", Tone::Command, sh_command(it))], true));
    let edits = finding.edits.iter().map(|edit| remark(finding::edit(edit), true));
    finding::facts(finding).into_iter().map(fact).chain(commands).chain(edits).collect()
}
