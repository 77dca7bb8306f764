//! A detail in the order of the story: what happened, what an apply would do, and what to do.

use std::collections::BTreeSet;

use super::scene::recover_commands;
use crate::diagnosis::{Choice, Finding, Remedy, Repair};
use crate::render::{Line, Tone, finding};
use crate::stores::Role;
use crate::words::{count, first_and_others, in_a_row, sentence};

/// Beyond these, the attributes are for the resources page and the review.
const MOST_ATTRIBUTES: usize = 20;
const MOST_OF_EVENT: usize = 8;

pub const HAPPENED: &str = "Happened";
pub const IF_APPLIED: &str = "If applied";
pub const TO_DO: &str = "What to do";

/// Only the first of them has the label.
pub fn labelled(label: &str, lines: impl IntoIterator<Item = Line>) -> impl Iterator<Item = Line> {
    let with_label =
        move |(number, line)| Line::labelled(if number == 0 { label } else { "" }, Tone::Plain, "").joined(&line);
    lines.into_iter().enumerate().map(with_label)
}

pub fn to_run(command: &str) -> Line {
    Line::labelled("Run", Tone::Command, command)
}

fn repair(choice: &Choice) -> Line {
    let name = choice.repair.as_str();
    match choice.repair {
        _ if choice.harmful => Line::new(Tone::Danger, format!("HARMFUL {name}: ")).with(Tone::Plain, &choice.text),
        Repair::None | Repair::Apply | Repair::Recover => Line::plain(sentence(&choice.text)),
        _ => Line::new(Tone::Good, name).with(Tone::Plain, format!(": {}", sentence_end(&choice.text))),
    }
}

fn sentence_end(text: &str) -> String {
    format!("{}.", text.trim_end_matches('.'))
}

fn if_applied(finding: &Finding) -> Line {
    let tone = if finding.harm.is_some() { Tone::Danger } else { Tone::Plain };
    Line::labelled(IF_APPLIED, tone, &finding.if_left_alone)
}

/// `findings` are each with the index of their stack. `names` is empty where there is only one.
pub fn of_event(happened: &str, findings: &[(usize, &Finding)], names: &[String]) -> Vec<Line> {
    let mut lines = vec![Line::labelled(HAPPENED, Tone::Plain, format!("{happened} {}", reach(findings, names)))];
    let worst = findings.iter().find(|(_, finding)| finding.harm.is_some()).or(findings.first());
    lines.extend(worst.map(|(_, finding)| if_applied(finding)));
    let mut repairs: Vec<(&Choice, Vec<&String>)> = Vec::new();
    for (choice, address) in findings.iter().map(|(_, finding)| (finding.recommended(), &finding.address)) {
        let has_room = repairs.len() < MOST_OF_EVENT;
        let is_alike = |other: &Choice| other.repair == choice.repair && (other.text == choice.text || !has_room);
        match repairs.iter_mut().find(|(other, _)| is_alike(other)) {
            Some((_, addresses)) => addresses.push(address),
            None => repairs.push((choice, vec![address])),
        }
    }
    repairs.sort_by_key(|(choice, _)| (!choice.remedy.is_work(), choice.repair == Repair::Apply));
    let counted = |(choice, addresses): &(&Choice, Vec<&String>)| {
        let whose = first_and_others(addresses, "place").filter(|_| findings.len() > 1);
        repair(choice).with(Tone::Muted, whose.map(|whose| format!(" ({whose})")).unwrap_or_default())
    };
    let (first, rest) = repairs.split_at(repairs.len().min(1));
    lines.extend(labelled(TO_DO, first.iter().map(counted)));
    let mut seen = BTreeSet::new();
    let commands = findings.iter().flat_map(|(_, finding)| recover_commands(finding, None));
    let commands = Vec::from_iter(commands.filter(|command| seen.insert(command.clone())));
    lines.extend(commands.iter().take(MOST_OF_EVENT).map(|command| to_run(command)));
    let more = commands.len().checked_sub(MOST_OF_EVENT).filter(|more| *more > 0);
    lines.extend(more.map(|more| Line::labelled("", Tone::Muted, format!("and {}", count(more, "more command")))));
    lines.extend(labelled("And", rest.iter().map(counted)));
    let cautions = findings.iter().flat_map(|(_, finding)| &finding.cautions).filter(|it| seen.insert((*it).clone()));
    lines.extend(labelled("Warning", cautions.take(MOST_OF_EVENT).map(|caution| Line::new(Tone::Warning, caution))));
    lines.extend(worst.into_iter().flat_map(|(_, finding)| evidence(finding)));
    lines
}

