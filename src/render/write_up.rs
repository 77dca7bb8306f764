//! An incident's record in Markdown, for the handover and the write-up.

use std::collections::HashSet;

use super::file_diff::FileDiff;
use super::record::{IncidentRecord, RecordedCause, RecordedWrite, ShortList, WriteAccount, WriteStanding};
use super::report::Report;
use crate::diagnosis::Kind;
use crate::quote::{markdown, markdown_block, markdown_code};
use crate::words::{count, date, in_a_row};

const MOST_CAUSES: usize = 50;
const MOST_EDITED_LINES: usize = 30;

/// A cause in one stack, with what became of it.
struct ToldCause {
    stack: String,
    cause: RecordedCause,
    /// The numbers of the writes that stand, and were made for it.
    writes: Vec<usize>,
    is_open: bool,
}

pub fn text(record: &IncidentRecord) -> String {
    let causes = told_causes(record);
    let stacks = HashSet::<_>::from_iter(record.writes.iter().map(|write| &write.stack)).len();
    let writes = match record.writes.len() {
        0 => "no write".to_owned(),
        number => format!("{} to {}", count(number, "write"), count(stacks, "state")),
    };
    let since = record.since.map(|time| format!(" since {}", date(time))).unwrap_or_default();
    let mut text =
        format!("# Incident record\n\nAs of {}. This user's history has {writes}{since}.\n", date(record.at));
    text += "\n## What happened\n\n";
    text += if causes.is_empty() { "No cause is on record, and the scan has found none.\n" } else { "" };
    text.extend(causes.iter().take(MOST_CAUSES).map(happening));
    text += &rest(causes.len().saturating_sub(MOST_CAUSES), "", "more cause");
    text += if causes.is_empty() { "" } else { "\n## Who was affected\n\n" };
    text.extend(causes.iter().take(MOST_CAUSES).map(affected));
    text += "\n## Writes and edits\n";
    text += if record.writes.is_empty() { "\nNone.\n" } else { "" };
    text.extend((0..record.writes.len()).map(|index| write_section(&record.writes, index)));
    text += "\n## Still open\n\n";
    match &record.scan {
        Ok(report) => text + &still_open(report),
        Err(why) => text + &format!("Not known, as the scan failed: {}\n", prose(why)),
    }
}

/// Oldest first. A cause that several writes were made for is told once.
fn told_causes(record: &IncidentRecord) -> Vec<ToldCause> {
    let mut told: Vec<ToldCause> = Vec::new();
    let mut add = |stack: &str, cause: &RecordedCause, write: Option<usize>, is_open: bool| {
        let is_same = |it: &&mut ToldCause| {
            let known = &it.cause;
            let is_other_crash = cause.happened_at.is_some() && cause.happened_at != known.happened_at;
            it.stack == stack && known.kind == cause.kind && known.subject == cause.subject && !is_other_crash
        };
        match told.iter_mut().find(is_same) {
            Some(known) => {
                known.writes.extend(write);
                known.is_open |= is_open;
            }
            None => told.push(ToldCause {
                stack: stack.to_owned(),
                cause: cause.clone(),
                writes: write.into_iter().collect(),
                is_open,
            }),
        }
    };
    for (write, number) in record.writes.iter().zip(1..) {
        let number = (write.standing == WriteStanding::Stands).then_some(number);
        write.account.iter().flat_map(|it| &it.causes.first).for_each(|it| add(&write.stack, it, number, false));
    }
    for scanned in record.scan.iter().flat_map(|report| &report.states) {
        let open = RecordedCause::all_of(scanned.diagnosis, &|it| it.kind != Kind::Unverified, None);
        open.iter().take(MOST_CAUSES).for_each(|cause| add(&scanned.label, cause, None, true));
    }
    told.sort_by_key(|it| it.cause.happened_at.unwrap_or(it.cause.found_at));
    told
}

fn happening(ToldCause { stack, cause, writes, is_open }: &ToldCause) -> String {
    let when = cause.happened_at.map_or_else(|| format!("Found {}", date(cause.found_at)), date);
    let mut text = format!("- {when}, in {}: {}.\n", markdown_code(stack), headline(cause));
    if let Some(address) = cause.affected.first.first() {
        text.extend(cause.evidence.iter().map(|says| format!("  - {}. {}\n", markdown_code(address), prose(says))));
    }
    text.extend(cause.until.map(|until| format!("  - The time to recover it ends at {}.\n", date(until))));
    let numbers = Vec::from_iter(writes.iter().map(|number| format!("write {number}")));
    text += &match (numbers.is_empty(), is_open) {
        (true, true) => "  - **Still open.**\n".to_owned(),
        (true, false) => {
            "  - No write for it stands. This scan does not find it, and may have less evidence.\n".to_owned()
        }
        (false, true) => format!("  - Addressed by {}. **A part is still open.**\n", in_a_row(&numbers)),
        (false, false) => format!("  - Addressed by {}.\n", in_a_row(&numbers)),
    };
    text
}

fn headline(RecordedCause { kind, subject, summary, .. }: &RecordedCause) -> String {
    format!("{} ({}): {}", markdown(subject), markdown(kind), prose(summary.trim_end_matches('.')))
}

fn affected(ToldCause { stack, cause, .. }: &ToldCause) -> String {
    let (stack, subject) = (markdown_code(stack), markdown(&cause.subject));
    format!("- In {stack}, by {subject}: {}\n{}", count(cause.affected.total(), "instance"), names(&cause.affected))
}

