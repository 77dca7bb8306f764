//! Spelling an object's new name in each place that has its old name.

use std::cell::RefCell;

use super::resource_type::{Assignments, attribute, identity};
use super::scanner::whole_words;
use super::{Reference, ResourceType, find_references};
use crate::state::Node;

impl Reference {
    /// As `respell`, where `to` is the same object under another name.
    pub fn respell_moved(&self, text: &str, to: &Self) -> String {
        self.with_new_name(&self.respell(text, to), to)
    }

    /// The words in which the two names differ, each with the word that takes its place.
    pub fn changed_words(&self, to: &Self) -> Vec<(String, String)> {
        let [(old_outer, old), (new_outer, new)] = [self, to].map(|reference| reference.target.name_parts());
        old_outer.zip(new_outer).into_iter().chain([(old, new)]).filter(|(old, new)| old != new).collect()
    }

    fn with_new_name(&self, text: &str, to: &Self) -> String {
        let [(old_outer, old), (new_outer, new)] = [self, to].map(|reference| reference.target.name_parts());
        // An id that is new already has the container's name in it, or the whole name.
        let has_new_id = to.unique_id.as_deref().is_some_and(|id| text.contains(id));
        if has_new_id && to.target.container().is_none() {
            return text.to_owned();
        }
        let mut renamed = text.to_owned();
        // A key or an option after the name may be the same word.
        let named = text.split(['#', '?']).next().unwrap_or(text);
        if let Some(place) = whole_words(named, &old).pop().filter(|_| old != new) {
            renamed.replace_range(place, &new);
        }
        if let Some((old, new)) = old_outer.zip(new_outer).filter(|(old, new)| old != new && !has_new_id) {
            // The text may spell a scope in its other way.
            let written = find_references(text).pop().and_then(|found| found.reference.target.name_parts().0);
            let place = whole_words(&renamed, &written.unwrap_or(old)).into_iter().next();
            place.into_iter().for_each(|place| renamed.replace_range(place, &new));
        }
        renamed
    }
}

impl ResourceType {
    /// What an instance that stands for `from` must hold to stand for `to`, which may have another name.
    pub fn assignments(&self, attributes: &Node, from: Option<&Reference>, to: &Reference) -> Assignments {
        let mut assignments = (self.repoint)(attributes, to);
        let Some(from) = from else { return assignments };
        let [(old_outer, old), (new_outer, new)] = [from, to].map(|reference| reference.target.name_parts());
        let naming = self.naming_arguments(attributes);
        for &name in self.id_attributes {
            let (pointer, _) = attribute(name, "");
            let assigned = assignments.iter().find(|(other, _)| *other == pointer).map(|(_, value)| value.as_str());
            let Some(text) = assigned.unwrap_or(attributes.text(name)) else { continue };
            let is = |word: &str| {
                assigned.is_none()
                    && naming.iter().any(|it| it == name)
                    && text.trim_matches('/').eq_ignore_ascii_case(word)
            };
            let is_outer = old_outer.as_deref().is_some_and(is) && (!is(&old) || self.applying.parents.contains(&name));
            let renamed = match &new_outer {
                Some(new_outer) if is_outer => new_outer.clone(),
                _ if is(&old) && old == new => continue,
                _ if is(&old) => text.replacen(text.trim_matches('/'), &new, 1),
                _ if text.contains(['/', ':', '|']) => from.with_new_name(text, to),
                _ => continue,
            };
            if renamed != text {
                let changed = [attribute(name, &*renamed), identity(name, renamed)];
                assignments.retain(|(pointer, _)| changed.iter().all(|(other, _)| other != pointer));
                assignments.extend(changed);
            }
        }
        assignments
    }

    /// The attributes in which a bare name stands for the object. A mount named `kv` also has the `type` `kv`.
    fn naming_arguments(&self, attributes: &Node) -> Vec<String> {
        let asked =
            RefCell::new(["id"].iter().chain(self.applying.parents).map(ToString::to_string).collect::<Vec<_>>());
        (self.applying.names)(&|argument| {
            asked.borrow_mut().push(argument.to_owned());
            attributes.text(argument).map(str::to_owned)
        });
        asked.into_inner()
    }

    /// The attribute in which an instance still holds its secret's value.
    pub fn held_value(&self, attributes: &Node) -> Option<&'static str> {
        self.applying.value.as_ref()?.arguments.iter().copied().find(|argument| !attributes.get(argument).is_unset())
    }
}
