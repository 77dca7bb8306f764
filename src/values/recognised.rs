//! The secrets of states and their plans, to be recognised in a text before it is shown.

use std::fmt;
use std::sync::LazyLock;

use super::fields::{FieldMap, Marks};
use super::metadata::named_as_secrets;
use super::{OldValue, ValueFinder, known_values, telling_parts};
use crate::plan::{Plan, Values};
use crate::state::{Node, SecretTexts, State};
use crate::stores::{Inventory, find_references, find_valuable, is_secret_field, secret_texts};

/// Letters alone count as a common word up to this length.
const LONGEST_WORD: usize = 11;

pub struct RecognisedSecrets {
    /// The telling parts, in any spelling.
    parts: ValueFinder,
    /// The secrets as they are written, however short.
    whole: SecretTexts,
}

/// The secrets of all stacks of a run, which are gathered only when the screen first needs them.
pub struct RunSecrets(LazyLock<RecognisedSecrets, Box<dyn FnOnce() -> RecognisedSecrets + Send>>);

/// What one finder is built from. It has no `Debug`, as it holds secrets.
#[derive(Default)]
pub struct GatheredSecrets {
    parts: Vec<String>,
    whole: Vec<String>,
}

impl GatheredSecrets {
    pub fn add_stack(&mut self, state: &State, inventory: &Inventory, plan: Option<&Plan>) {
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
        self.parts.extend(known_values(state, inventory).iter().map(|value| value.text.reveal().to_owned()));
        self.parts.extend(planned.iter().flat_map(|text| telling_parts(None, text)));
        self.whole.extend(planned);
    }

    /// A state has its own finder for these, so only the other stacks need them here.
    pub fn add_marked_in(&mut self, state: &State) {
        self.whole.extend(secret_texts(state).texts().map(str::to_owned));
    }

    pub fn add_old_values(&mut self, values: &[OldValue]) {
        let texts = values.iter().flat_map(|old| [&old.text].into_iter().chain(&old.successor));
        self.parts.extend(texts.map(|text| text.reveal().to_owned()));
    }

    pub fn finish(self) -> RecognisedSecrets {
        self.finish_with_parts(|_| true)
    }

    /// A sensitive block has words such as `PostgreSQL` too, which would hide ids in every other stack.
    pub fn finish_for_run(self) -> RecognisedSecrets {
        self.finish_with_parts(|text| text.len() > LONGEST_WORD || !text.chars().all(char::is_alphabetic))
    }

    fn finish_with_parts(self, may_be_part: fn(&str) -> bool) -> RecognisedSecrets {
        RecognisedSecrets {
            parts: ValueFinder::of(self.parts.iter().map(String::as_str)).also_inside_words(),
            whole: SecretTexts::with_parts(self.whole.into_iter().map(Box::from), may_be_part),
        }
    }
}

impl RecognisedSecrets {
    pub fn are_in(&self, text: &str) -> bool {
        self.whole.are_in(text) || !self.parts.found_in(text).is_empty()
    }
}

impl RunSecrets {
    /// `gather` runs under a lock for which the shared pool's threads may wait, so it must not use that pool.
    pub fn lazily(gather: impl FnOnce() -> RecognisedSecrets + Send + 'static) -> Self {
        Self(LazyLock::new(Box::new(gather)))
    }

    pub fn get(&self) -> &RecognisedSecrets {
        &self.0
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

impl fmt::Debug for RunSecrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RunSecrets")
    }
}