fn reach(findings: &[(usize, &Finding)], names: &[String]) -> String {
    let places = |is_counted: fn(&Finding) -> bool| {
        let counted = findings.iter().filter(|(_, finding)| is_counted(finding));
        BTreeSet::from_iter(counted.map(|(stack, finding)| (*stack, &finding.address)))
    };
    let (all, copies) = (places(|_| true), places(|finding| !finding.copies.is_empty()));
    let (what, told) = if copies.is_empty() { ("It affects", all) } else { ("The old value is in", copies) };
    let stacks = BTreeSet::from_iter(told.iter().map(|(stack, _)| *stack));
    let stacks = Vec::from_iter(stacks.into_iter().filter_map(|stack| names.get(stack)));
    let within = if stacks.is_empty() { String::new() } else { format!(", in {}", in_a_row(&stacks)) };
    format!("{what} {}{within}.", count(told.len(), "place"))
}

fn evidence(finding: &Finding) -> impl Iterator<Item = Line> {
    let line = |(label, text)| Line::new(Tone::Muted, format!("{label}: ")).with(Tone::Plain, text);
    labelled("Evidence", finding::evidence(finding).map(line))
}

/// What an apply would do, and the staged repair or else the recommended one.
pub fn prospect(finding: &Finding, staged: Option<usize>) -> Vec<Line> {
    let choice = &finding.choices[staged.unwrap_or(0)];
    let mut lines = Vec::from_iter([if_applied(finding)].into_iter().chain(labelled(TO_DO, [repair(choice)])));
    if let Remedy::Blocked(step) = &choice.remedy {
        lines.push(Line::labelled("Do first", Tone::Warning, step));
    }
    lines
}

/// `asides` follow what there is to do.
pub fn of_finding(finding: &Finding, staged: Option<usize>, asides: Vec<Line>) -> Vec<Line> {
    let happened = sentence(&format!("{}: {}", finding.cause_name, finding.summary));
    let mut lines = vec![Line::labelled(HAPPENED, Tone::Plain, happened)];
    lines.extend(prospect(finding, staged));
    lines.extend(recover_commands(finding, staged).iter().map(|command| to_run(command)));
    lines.extend(labelled("Edit", finding.edits.iter().flat_map(finding::edit)));
    lines.extend(labelled("Warning", finding.cautions.iter().map(|caution| Line::new(Tone::Warning, caution))));
    lines.extend(asides);
    lines.extend(evidence(finding));
    lines.extend(finding.prevention.iter().map(|cure| Line::labelled("Next time", Tone::Plain, cure)));
    // A producer's other attributes repeat its id.
    let shown = if finding.role == Role::Producer { 1 } else { MOST_ATTRIBUTES };
    lines.extend((finding.attributes.len() + finding.copies.len() > 0).then(Line::default));
    lines.extend(finding.attributes.iter().take(shown).flat_map(finding::attribute));
    lines.extend(finding::copies(finding).take(MOST_ATTRIBUTES));
    lines
}

/// One of a finding's repairs in the menu. The staged one, or else the recommended one, has the dot.
pub fn choice_line(finding: &Finding, index: usize, staged: Option<usize>) -> Line {
    let choice = &finding.choices[index];
    if choice.repair == Repair::None {
        return Line::labelled("Do first", Tone::Warning, &choice.text);
    }
    let (dot, tone) = if index == staged.unwrap_or(0) { ("●", Tone::Good) } else { ("○", Tone::Muted) };
    let line =
        Line::new(if choice.harmful { Tone::Danger } else { tone }, format!("{dot} {:<8}  ", choice.repair.as_str()));
    let line = if choice.harmful { line.with(Tone::Danger, "HARMFUL: ") } else { line };
    let is_recommended = index == 0 && finding.choices.len() > 1;
    line.with(Tone::Plain, &choice.text).with(Tone::Muted, if is_recommended { " (recommended)" } else { "" })
}
