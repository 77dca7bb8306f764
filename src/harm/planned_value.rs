//! The value that a plan would write. It is compared in memory, and never shown.

use super::judge::Step;
use crate::state::Node;
use crate::stores::Writing;

/// What the apply sends to the store.
pub struct PlannedValue {
    pub argument: &'static str,
    pub content: Content,
}

/// It has no `Debug`, as it holds a secret.
#[derive(PartialEq)]
pub enum Content {
    Known(String),
    KnownAfterApply,
    /// The plan does not hold it.
    WriteOnly,
}

impl PlannedValue {
    pub fn of(step: Step) -> Option<Self> {
        let (writing, after) = (step.resource_type.applying.value.as_ref()?, step.change.after.node());
        let known = |&argument: &&'static str| Some((argument, Content::Known(after.text(argument)?.to_owned())));
        let is_write_only = !matches!(after.get(writing.write_only_version).as_plain(), None | Some("0"));
        let unknown = writing.arguments.iter().find(|argument| step.change.is_unknown(argument) && !is_write_only);
        let (argument, content) = (writing.arguments.iter().find_map(known))
            .or(unknown.map(|&argument| (argument, Content::KnownAfterApply)))
            .unwrap_or((
                if is_write_only { writing.write_only_version } else { writing.arguments[0] },
                Content::WriteOnly,
            ));
        Some(Self { argument, content })
    }

    pub fn is(&self, value: Option<&str>) -> bool {
        matches!(&self.content, Content::Known(planned) if Some(&**planned) == value)
    }
}

pub fn value_in<'n>(writing: &Writing, values: &'n Node) -> Option<&'n str> {
    writing.arguments.iter().find_map(|argument| values.text(argument))
}
