//! The masked diff. It is built from the patch alone, so no line of the state can leak as context.

use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Line, Tone};
use crate::diagnosis::Refill;
use crate::quote::sh_command;
use crate::repair::{Repairs, ResultChange, ResultOrigin, Set, StateChange, push};
use crate::state::ObjectChange;
use crate::stores::MASK;
use crate::words::{count, in_a_row};

/// One row of a side-by-side view; a unified view puts the old above the new.
#[derive(Clone, Debug)]
pub enum DiffRow {
    Across(Line),
    Pair(Option<Line>, Option<Line>),
}

pub fn rows(repairs: &Repairs) -> Vec<DiffRow> {
    let mut rows = Vec::new();
    let mut section = |heading: String, body: Vec<DiffRow>| {
        rows.extend((!rows.is_empty()).then(|| DiffRow::Across(Line::default())));
        rows.push(DiffRow::Across(Line::new(Tone::Heading, heading)));
        rows.extend(body);
    };
    if !repairs.recover.is_empty() {
        let commands = repairs
            .recover
            .iter()
            .map(|command| DiffRow::Across(Line::new(Tone::Command, sh_command(command)).indented(2)));
        section("recover: run this yourself; the state stays as it is".to_owned(), commands.collect());
    }
    if !repairs.refills.is_empty() {
        let row = |it: &Refill| {
            DiffRow::Across(
                Line::plain(format!("{} gets the value of {}", it.target.short_name(), it.address)).indented(2),
            )
        };
        section(
            "refill: the exported script does this; the state stays as it is".to_owned(),
            repairs.refills.iter().map(row).collect(),
        );
    }
    let (compact, changes): (Vec<_>, Vec<_>) = repairs.patch.changes.iter().partition(|it| as_one_pair(it).is_some());
    for group in compact.chunk_by(|one, next| std::mem::discriminant(*one) == std::mem::discriminant(*next)) {
        let verb = if matches!(group[0], StateChange::Rename { .. }) { "rename" } else { "replace the provider of" };
        let pairs = group.iter().filter_map(|change| as_one_pair(change));
        section(format!("{verb} {}", count(group.len(), "instance")), pairs.collect());
    }
    for change in changes {
        section(repairs.patch.title_of(change), of_change(change));
    }
    for output in &repairs.patch.outputs {
        section(format!("move output.{}", output.name), output.values.iter().map(row).collect());
    }
    if let Some(replacement) = repairs.patch.replacement() {
        replacement.instances.iter().for_each(|it| section(push::title(it), pushed(&it.change)));
        let value = ObjectChange::Changed(vec!["value".to_owned()]);
        replacement.outputs.iter().for_each(|name| section(format!("push output.{name}"), pushed(&value)));
    }
    for (address, id) in &repairs.imports {
        section(
            format!("import {address}"),
            vec![DiffRow::Pair(None, Some(Line::new(Tone::Added, format!("+ id = {id}"))))],
        );
    }
    rows
}

fn of_change(change: &StateChange) -> Vec<DiffRow> {
    let whole = |sign: &str, tone, id: &Option<String>| {
        [format!("{sign} id = {}", id.as_deref().unwrap_or(MASK)), format!("{sign} every other attribute = {MASK}")]
            .map(|text| Some(Line::new(tone, text)))
    };
    let mut body: Vec<_> = match change {
        StateChange::Repoint { .. } | StateChange::Rename { .. } | StateChange::ReplaceProvider { .. } => Vec::new(),
        StateChange::Set(change) => {
            let shown = |value: &Option<Value>| value.clone().or(Some(MASK.into()));
            vec![row(&Set { path: change.path.clone(), at: None, old: shown(&change.old), new: shown(&change.new) })]
        }
        StateChange::Adopt(change) => adoption(change),
        StateChange::Forget(object) => {
            whole("-", Tone::Removed, &object.id).map(|line| DiffRow::Pair(line, None)).into()
        }
        StateChange::PutBack { object, .. } => {
            whole("+", Tone::Added, &object.id).map(|line| DiffRow::Pair(None, line)).into()
        }
    };
    body.extend(change.sets().iter().map(row));
    body
}

