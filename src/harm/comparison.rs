//! The planned value against the live one, field by field: does a field get a value that it had before?

use foldhash::{HashMap, HashSet};

use super::ValueSource;
use super::fields::{FieldMap, FieldPath, SHORTEST_SECRET, is_blank, is_placeholder, is_setting, shown_path};

pub struct EarlierValue {
    pub source: ValueSource,
    pub fields: FieldMap,
}

/// A field in which the planned value differs from the live one.
pub struct FieldChange {
    pub path: FieldPath,
    /// As it may be shown. It is empty for a value that has no fields.
    pub name: String,
    pub is_setting: bool,
    pub movement: Movement,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Movement {
    Emptied,
    Placeholder,
    /// It gets the value that it had there, or goes, as it was not there yet.
    Back(ValueSource),
    /// Known only after the apply.
    Unknown,
    New,
}

pub fn differences(planned: &FieldMap, live: &FieldMap, earlier: &[EarlierValue]) -> Vec<FieldChange> {
    let (planned_texts, live_texts) = (HashSet::from_iter(planned.texts()), HashSet::from_iter(live.texts()));
    // A password that was rotated out can come back under another name, or in another format.
    let mut retired: HashMap<&str, &ValueSource> = HashMap::default();
    for value in earlier.iter().rev() {
        for (path, field) in value.fields.iter() {
            if let Some(text) =
                field.text.as_deref().filter(|text| !live_texts.contains(text) && !is_setting(path, text))
            {
                retired.insert(text, &value.source);
            }
        }
    }
    let is_a_value = |name: &str| {
        name.len() >= SHORTEST_SECRET
            && (planned_texts.contains(name) || live_texts.contains(name) || retired.contains_key(name))
    };
    let mut differences = Vec::new();
    let mut add = |path: &FieldPath, is_setting, movement| {
        differences.push(FieldChange { path: path.clone(), name: shown_path(path, is_a_value), is_setting, movement });
    };
    for (path, field) in planned.iter() {
        let Some(text) = field.text.as_deref() else { continue };
        let now = live.text(path).unwrap_or_default();
        if text == now || (is_blank(text) && is_blank(now)) {
            continue;
        }
        let is_plain = is_setting(path, text) && (is_blank(now) || is_setting(path, now));
        match earlier.iter().find(|value| value.fields.text(path) == Some(text)) {
            _ if is_blank(text) => add(path, is_plain, Movement::Emptied),
            Some(value) => add(path, is_plain, Movement::Back(value.source.clone())),
            None if is_placeholder(text) && !is_blank(now) && !is_placeholder(now) => {
                add(path, is_plain, Movement::Placeholder)
            }
            None => match retired.get(text).filter(|_| text.len() >= SHORTEST_SECRET) {
                Some(&source) => add(path, false, Movement::Back(source.clone())),
                None => add(path, is_plain, Movement::New),
            },
        }
    }
    let is_all_blank = planned.is_blank();
    for (path, field) in live.iter().filter(|(path, _)| planned.text(path).is_none()) {
        let Some(now) = field.text.as_deref().filter(|text| !is_blank(text)) else { continue };
        let lacked_it = |value: &&EarlierValue| {
            !path.is_empty() && !value.fields.is_single_text() && value.fields.text(path).is_none_or(is_blank)
        };
        let movement = match earlier.iter().find(lacked_it) {
            _ if planned.is_unknown(path) => Movement::Unknown,
            // It stays, under another name.
            _ if planned_texts.contains(now) && now.len() >= SHORTEST_SECRET => continue,
            Some(value) => Movement::Back(value.source.clone()),
            None if is_all_blank => Movement::Emptied,
            None => Movement::New,
        };
        add(path, is_setting(path, now), movement);
    }
    differences
}

impl FieldChange {
    pub fn source(&self) -> Option<&ValueSource> {
        match &self.movement {
            Movement::Back(source) => Some(source),
            _ => None,
        }
    }
}

/// The names of those that are fields.
pub fn names_of<'d>(differences: impl IntoIterator<Item = &'d FieldChange>) -> Vec<String> {
    let mut names: Vec<_> = differences.into_iter().map(|it| it.name.clone()).filter(|name| !name.is_empty()).collect();
    names.sort();
    names.dedup();
    names
}
