//! The secrets of a state and its plan, to be recognised in a text before it is shown.

use std::fmt;

use super::fields::{FieldMap, Marks};
use super::metadata::named_as_secrets;
use super::{ValueFinder, known_values, telling_parts};
use crate::plan::{Plan, Values};
use crate::state::{Node, SecretTexts, State};
use crate::stores::{Inventory, find_references, find_valuable, is_secret_field, secret_texts};

pub struct RecognisedSecrets {
    /// The telling parts, in any spelling.
    parts: ValueFinder,
    /// The plan's secrets, however short. The state keeps its own.
    planned: SecretTexts,
}

impl RecognisedSecrets {
    pub fn of<'v>(
        state: &State,
        inventory: &Inventory,
        plan: Option<&Plan>,
        others: impl Iterator<Item = &'v str>,
    ) -> Self {
        let mut planned = Vec::new();
        for change in plan.iter().flat_map(|plan| &plan.changes) {
            let type_name = &change.address.type_name;
            add_secrets(type_name, &change.before, &change.before_sensitive, &mut planned);
            add_secrets(type_name, &change.after, &change.after_sensitive, &mut planned);
        }
        for output in plan.iter().flat_map(|plan| &plan.output_changes).filter(|output| output.is_sensitive) {
            add_texts(&output.before.node(), &mut planned);
            add_texts(&output.after.node(), &mut planned);
        }
        planned.sort_unstable();
        planned.dedup();
        let mut parts = Vec::from_iter(others.map(str::to_owned));
        parts.extend(known_values(state, inventory).iter().map(|value| value.text.reveal().to_owned()));
        parts.extend(planned.iter().flat_map(|text| telling_parts(None, text)));
        Self {
            parts: ValueFinder::of(parts.iter().map(String::as_str)).also_inside_words(),
            planned: SecretTexts::of(planned.into_iter().map(Box::from)),
        }
    }

    pub fn are_in(&self, state: &State, text: &str) -> bool {
        secret_texts(state).are_in(text) || self.planned.are_in(text) || !self.parts.found_in(text).is_empty()
    }
}

fn add_secrets(type_name: &str, values: &Values, marks: &Values, texts: &mut Vec<String>) {
    let (values, marks) = (values.node(), marks.node());
    let credential = find_valuable(type_name).and_then(|it| it.credential()).map(|it| it.secret);
    texts.extend(named_as_secrets(&values).map(str::to_owned));
    for (name, value) in values.members() {
        if credential == Some(name) || is_secret_field(type_name, name, &values) {
            add_texts(value, texts);
        } else {
            add_marked(value, marks.get(name), texts);
        }
    }
}

fn add_marked(value: &Node, marks: &Node, texts: &mut Vec<String>) {
    if marks.as_plain() == Some("true") {
        add_texts(value, texts);
    } else if crate::plan::has_mark(marks) {
        let fields = FieldMap::of_attribute("", value, Marks { sensitive: marks, ..Marks::none() });
        texts.extend(fields.iter().filter(|(_, field)| field.is_marked).filter_map(|(_, field)| field.text.clone()));
    }
}

/// A reference is a name, and is no secret.
fn add_texts(value: &Node, texts: &mut Vec<String>) {
    let is_reference = |text: &&str| find_references(text).first().is_some_and(|found| found.text == *text);
    value.leaves(&mut |_, leaf, _| texts.extend(leaf.as_plain().filter(|it| !is_reference(it)).map(str::to_owned)));
}

impl fmt::Debug for RecognisedSecrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RecognisedSecrets")
    }
}