/// For the changes of which a patch can have thousands.
fn as_one_pair(change: &StateChange) -> Option<DiffRow> {
    let (old, new) = match change {
        StateChange::Rename { address, to } => (address.to_string(), to.to_string()),
        StateChange::ReplaceProvider { address, old, new } => {
            (format!("{address}: {old}"), format!("{address}: {new}"))
        }
        _ => return None,
    };
    Some(DiffRow::Pair(
        Some(Line::new(Tone::Removed, format!("- {old}"))),
        Some(Line::new(Tone::Added, format!("+ {new}"))),
    ))
}

fn pushed(change: &ObjectChange) -> Vec<DiffRow> {
    let removed = |name: &str| Some(Line::new(Tone::Removed, format!("- {name} = {MASK}")));
    let added = |name: &str| Some(Line::new(Tone::Added, format!("+ {name} = {MASK}")));
    match change {
        ObjectChange::Added => vec![DiffRow::Pair(None, added("every attribute"))],
        ObjectChange::Removed => vec![DiffRow::Pair(removed("every attribute"), None)],
        ObjectChange::Changed(names) => names.iter().map(|name| DiffRow::Pair(removed(name), added(name))).collect(),
    }
}

pub fn unified(rows: &[DiffRow]) -> Vec<Line> {
    let lines = |row: &DiffRow| match row.clone() {
        DiffRow::Across(line) => [Some(line), None],
        DiffRow::Pair(old, new) => [old, new],
    };
    rows.iter().flat_map(lines).flatten().collect()
}

fn adoption(ResultChange { from, secrets, outputs, .. }: &ResultChange) -> Vec<DiffRow> {
    let origin = match from {
        ResultOrigin::Secret(reference) => format!("tfmend reads the new value from {reference}"),
        ResultOrigin::Snapshot(snapshot) => {
            format!("The value comes back from the backup of serial {}", snapshot.serial)
        }
    };
    let removed = Line::new(Tone::Removed, format!("- result = {MASK}"));
    let added = Line::new(Tone::Added, format!("+ result = {MASK}"));
    let others = secrets.iter().map(ToString::to_string).chain(outputs.iter().map(|name| format!("output.{name}")));
    let others = in_a_row(&Vec::from_iter(others));
    let notes = [Some(format!("{origin}.")), (!others.is_empty()).then(|| format!("It also goes into {others}."))];
    let notes = notes.into_iter().flatten().map(|text| DiffRow::Across(Line::plain(text).indented(2)));
    [DiffRow::Pair(Some(removed), Some(added))].into_iter().chain(notes).collect()
}

fn row(set: &Set) -> DiffRow {
    let [old, new] = [&set.old, &set.new].map(|value| {
        let text = match value.as_ref()? {
            Value::String(text) if !text.is_empty() => text.clone(),
            other => other.to_string(),
        };
        Some(if set.at.is_some() { format!("{MASK} {text} {MASK}") } else { text })
    });
    let [removed, added] = pair(&set.name(), old.as_deref().unwrap_or_default(), new.as_deref().unwrap_or_default());
    DiffRow::Pair(old.map(|_| removed), new.map(|_| added))
}

/// `- name = old` and `+ name = new`, with the parts that differ marked.
pub fn pair(name: &str, old: &str, new: &str) -> [Line; 2] {
    let [old, new] = [old, new].map(|text| text.split_inclusive(['/', '|', ':', '=', ';', ' ']).collect::<Vec<_>>());
    let (mut removed, mut added) =
        (Line::new(Tone::Removed, format!("- {name} = ")), Line::new(Tone::Added, format!("+ {name} = ")));
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, in_old, in_new) = operation.as_tag_tuple();
        let (old_tone, new_tone) =
            if tag == DiffTag::Equal { (Tone::Removed, Tone::Added) } else { (Tone::RemovedPart, Tone::AddedPart) };
        removed = removed.with(old_tone, old[in_old].concat());
        added = added.with(new_tone, new[in_new].concat());
    }
    [removed, added]
}
