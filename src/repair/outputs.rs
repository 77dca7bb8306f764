//! After a move, a state's outputs get the new names at once.
//!
//! Otherwise another stack would go on reading the old vault's id, and its next apply would destroy what has moved.

use serde::{Deserialize, Serialize};

use super::Set;
use crate::state::{State, StateEdit};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutputChange {
    pub name: String,
    /// Each is a part of a string. Its path is a JSON pointer into the output's entry.
    pub values: Vec<Set>,
}

impl OutputChange {
    pub(super) fn inverse(&self) -> Self {
        Self { name: self.name.clone(), values: self.values.iter().rev().map(Set::inverse).collect() }
    }

    /// An apply computes every output afresh, so one that has changed since is left as it is.
    pub(super) fn edits(&self, state: &State) -> Vec<StateEdit> {
        let Some(output) = state.outputs.iter().position(|output| output.name == self.name) else { return Vec::new() };
        let (entry, mut texts) = (state.output(output), std::collections::BTreeMap::new());
        for set in self.values.iter().filter(|set| set.path.starts_with("/value")) {
            let held = || entry.at(&set.path)?.as_str().map(str::to_owned);
            let new = texts.get(&set.path).cloned().or_else(held).and_then(|text| set.replace_part(&text));
            texts.extend(new.map(|text| (&set.path, text)));
        }
        texts
            .into_iter()
            .map(|(pointer, text)| StateEdit::SetOutput { output, pointer: pointer.clone(), text })
            .collect()
    }
}
