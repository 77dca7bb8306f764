//! Changing a state by replacing spans of its text. Every other byte stays as it was.

use std::collections::{BTreeMap, BTreeSet};

use super::cursor::Cursor;
use super::node::pointer_step;
use super::{Resource, Span, State};
use crate::problem::{Problem, Result};

pub enum StateEdit {
    /// Sets the value at a JSON pointer into an instance's entry. `None` takes the member out.
    Set { instance: usize, pointer: String, value: Option<serde_json::Value> },
    /// Sets the string at a JSON pointer into an output's entry.
    SetOutput { output: usize, pointer: String, text: String },
    /// Sets the address of its provider configuration, which the instances of one resource can share.
    SetProvider { instance: usize, text: String },
    /// Removes one object, and its resource with the last of them.
    Remove { instance: usize },
}

pub(super) type Splice = (Span, String);

impl State {
    /// This state with the edits made and the serial given.
    pub fn edited(&self, edits: &[StateEdit], serial: u64) -> Result<Self> {
        let serial_span = self.serial_span.clone().ok_or_else(|| unfit("it has no serial"))?;
        let mut splices = vec![(serial_span, serial.to_string())];
        let mut removed: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        let mut shared_providers = BTreeSet::new();
        for edit in edits {
            match edit {
                StateEdit::Set { instance, pointer, value } => {
                    splices.push(self.set(*instance, pointer, value.as_ref())?)
                }
                StateEdit::SetOutput { output, pointer, text } => {
                    let span = self.output(*output).at(pointer).map(|node| node.span.clone());
                    splices.push((
                        span.ok_or_else(|| unfit("an output lacks that value"))?,
                        go_json(&text.as_str().into()),
                    ));
                }
                StateEdit::SetProvider { instance, text } => {
                    let (shared, text) = (self.resource_of(*instance).provider.get(), text.as_str().into());
                    if shared.is_empty() {
                        splices.push(self.set(*instance, "/provider", Some(&text))?);
                    } else if shared_providers.insert(shared.start) {
                        splices.push((shared, go_json(&text)));
                    }
                }
                StateEdit::Remove { instance } => {
                    let instance = &self.instances[*instance];
                    removed.entry(instance.resource).or_default().insert(instance.span.get().start);
                }
            }
        }
        let mut emptied = BTreeSet::new();
        for (resource, starts) in removed {
            let resource = &self.resources[resource];
            let elements = self.elements(&resource.instances_span.get());
            if elements.len() == starts.len() {
                emptied.insert(resource.span.get().start);
            } else {
                splices.extend(without(&elements, &starts));
            }
        }
        if !emptied.is_empty() {
            splices.extend(without(&self.resource_entries(), &emptied));
        }
        self.spliced(splices)
    }

    /// This state with objects copied in from another, each where Terraform would write it.
    pub fn with_copies(&self, from: &Self, instances: &[usize]) -> Result<Self> {
        let all = self.resources_span.as_ref().ok_or_else(|| unfit("it has no list of resources"))?;
        let mut by_resource: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for &instance in instances {
            by_resource.entry(from.instances[instance].resource).or_default().insert(instance);
        }
        let mut splices = Vec::new();
        let mut new_resources = Vec::new();
        for (resource, copied) in by_resource {
            let original = &from.resources[resource];
            let has_room =
                |resource: &Resource| order(resource) == order(original) && !resource.instances_span.get().is_empty();
            let Some(index) = self.resources.iter().position(has_room) else {
                let elements = from.elements(&original.instances_span.get());
                let kept: BTreeSet<_> =
                    copied.iter().map(|&instance| from.instances[instance].span.get().start).collect();
                let others = elements.iter().map(|span| span.start).filter(|start| !kept.contains(start)).collect();
                let text = splice(&from.text, original.span.get(), without(&elements, &others))?;
                new_resources.push((order(original), text));
                continue;
            };
            let rank = |state: &Self, instance: usize| {
                (state.instances[instance].key.clone(), state.instances[instance].deposed.clone())
            };
            let present = self.instances_of(index).map(|i| (rank(self, i), self.instances[i].span.get())).collect();
            let added = copied.iter().map(|&i| (rank(from, i), from.text[from.instances[i].span.get()].to_owned()));
            splices.extend(self.insert(&self.resources[index].instances_span.get(), present, added.collect()));
        }
        let present = self.resources.iter().map(|resource| (order(resource), resource.span.get())).collect();
        splices.extend(self.insert(all, present, new_resources));
        self.spliced(splices)
    }

