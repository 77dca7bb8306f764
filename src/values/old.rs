//! The values that a secret had, and may have no longer.

use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::finder::ValueFinder;
use super::text::SecretText;
use crate::state::Node;
use crate::stores::Target;

#[derive(Clone, Debug)]
pub struct OldValue {
    pub text: SecretText,
    pub secret: Target,
    /// The value that the secret has now, where that is known. Otherwise only its version is known to be newer, and
    /// that version may have the same value.
    pub successor: Option<SecretText>,
    /// The label of the state that knows it. `None` where two states show it together.
    pub state: Option<Arc<str>>,
    /// What happened to the secret, in a few words.
    pub summary: Arc<str>,
}

/// Its `Debug` form shows no value.
#[derive(Default)]
pub struct OldValues {
    all: Vec<OldValue>,
    finder: ValueFinder,
}

impl OldValues {
    /// A value that several secrets had counts for the first of them.
    pub fn of(values: impl IntoIterator<Item = OldValue>) -> Self {
        let values = values.into_iter();
        let expected = values.size_hint().0;
        let (mut all, mut positions) = (Vec::<OldValue>::with_capacity(expected), HashMap::with_capacity(expected));
        for value in values {
            let position = *positions.entry(Box::<str>::from(value.text.reveal())).or_insert(all.len());
            match all.get_mut(position) {
                Some(first) if first.successor.is_none() && first.secret == value.secret => {
                    first.successor = value.successor;
                }
                Some(_) => {}
                None => all.push(value),
            }
        }
        let covers = all.iter().filter_map(|old| old.successor_around());
        let covers = Vec::from_iter(covers.flatten());
        let finder =
            ValueFinder::except_inside(all.iter().map(|old| old.text.reveal()), covers.iter().map(String::as_str));
        Self { all, finder }
    }

    /// Each at its position in the finder.
    pub fn all(&self) -> &[OldValue] {
        &self.all
    }

    pub fn found_in(&self, values: &Node) -> Vec<&OldValue> {
        let mut found = Vec::new();
        values.leaves(&mut |_, leaf, _| found.extend(self.finder.found_in(leaf.as_str().unwrap_or_default())));
        found.into_iter().map(|position| &self.all[position]).collect()
    }

    /// An old value that is only a part of its successor does not count.
    pub fn is_in(&self, old: &OldValue, text: &str) -> bool {
        self.finder.found_in(text).into_iter().any(|position| self.all[position].text.reveal() == old.text.reveal())
    }

    pub fn finder(&self) -> &ValueFinder {
        &self.finder
    }
}

impl OldValue {
    /// The fields of the new value that have this one inside them.
    fn successor_around(&self) -> Option<Vec<String>> {
        let successor = self.successor.as_ref().filter(|it| super::holds(it.reveal(), self.text.reveal()))?;
        let fields = super::fields::FieldMap::of_text(successor.reveal());
        Some(fields.texts().filter(|text| text.contains(self.text.reveal())).map(str::to_owned).collect())
    }
}

impl fmt::Debug for OldValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OldValues({})", self.all.len())
    }
}
