//! A runbook for the incident's ticket: causes, evidence, diff, commands and the way back.

use super::Export;
use super::steps::Steps;
use crate::diagnosis::Finding;
use crate::quote::{markdown, markdown_block, markdown_code, sh_command};
use crate::render::{Line, diff, finding, verdict};

pub fn runbook(export: &Export, steps: &Steps) -> String {
    let Export { scanned, repairs, .. } = export;
    let (state, diagnosis) = (scanned.state, scanned.diagnosis);
    let list = |items: &[String]| items.iter().map(|item| format!("- {}\n", markdown(item))).collect::<String>();
    let mut text =
        format!("# State repair: {}\n\n{}\n\n", markdown_code(&scanned.label), markdown(&scanned.verdict().text));
    text += &list(&[format!("Serial {}, lineage {}", state.serial, state.lineage), scanned.cloud().to_string()]);
    text += &list(&verdict::notes(diagnosis, scanned.invocation));
    if export.unedited.is_some() {
        text += "\nThis summary holds only after the edits to the configuration are made.\n";
    }
    // The reader has not made the edits yet, so each finding must say what happens without them.
    let diagnosis = export.unedited.unwrap_or(diagnosis);
    text += if diagnosis.causes.is_empty() { "" } else { "\n## Causes and evidence\n" };
    for cause in &diagnosis.causes {
        text +=
            &format!("\n### {}: {}, {}\n\n", markdown_code(&cause.name), cause.kind.as_str(), markdown(&cause.summary));
        text.extend(diagnosis.findings[cause.findings.clone()].iter().map(entry));
    }
    if !export.edits.text.is_empty() {
        text += &format!("\n## Edits, to be made first\n\n{}", markdown_block("diff", &joined(&export.edits.lines())));
    }
    if !repairs.is_empty() {
        text += &format!("\n## Diff\n\n{}", markdown_block("diff", &joined(&diff::unified(&diff::rows(repairs)))));
        if !steps.preface.is_empty() {
            text += &format!("\n## Warnings\n\n{}", list(&steps.preface));
        }
        text += &commands(steps);
    }
    text += &format!(
        "\n## Afterwards\n\n{}",
        markdown_block("text", &joined(&steps.afterwards.iter().map(Line::plain).collect::<Vec<_>>()))
    );
    if !repairs.patch.is_empty() {
        text += &format!(
            "\n## How to undo\n\nAfter a write by tfmend, {} previews and writes the inverse, and keeps later work. It does not \
             undo an apply.\n",
            markdown_code(&scanned.invocation.undo())
        );
        if steps.has_commands() {
            text += "\nIf you ran the script from `--emit sh`, take the instances from the backup that it names. Do not \
                     force that backup over the state: whatever was applied since would be lost.\n";
        }
    }
    text
}

fn entry(found: &Finding) -> String {
    let choice = found.recommended();
    let mut text =
        format!("- {}: **{}**, {}\n", markdown_code(&found.address), choice.repair.as_str(), markdown(&choice.text));
    text.extend(found.attributes.iter().map(|it| {
        format!("  - {} holds {}\n", markdown_code(&it.path), markdown_code(&format!("\"{}\"", it.reference)))
    }));
    text.extend(
        finding::facts(found).into_iter().map(|(label, _, says)| format!("  - {label}: {}\n", markdown(&says))),
    );
    text
}

fn commands(steps: &Steps) -> String {
    let mut text = "\n## Commands\n".to_owned();
    if !steps.recover.is_empty() {
        let all: String = steps.recover.iter().map(|words| sh_command(words) + "\n").collect();
        text += &format!("\nRecover first:\n\n{}", markdown_block("sh", &all));
    }
    if !steps.refills.is_empty() {
        text += "\nTo refill the successor, export the script with `--emit sh`, and run it.\n";
    }
    if steps.has_commands() || steps.handover.is_some() {
        text += "\nTo write this diff under a lock and with a backup, save it with `--emit patch`, and apply that with \
                 `tfmend fix --from FILE --write`.\n";
    }
    text.extend(steps.why_handed.iter().map(|why| format!("\n{}\n", markdown(&format!("Use tfmend to {why}")))));
    if steps.has_commands() {
        text.extend(steps.variables_notice().map(|notice| format!("\n{}\n", markdown(&notice))));
        let all: String = steps.changes(ToString::to_string).iter().map(|words| steps.line(words) + "\n").collect();
        text += &format!(
            "\nOr use Terraform's own commands. `--emit sh` puts guards and a backup around them.\n\n{}",
            markdown_block("sh", &all)
        );
    }
    text
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}
