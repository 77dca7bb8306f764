//! The value that a plan would write. It is compared in memory, and never shown.

use super::judge::Step;
use crate::plan::Action;
use crate::stores::{Sends, ValueForm, Writing};

/// What the apply sends to the store.
pub struct PlannedValue {
    pub writing: &'static Writing,
    pub argument: &'static str,
    pub content: Content,
    /// Whether the plan changes it. Otherwise it is sent, if at all, only along with another change.
    pub is_changed: bool,
}

/// It has no `Debug`, as it holds a secret.
#[derive(PartialEq)]
pub enum Content {
    /// As the store would give it back.
    Known(String),
    KnownAfterApply,
    /// The plan does not hold it.
    WriteOnly,
}

impl PlannedValue {
    /// `None` for a type that holds no value.
    pub fn of(step: Step) -> Option<Self> {
        let writing = step.resource_type.applying.value.as_ref()?;
        if writing.form != ValueForm::Text {
            return Some(Self::of_map(step, writing));
        }
        let (before, after) = (step.change.before.node(), step.change.after.node());
        let old = writing.value_in(&before);
        let value = |argument, content, is_changed| Some(Self { writing, argument, content, is_changed });
        let version = writing.write_only_version;
        if writing.is_write_only(&after) || step.change.is_unknown(version) {
            return value(version, Content::WriteOnly, !before.get(version).equals(after.get(version)));
        }
        if let Some(argument) = writing.arguments.iter().find(|argument| after.text(argument).is_some()) {
            let new = writing.value_in(&after)?;
            return value(argument, Content::Known(new.clone()), old != Some(new));
        }
        if let Some(argument) = writing.arguments.iter().find(|argument| step.change.is_unknown(argument)) {
            return value(argument, Content::KnownAfterApply, true);
        }
        let is_emptied = |argument: &&&str| before.text(argument).is_some() && after.get(argument).as_str() == Some("");
        match writing.arguments.iter().find(is_emptied) {
            Some(argument) => value(argument, Content::Known(String::new()), true),
            // A write-only value can have the version 0, and then only its absence shows it.
            None => value(writing.arguments[0], Content::WriteOnly, old.is_some()),
        }
    }

    /// The value of a type that holds a map. A change to any of its arguments sends all of them.
    fn of_map(step: Step, writing: &'static Writing) -> Self {
        let (change, before, after) = (step.change, step.change.before.node(), step.change.after.node());
        let is_changed = |name: &&str| change.has_unknown_part(name) || !before.get(name).equals(after.get(name));
        let changed = writing.write_only_versions().chain(writing.arguments.iter().copied()).find(is_changed);
        let unknown = writing.arguments.iter().copied().find(|argument| change.has_unknown_part(argument));
        let is_write_only =
            writing.is_write_only(&after) || writing.write_only_versions().any(|it| change.is_unknown(it));
        let (argument, content) = match unknown {
            _ if is_write_only => (changed.unwrap_or(writing.write_only_version), Content::WriteOnly),
            Some(argument) => (argument, Content::KnownAfterApply),
            None => {
                let text = writing.value_in(&after).unwrap_or_else(|| "{}".to_owned());
                (
                    writing.arguments.iter().copied().find(is_changed).unwrap_or(writing.arguments[0]),
                    Content::Known(text),
                )
            }
        };
        Self { writing, argument, content, is_changed: changed.is_some() }
    }

    pub fn is_sent(&self, step: Step) -> bool {
        if self.is_changed || step.change.action != Action::Update {
            return true;
        }
        match self.writing.sends {
            Sends::WhenItChanges => false,
            Sends::UnlessOnly([]) => true,
            Sends::UnlessOnly(spared) => step.change.changed_names().iter().any(|name| !spared.contains(&&**name)),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Known(text) => Some(text),
            _ => None,
        }
    }
}
