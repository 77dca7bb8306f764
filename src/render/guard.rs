//! What `guard` prints: short where the apply is safe, and the whole scan where it is not.

use super::report::{self, Report, Scanned};
use super::{Line, Said, Tone, apply, finding};
use crate::evidence::ALLOWANCES_FILE;
use crate::harm::{ApplyStatus, Basis};
use crate::quote::{markdown, markdown_block, markdown_code};

pub fn lines(report: &Report, details: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    for scanned in report.judged().filter(|scanned| details && !scanned.diagnosis.outlook.changes.is_empty()) {
        lines.push(Line::new(Tone::Heading, format!("Every change in {}", scanned.label)));
        lines.extend(apply::rulings(&scanned.diagnosis.outlook).into_iter().chain([Line::default()]));
    }
    if report.apply_status() != ApplyStatus::Safe {
        return [lines, report.lines(details)].concat();
    }
    let width = report.judged().map(|scanned| scanned.label.chars().count() + 1).max().unwrap_or_default();
    let verdict = report.verdict();
    let mut said = Said::ending_with(&verdict);
    for scanned in report.judged() {
        said.enter_stack(if report.states.len() == 1 { "" } else { &scanned.label });
        let label = if scanned.label == "." { "Plan" } else { &scanned.label };
        lines.push(
            Line::plain(format!("{:width$} ", format!("{label}:")))
                .joined(&said.shortened(&apply::headline(&scanned.diagnosis.outlook))),
        );
        let mut details = apply::details_beyond(&scanned.diagnosis.outlook, &mut said);
        details.extend(scanned.held_lock.iter().map(|lock| Line::new(Tone::Warning, lock)));
        let gap = (!details.is_empty()).then(Line::default);
        lines.extend(details.into_iter().chain(gap));
    }
    [lines, report::ending(&[], &verdict)].concat()
}

/// A comment for a pull request.
pub fn comment(report: &Report) -> String {
    let title = match report.apply_status() {
        ApplyStatus::Safe if report.judged().any(|it| it.diagnosis.awaits_rename()) => "check a rename first",
        ApplyStatus::Safe => "safe to apply",
        ApplyStatus::Harmful => "do not apply",
        ApplyStatus::Fails => "the plan or the apply fails",
        ApplyStatus::Unknown => "cannot tell whether the apply is safe",
    };
    let verdict = report.verdict();
    let mut text = format!("### tfmend guard: {title}\n\n{}\n", markdown(&verdict.text));
    text.extend(report.judged().map(section));
    text.extend(report.judged().filter_map(|it| it.held_lock.as_ref()).map(|lock| format!("\n{}\n", markdown(lock))));
    text.extend(report.unreadable.iter().map(|(_, why)| format!("\nNot read: {}\n", markdown(why))));
    if report.apply_status() != ApplyStatus::Safe && !verdict.next.is_empty() {
        text += &format!(
            "\nNext:\n\n{}",
            markdown_block("sh", &Vec::from_iter(verdict.next.iter().map(|step| &*step.command)).join("\n"))
        );
    }
    text
}

fn section(scanned: &Scanned) -> String {
    let outlook = &scanned.diagnosis.outlook;
    let headline = match outlook.basis {
        Basis::Prediction => scanned.why_unplanned().unwrap_or_default(),
        _ => apply::headline(outlook).to_string(),
    };
    let mut text = format!("\n{}: {}\n", markdown_code(&scanned.label), markdown(&headline));
    text.extend(apply::what_was_read(outlook).map(|read| format!("\n{read}\n")));
    for group in apply::groups(outlook) {
        let addresses = apply::listed(&group.addresses);
        let addresses: Vec<_> = addresses.iter().filter(|it| !it.is_empty()).map(|it| markdown_code(it)).collect();
        text += &format!("\n**{}** {}\n\n{}\n", group.label, addresses.join(", "), markdown(&group.says));
        text.extend(group.cure.iter().map(|cure| format!("\nWhat to do: {}\n", markdown(cure))));
        for edit in &group.edits {
            let lines: Vec<_> = finding::edit(edit).iter().map(ToString::to_string).collect();
            text += &format!("\n{}", markdown_block("text", &lines.join("\n")));
        }
        if !group.allow.is_empty() {
            let entries = markdown_block("text", &apply::listed(&group.allow).join("\n"));
            text += &format!("\nIf it is meant, add this to {}:\n\n{entries}", markdown_code(ALLOWANCES_FILE));
        }
    }
    text
}
