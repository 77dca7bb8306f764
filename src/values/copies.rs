//! The places in a state that hold a value.

use foldhash::{HashSet, HashSetExt};
use rayon::prelude::*;

use super::finder::ValueFinder;
use super::telling::names_something;
use crate::state::{Path, State};
use crate::stores::{Holder, MASK, Secrecy};

/// One value at one path of one instance or output.
#[derive(Clone, Debug)]
pub struct ValueCopy {
    pub holder: Holder,
    /// Its position in the finder.
    pub value: usize,
    /// It can hold the keys of a sensitive map, so it is not shown.
    pub path: String,
    pub shown_path: String,
    /// The value is made of words, and stands where a name or a host does. That proves no copy.
    pub may_be_name: bool,
}

/// In the order of the holders.
pub fn copies_in(state: &State, finder: &ValueFinder) -> Vec<ValueCopy> {
    if finder.is_empty() {
        return Vec::new();
    }
    const SHARE: usize = 256;
    let holding = |first: usize| {
        let mut clean = HashSet::with_capacity(6 * SHARE);
        let share = first..state.instances.len().min(first + SHARE);
        share.filter(move |&instance| finder.is_any_in_json_beyond(state.raw_attributes(instance), &mut clean))
    };
    let instances = (0..state.instances.len()).into_par_iter().step_by(SHARE).with_max_len(1).flat_map_iter(holding);
    let holders = instances.map(Holder::Instance).chain((0..state.outputs.len()).into_par_iter().map(Holder::Output));
    holders.flat_map_iter(|holder| held_by(state, holder, finder)).collect()
}

fn held_by(state: &State, holder: Holder, finder: &ValueFinder) -> Vec<ValueCopy> {
    let (values, mut copies) = (holder.values(state), Vec::new());
    let secrecy = Secrecy::of(state, holder, &values);
    values.leaves(&mut |path, leaf, _| {
        let text = leaf.as_str().unwrap_or_default();
        for value in finder.found_in(text) {
            let names = Vec::from_iter(path.names().map(str::to_owned));
            copies.push(ValueCopy {
                holder,
                value,
                path: path.to_string(),
                shown_path: shown(path, &secrecy, finder),
                may_be_name: finder.is_wording(value) && names_something(&names) && !text.contains('='),
            });
        }
    });
    copies
}

fn shown(path: &Path, secrecy: &Secrecy, finder: &ValueFinder) -> String {
    if path.names().any(|name| !finder.found_in(name).is_empty()) {
        return format!("{}.{MASK}", path.beginning(1));
    }
    secrecy.masked_path(path).unwrap_or_else(|| path.to_string())
}
