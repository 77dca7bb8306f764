//! Two states side by side, masked. Of a secret it says only that it has changed.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::masking::{self, Leaf};
use super::{Line, Tone, diff, json};
use crate::quote;
use crate::state::{Address, State};
use crate::stores::{Holder, Inventory, MASK, secret_texts};
use crate::words::count;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub label: &'a str,
    pub state: &'a State,
    pub inventory: &'a Inventory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    Removed,
    Added,
    Changed,
}

pub struct ComparedHolder {
    pub difference: Difference,
    /// An instance's address, or `output.NAME`.
    pub label: String,
    /// For an instance that is not deposed.
    pub address: Option<Address>,
    attributes: Vec<ChangedAttribute>,
}

#[derive(PartialEq, Eq)]
struct ChangedAttribute {
    path: String,
    /// The old and the new value, each `None` where it is not set. Left out where either is masked.
    values: Option<[Option<String>; 2]>,
}

pub struct StateComparison<'a> {
    sides: [Side<'a>; 2],
    /// What was removed comes first.
    pub holders: Vec<ComparedHolder>,
}

impl Difference {
    fn as_str(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Added => "added",
            Self::Changed => "changed",
        }
    }
}

/// Whether it is an output, its address, and its deposed key or its name as an output.
type PairKey<'a> = (bool, Option<Address>, Option<&'a str>);

impl<'a> StateComparison<'a> {
    pub fn of(old: Side<'a>, new: Side<'a>) -> Self {
        let (sides, mut pairs) = ([old, new], BTreeMap::<PairKey, [Option<Holder>; 2]>::new());
        for (side, Side { state, .. }) in sides.iter().enumerate() {
            for (index, instance) in state.instances.iter().enumerate() {
                let key = (false, Some(state.address(index)), instance.deposed.as_deref());
                pairs.entry(key).or_default()[side] = Some(Holder::Instance(index));
            }
            for (index, output) in state.outputs.iter().enumerate() {
                pairs.entry((true, None, Some(&*output.name))).or_default()[side] = Some(Holder::Output(index));
            }
        }
        let compare = |((_, address, name), pair): (PairKey, [Option<Holder>; 2])| {
            let (difference, attributes) = match pair {
                [Some(before), Some(after)] => {
                    (Difference::Changed, Some(changed(sides, [before, after])).filter(|it| !it.is_empty())?)
                }
                [Some(_), None] => (Difference::Removed, Vec::new()),
                _ => (Difference::Added, Vec::new()),
            };
            let label = match (&address, name) {
                (Some(address), Some(deposed)) => format!("{address} (deposed {deposed})"),
                (Some(address), None) => address.to_string(),
                (None, name) => format!("output.{}", name.unwrap_or_default()),
            };
            Some(ComparedHolder { difference, label, address: address.filter(|_| name.is_none()), attributes })
        };
        let mut holders: Vec<_> = pairs.into_par_iter().filter_map(compare).collect();
        holders.sort_by_key(|holder| holder.difference);
        Self { sides, holders }
    }

    fn number(&self, difference: Difference) -> usize {
        self.holders.iter().filter(|holder| holder.difference == difference).count()
    }

    pub fn summary(&self) -> String {
        let [old, new] = self.sides.map(|side| format!("{} (serial {})", side.label, side.state.serial));
        let [removed, added, changed] =
            [Difference::Removed, Difference::Added, Difference::Changed].map(|it| self.number(it));
        let is_same_state = self.sides[0].state.lineage == self.sides[1].state.lineage;
        let lineage = if is_same_state { "" } else { " Their lineages differ, so they are not versions of one state." };
        format!("From {old} to {new}: {removed} removed, {added} added, {changed} changed.{lineage}")
    }

    pub fn lines(&self) -> Vec<Line> {
        self.holders.iter().flat_map(ComparedHolder::lines).collect()
    }