fn write_section(writes: &[RecordedWrite], index: usize) -> String {
    let write = &writes[index];
    let name_of = |entry: &str| match writes.iter().position(|other| other.entry == entry) {
        Some(index) => format!("write {}", index + 1),
        None => format!("the entry {}", markdown_code(entry)),
    };
    let outcome = match write.standing {
        WriteStanding::Stands => "written",
        WriteStanding::Undone => "written, and **undone** later",
        WriteStanding::Unknown => "**interrupted, or under way**. `tfmend undo` finds out whether it was written",
        WriteStanding::Failed => "**failed**. The state was not touched",
        WriteStanding::Restored => "**interrupted**. The backup was put back",
    };
    let mut text = format!("\n### Write {}: {}, {}\n\n", index + 1, markdown_code(&write.stack), date(write.at));
    text += &format!("- By {}, history entry {}\n", markdown_code(&write.who), markdown_code(&write.entry));
    text += &format!("- Outcome: {outcome}.\n");
    text += &match (&write.undoes, &write.account) {
        (Some(entry), _) => format!("- Cause: it undoes {}.\n- Verdict: an undo is not planned.\n", name_of(entry)),
        (None, Some(account)) => reasons(account),
        (None, None) => {
            "- Cause and verdict: not recorded, as an earlier release of tfmend made this write.\n".to_owned()
        }
    };
    if write.changes.total() > 0 {
        let after = write.stored_serial.map(|serial| format!(" to {serial}")).unwrap_or_default();
        let changes = count(write.changes.total(), "change");
        text += &format!("- State: {changes}, from serial {}{after}\n{}", write.serial, names(&write.changes));
    }
    if write.edited_files.total() > 0 {
        text += &format!("- Edited: {}\n{}", count(write.edited_files.total(), "file"), names(&write.edited_files));
    }
    text.extend(write.edits.as_ref().map(edited_lines));
    text
}

fn reasons(account: &WriteAccount) -> String {
    let mut text = String::from_iter(account.causes.first.iter().map(|it| format!("- Cause: {}.\n", headline(it))));
    text += &rest(account.causes.more, "", "more cause");
    text += if account.is_by_hand {
        "- Cause: by hand. The operator chose a change that no finding asked for.\n"
    } else {
        ""
    };
    text += "- Verdict at the write:\n";
    text.extend(account.verdict.iter().map(|line| format!("  - {}\n", prose(line))));
    text.extend(account.warnings.first.iter().map(|warning| format!("- Warning: {}\n", prose(warning))));
    text + &rest(account.warnings.more, "", "more warning")
}

fn edited_lines(edits: &FileDiff) -> String {
    let lines = edits.lines();
    let shown = String::from_iter(lines.iter().take(MOST_EDITED_LINES).map(|line| format!("{line}\n")));
    let more = lines.len().saturating_sub(MOST_EDITED_LINES);
    let more = if more > 0 { format!("\nThe diff has {}.\n", count(more, "more line")) } else { String::new() };
    format!("\n{}{more}", markdown_block("diff", &shown))
}

fn still_open(report: &Report) -> String {
    let verdict = report.verdict();
    let mut text = format!("**Verdict now:** {}\n\n", prose(&verdict.without_its_steps()));
    for scanned in &report.states {
        let (findings, cloud) = (count(scanned.diagnosis.findings.len(), "finding"), scanned.cloud().to_string());
        let (stack, serial) = (markdown_code(&scanned.label), scanned.state.serial);
        text += &format!("- {stack}, serial {serial}: {findings}. {}.\n", markdown(&cloud));
        let causes = ShortList::from_iter(RecordedCause::all_of(scanned.diagnosis, &|_| true, None));
        for cause in &causes.first {
            text += &format!("  - {}. It affects {}.\n", headline(cause), count(cause.affected.total(), "instance"));
        }
        text += &rest(causes.more, "  ", "more cause");
    }
    let notes = ShortList::from_iter(report.notes());
    text.extend(notes.first.iter().map(|note| format!("- Note: {}\n", prose(note))));
    text += &rest(notes.more, "", "more note");
    let steps = String::from_iter(verdict.steps().iter().zip(1..).map(|(step, number)| format!("{number}. {step}\n")));
    if steps.is_empty() { text } else { format!("{text}\nNext:\n\n{}", markdown_block("text", &steps)) }
}

fn names(list: &ShortList<String>) -> String {
    let first = String::from_iter(list.first.iter().map(|name| format!("  - {}\n", markdown_code(name))));
    if list.more == 0 { first } else { format!("{first}  - and {} more\n", list.more) }
}

fn rest(number: usize, indent: &str, noun: &str) -> String {
    if number == 0 { String::new() } else { format!("{indent}- and {}\n", count(number, noun)) }
}

/// A command in backticks stays in one piece, so that it can be copied.
fn prose(text: &str) -> String {
    let parts = Vec::from_iter(text.split('`'));
    // Two code spans that touch would be read as one, and let the rest out.
    let stands_apart = |index: usize| {
        let after = parts[index + 1].trim_start_matches(['.', ',', ':', ';']);
        let opens_word = parts[index - 1].ends_with(' ') || (index == 1 && parts[0].is_empty());
        opens_word && !parts[index].is_empty() && (after.is_empty() || after.starts_with(' '))
    };
    if parts.len().is_multiple_of(2) || !(1..parts.len()).step_by(2).all(stands_apart) {
        return markdown(text);
    }
    let quoted = |(index, part): (usize, &&str)| if index % 2 == 1 { markdown_code(part) } else { markdown(part) };
    parts.iter().enumerate().map(quoted).collect()
}
