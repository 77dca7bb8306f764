//! The planned value against the live one, field by field: does a field get a value that it had before?

use foldhash::HashSet;

use super::ValueSource;
use super::retired::Retired;
use crate::values::field_kinds::{is_placeholder, is_setting};
use crate::values::fields::{FieldMap, FieldPath, SHORTEST_SECRET, is_blank, shown_path};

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
    /// The planned value lacks it.
    pub is_removed: bool,
    pub movement: Movement,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Movement {
    Emptied,
    Placeholder,
    /// The field returns to what it was in this source: it gets that value, or is removed because the source lacked it.
    Back(ValueSource),
    /// Known only after the apply.
    Unknown,
    New,
}

struct ValueComparison<'v> {
    planned: &'v FieldMap,
    live: &'v FieldMap,
    earlier: &'v [EarlierValue],
    retired: Retired<'v>,
    planned_texts: HashSet<&'v str>,
    live_texts: HashSet<&'v str>,
}

pub fn differences(planned: &FieldMap, live: &FieldMap, earlier: &[EarlierValue]) -> Vec<FieldChange> {
    let (planned_texts, live_texts) = (planned.texts().collect(), live.texts().collect());
    let comparison =
        ValueComparison { planned, live, earlier, retired: Retired::of(live, earlier), planned_texts, live_texts };
    let mut changes = Vec::new();
    for (path, field) in planned.iter() {
        changes.extend(field.text.as_deref().and_then(|text| comparison.of_planned_field(path, text)));
    }
    let is_all_blank = planned.is_blank();
    for (path, field) in live.iter().filter(|(path, _)| planned.text(path).is_none()) {
        changes.extend(field.text.as_deref().and_then(|text| comparison.of_lost_field(path, text, is_all_blank)));
    }
    changes
}

impl ValueComparison<'_> {
    fn of_planned_field(&self, path: &FieldPath, text: &str) -> Option<FieldChange> {
        if self.live.text(path) == Some(text) {
            return None;
        }
        // The live text at this place may have been taken apart, as a URL with a password is.
        let own = self.live.get(path).map(|field| (path, field));
        let filled = own
            .into_iter()
            .chain(self.live.below(path))
            .filter_map(|(path, field)| Some((path, field.text.as_deref()?)));
        let replaced: Vec<_> = filled.filter(|(_, text)| !is_blank(text)).collect();
        let is_plain = is_setting(path, text) && replaced.iter().all(|(path, text)| is_setting(path, text));
        let change =
            |is_setting, movement| Some(FieldChange { is_setting, is_removed: false, ..self.change(path, movement) });
        if is_blank(text) {
            return if replaced.is_empty() { None } else { change(is_plain, Movement::Emptied) };
        }
        if let Some(value) = self.earlier.iter().find(|value| value.fields.text(path) == Some(text)) {
            return change(is_plain, Movement::Back(value.source.clone()));
        }
        if is_placeholder(text) && replaced.iter().any(|(_, text)| !is_placeholder(text)) {
            return change(is_plain, Movement::Placeholder);
        }
        match self.retired.returning_in(path, text) {
            Some(source) if !is_plain || self.retired.has(text) => change(false, Movement::Back(source.clone())),
            _ => change(is_plain, Movement::New),
        }
    }

    fn of_lost_field(&self, path: &FieldPath, text: &str, is_all_blank: bool) -> Option<FieldChange> {
        let is_filler =
            |length| self.planned.text(&path[..length]).is_some_and(|it| is_blank(it) || is_placeholder(it));
        // If a plain value replaces one of this field's parents, that change is already counted at the parent.
        if is_blank(text) || (0..path.len()).any(is_filler) {
            return None;
        }
        let change = |movement| Some(FieldChange { is_setting: is_setting(path, text), ..self.change(path, movement) });
        if self.planned.is_unknown(path) {
            return change(Movement::Unknown).map(|change| FieldChange { is_removed: false, ..change });
        }
        let stays_under_another_name = text.len() >= SHORTEST_SECRET && self.planned_texts.contains(text);
        if stays_under_another_name {
            return None;
        }
        let lacked_it =
            |value: &&EarlierValue| !value.fields.is_single_text() && value.fields.text(path).is_none_or(is_blank);
        if let Some(value) = self.earlier.iter().find(lacked_it).filter(|_| !path.is_empty()) {
            return change(Movement::Back(value.source.clone()));
        }
        change(if is_all_blank { Movement::Emptied } else { Movement::New })
    }

    fn change(&self, path: &FieldPath, movement: Movement) -> FieldChange {
        let is_a_value =
            |name: &str| self.planned_texts.contains(name) || self.live_texts.contains(name) || self.retired.has(name);
        let name = shown_path(path, 0, [self.planned, self.live], &is_a_value);
        FieldChange { path: path.clone(), name, is_setting: false, is_removed: true, movement }
    }
}

impl FieldChange {
    pub fn source(&self) -> Option<&ValueSource> {
        match &self.movement {
            Movement::Back(source) => Some(source),
            _ => None,
        }
    }
}

/// The names of the changed fields, sorted. A value without fields adds no name.
pub fn names_of<'d>(differences: impl IntoIterator<Item = &'d FieldChange>) -> Vec<String> {
    let mut names: Vec<_> = differences.into_iter().map(|it| it.name.clone()).filter(|name| !name.is_empty()).collect();
    names.sort();
    names.dedup();
    names
}