    pub fn as_json(&self, next: &[String]) -> String {
        let side = |Side { label, state, .. }: Side| json!({"source": label, "lineage": state.lineage, "serial": state.serial});
        let attribute = |it: &ChangedAttribute| match &it.values {
            Some([old, new]) => json!({"path": it.path, "masked": false, "old": old, "new": new}),
            None => json!({"path": it.path, "masked": true, "old": null, "new": null}),
        };
        let holder = |it: &ComparedHolder| {
            let attributes: Value = it.attributes.iter().map(attribute).collect();
            json!({"address": it.label, "change": it.difference.as_str(), "attributes": attributes})
        };
        quote::json(&json!({
            "format_version": json::FORMAT_VERSION,
            "verdict": self.summary(),
            "next": next,
            "old": side(self.sides[0]),
            "new": side(self.sides[1]),
            "changes": self.holders.iter().map(holder).collect::<Value>(),
        }))
    }
}

impl ComparedHolder {
    pub fn headline(&self) -> Line {
        let tone = match self.difference {
            Difference::Removed => Tone::Removed,
            Difference::Added => Tone::Added,
            Difference::Changed => Tone::Warning,
        };
        let number =
            Some(self.attributes.len()).filter(|&number| number > 0).map(|it| format!("  {}", count(it, "attribute")));
        let line = Line::new(tone, format!("{:<9}", self.difference.as_str())).with(Tone::Heading, &self.label);
        line.with(Tone::Muted, number.unwrap_or_default())
    }

    pub fn lines(&self) -> Vec<Line> {
        let lines = |ChangedAttribute { path, values }: &ChangedAttribute| match values {
            None => vec![Line::new(Tone::Warning, format!("~ {path} changed"))],
            Some([old, new]) => {
                let pair = diff::pair(path, old.as_deref().unwrap_or_default(), new.as_deref().unwrap_or_default());
                pair.into_iter().zip([old, new]).filter(|(_, value)| value.is_some()).map(|(line, _)| line).collect()
            }
        };
        [self.headline()]
            .into_iter()
            .chain(self.attributes.iter().flat_map(lines).map(|line| line.indented(4)))
            .collect()
    }
}

/// What is secret in either state is masked in both.
fn changed(sides: [Side; 2], holders: [Holder; 2]) -> Vec<ChangedAttribute> {
    let taints = [0, 1].map(|side| holders[side].instance().is_some_and(|it| sides[side].state.instances[it].tainted));
    let taint = ChangedAttribute { path: "(tainted)".to_owned(), values: Some(taints.map(|it| Some(it.to_string()))) };
    let mut attributes = Vec::from_iter((taints[0] != taints[1]).then_some(taint));
    if holders[0].raw_values(sides[0].state) == holders[1].raw_values(sides[1].state) {
        return attributes;
    }
    let values = [0, 1].map(|side| holders[side].values(sides[side].state));
    let mut pairs: BTreeMap<String, [Option<Leaf>; 2]> = BTreeMap::new();
    for (side, Side { state, inventory, .. }) in sides.iter().enumerate() {
        for leaf in masking::leaves(state, inventory, holders[side]) {
            let pointer = leaf.pointer.clone();
            pairs.entry(pointer).or_default()[side] = Some(leaf);
        }
    }
    let is_secret = |text: &str| sides.iter().any(|side| secret_texts(side.state).are_in(text));
    let texts = values.each_ref().map(|values| {
        let mut texts = HashMap::new();
        values.leaves(&mut |path, leaf, _| texts.extend(leaf.as_plain().map(|text| (path.pointer(), text))));
        texts
    });
    for (pointer, leaves) in pairs {
        let [old, new] = texts.each_ref().map(|texts| texts.get(&pointer).filter(|text| !text.is_empty()));
        let Some(leaf) = leaves.iter().flatten().max_by_key(|leaf| leaf.path.ends_with(MASK)).filter(|_| old != new)
        else {
            continue;
        };
        let (field, keys) = leaf.path.split_at(leaf.path.find(['.', '[']).unwrap_or(leaf.path.len()));
        let has_secret_key = !keys.ends_with(MASK) && !keys.is_empty() && is_secret(keys);
        let path = if has_secret_key { format!("{field}.{MASK}") } else { leaf.path.clone() };
        let shown = leaves.each_ref().map(|leaf| leaf.as_ref().map(|leaf| leaf.shown.clone()));
        let is_plain = |leaf: &Leaf| leaf.shown != MASK && (!leaf.mentions.is_empty() || !is_secret(&leaf.shown));
        let values = (leaves.iter().flatten().all(is_plain) && shown[0] != shown[1]).then_some(shown);
        attributes.push(ChangedAttribute { path, values });
    }
    attributes.dedup();
    attributes
}
