//! One finding in words, for the report, the runbook and the screen.

use super::{Line, Tone, diff};
use crate::config::Edit;
use crate::diagnosis::{Attribute, Finding, Remedy};
use crate::evidence::Origin;

/// Labelled sentences: the evidence, what happens if it is left alone, and what to check.
pub fn facts(finding: &Finding) -> Vec<(&'static str, Tone, String)> {
    let mut facts: Vec<_> = evidence(finding).map(|(label, text)| (label, Tone::Plain, text.to_owned())).collect();
    facts.push((
        "If you do nothing",
        if finding.harm.is_some() { Tone::Danger } else { Tone::Plain },
        finding.if_left_alone.clone(),
    ));
    if let Remedy::Blocked(next_step) = &finding.recommended().remedy {
        facts.push(("Do first", Tone::Warning, next_step.clone()));
    }
    facts.extend(finding.cautions.iter().map(|caution| ("Warning", Tone::Warning, caution.clone())));
    facts.extend(finding.prevention.iter().map(|cure| ("Next time", Tone::Plain, cure.clone())));
    facts
}

/// Each with the word for its origin.
pub fn evidence(finding: &Finding) -> impl Iterator<Item = (&'static str, &str)> {
    finding.evidence.iter().map(|line| (label(line.origin), &*line.text))
}

fn label(origin: Origin) -> &'static str {
    match origin {
        Origin::Live => "Cloud",
        Origin::Saved => "Saved check",
        Origin::Operator => "You said",
        Origin::Log => "Log",
        Origin::State => "State",
        Origin::OtherState => "Other state",
        Origin::Previous => "Earlier",
        Origin::Config => "Config",
        Origin::Plan => "Plan",
    }
}

pub fn attribute(attribute: &Attribute) -> Vec<Line> {
    let reference = if attribute.reference.is_empty() { "\"\"" } else { &attribute.reference };
    match attribute.current.as_ref().filter(|current| *current != reference) {
        Some(current) => diff::pair(&attribute.path, reference, current).into(),
        None => vec![Line::new(Tone::Muted, format!("  {} = ", attribute.path)).with(Tone::Plain, reference)],
    }
}

pub fn copies(finding: &Finding) -> impl Iterator<Item = Line> {
    finding
        .copies
        .iter()
        .map(|path| Line::new(Tone::Muted, format!("  {path} ")).with(Tone::Warning, "holds the old value"))
}

/// Where to edit the configuration, and the text to put there.
pub fn edit(edit: &Edit) -> Vec<Line> {
    let (file, number) = (edit.at.file.display(), edit.at.line);
    let heading = match (&edit.replace, &edit.text) {
        (Some(old), Some(_)) => format!("In {}, replace {old} with:", edit.at),
        (Some(old), None) => format!("In {}, replace {old} with the current reference.", edit.at),
        _ if number == 0 => format!("Create {file} with:"),
        _ => format!("In {file}, add after line {number}:"),
    };
    let text = edit.text.iter().flat_map(|text| text.lines()).map(|line| Line::new(Tone::Added, line).indented(2));
    std::iter::once(Line::plain(heading)).chain(text).collect()
}