    pub(super) fn set(&self, instance: usize, pointer: &str, value: Option<&serde_json::Value>) -> Result<Splice> {
        let entry = self.entry(instance);
        let missing = || unfit(&format!("{} has nothing at {pointer}", self.address(instance)));
        if let (Some(node), Some(value)) = (entry.at(pointer), value) {
            return Ok((node.span.clone(), go_json(value)));
        }
        let (parent, name) = pointer.rsplit_once('/').ok_or_else(missing)?;
        let (parent, name) = (entry.at(parent).ok_or_else(missing)?, pointer_step(name));
        let members = parent.members();
        let Some(value) = value else {
            let index = members.iter().position(|(key, _)| *key == name).ok_or_else(missing)?;
            let end = members[index].1.span.end;
            let comma = || self.text[end..parent.span.end].find(',').ok_or_else(missing);
            let span = match index.checked_sub(1) {
                Some(before) => members[before].1.span.end..end,
                None => parent.span.start + 1..end + comma()? + 1,
            };
            return Ok((span, String::new()));
        };
        let (_, before) = members.iter().rfind(|(key, _)| **key < *name).or(members.last()).ok_or_else(missing)?;
        let indent = self.space_after(parent.span.start);
        let gap = if indent.is_empty() { "" } else { " " };
        let member = format!(",{indent}{}:{gap}{}", go_json(&name.into()), go_json(value));
        Ok((before.span.end..before.span.end, member))
    }

    fn insert<R: Ord>(&self, array: &Span, present: Vec<(R, Span)>, mut added: Vec<(R, String)>) -> Vec<Splice> {
        added.sort_by(|a, b| a.0.cmp(&b.0));
        let indent = self.space_after(array.start);
        let mut filled = !self.text[array.start + 1..array.end - 1].trim().is_empty();
        let end = self.text[..array.end - 1].trim_end().len();
        let place = |(rank, text): (R, String)| {
            let text = self.in_own_layout(&text);
            match present.iter().find(|(other, _)| *other > rank) {
                Some((_, next)) => (next.start..next.start, format!("{text},{indent}")),
                None => {
                    (end..end, format!("{}{indent}{text}", if std::mem::replace(&mut filled, true) { "," } else { "" }))
                }
            }
        };
        added.into_iter().map(place).collect()
    }

    /// Copied JSON with this state's line ends. No string holds a raw one, so this is safe.
    fn in_own_layout(&self, json: &str) -> String {
        let first_gap = self.space_after(self.text.find('{').unwrap_or(0));
        match (first_gap.contains('\n'), first_gap.contains('\r')) {
            (false, _) => json.lines().map(str::trim).collect(),
            (true, crlf) => json.lines().collect::<Vec<_>>().join(if crlf { "\r\n" } else { "\n" }),
        }
    }

    pub(super) fn space_after(&self, bracket: usize) -> &str {
        let rest = &self.text[bracket + 1..];
        &rest[..rest.len() - rest.trim_start().len()]
    }

    fn elements(&self, array: &Span) -> Vec<Span> {
        let mut spans = Vec::new();
        let _ = Cursor::new(&self.text, array.start).elements(|cursor| cursor.skip().map(|span| spans.push(span)));
        spans
    }

    fn resource_entries(&self) -> Vec<Span> {
        match &self.resources_span {
            Some(array) if !self.odd_lines.is_empty() => self.elements(array),
            _ => self.resources.iter().map(|resource| resource.span.get()).collect(),
        }
    }

    /// Reading the result again proves that it is still a state.
    fn spliced(&self, splices: Vec<Splice>) -> Result<Self> {
        Self::parse(splice(&self.text, 0..self.text.len(), splices)?.into_bytes())
    }
}

fn order(resource: &Resource) -> (String, super::Mode, &str, &str) {
    super::relocate::rank(resource.identity())
}

/// Cuts the elements that begin at `starts` out of an array, each with one comma.
fn without(elements: &[Span], starts: &BTreeSet<usize>) -> Vec<Splice> {
    let last_kept = elements.iter().rposition(|span| !starts.contains(&span.start));
    let cut = |(index, span): (usize, &Span)| match index {
        _ if last_kept.is_some_and(|kept| index < kept) => span.start..elements[index + 1].start,
        0 => span.clone(),
        _ => elements[index - 1].end..span.end,
    };
    let doomed = elements.iter().enumerate().filter(|(_, span)| starts.contains(&span.start));
    doomed.map(|element| (cut(element), String::new())).collect()
}

pub(super) fn splice(text: &str, within: Span, mut splices: Vec<Splice>) -> Result<String> {
    splices.sort_by_key(|(span, _)| (span.start, span.end));
    let mut result = String::with_capacity(within.len() + splices.iter().map(|(_, new)| new.len()).sum::<usize>());
    let mut at = within.start;
    for (span, new) in splices {
        result.push_str(text.get(at..span.start).ok_or_else(|| unfit("two changes touch the same value"))?);
        result.push_str(&new);
        at = span.end;
    }
    result.push_str(&text[at..within.end]);
    Ok(result)
}

/// As Terraform spells it.
pub fn go_json(value: &serde_json::Value) -> String {
    value.to_string().replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e")
}

pub(super) fn unfit(why: &str) -> Problem {
    Problem::new(format!("the state cannot be patched: {why}"), "export the commands instead, with --emit sh")
}
