//! What one instance's block says.

use std::collections::{HashSet, VecDeque};
use std::{fmt, ptr};

use super::evaluate::Evaluator;
use super::reference::Reference;
use super::scope::Scope;
use super::section::Section;
use super::{Edit, Location, ignore, value};

pub struct Block<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) section: &'a Section,
}

impl Block<'_> {
    pub fn location(&self) -> Location {
        self.section.location()
    }

    /// Whether it is present, as an argument or a nested block, and not a literal null.
    pub fn sets(&self, argument: &str) -> bool {
        let found = self.section.arguments.get(argument);
        found.map_or_else(|| self.section.nested(argument).is_some(), |found| !found.expression.is_null())
    }

    pub fn ignores(&self, argument: &str) -> bool {
        ignore::ignores(self.section, argument)
    }

    /// A string, number or bool as text, and where it is finally typed. It may be a secret.
    pub fn value_of(&self, argument: &str) -> Option<(String, Location)> {
        let definition = (self.scope.clone(), self.section.arguments.get(argument)?);
        let mut evaluator = Evaluator::new(self.scope.config);
        Some((value::text(&evaluator.value(&definition))?, evaluator.origin(definition)))
    }

    /// The nearest line that holds `needle`, in the block or in the locals and variables that it reaches.
    pub fn types_in(&self, needle: &str) -> Option<Location> {
        let mut own = self.section.all_arguments();
        own.sort_by_key(|argument| argument.span.start);
        let mut waiting: VecDeque<_> = own.into_iter().map(|argument| (self.scope.clone(), argument)).collect();
        let mut seen = HashSet::new();
        while let Some((scope, argument)) = waiting.pop_front() {
            if !seen.insert((scope.path.len(), ptr::from_ref(argument))) {
                continue;
            }
            if let Some(offset) = argument.source.find(needle).into_iter().find(|at| argument.span.contains(at)) {
                return Some(argument.source.location(offset));
            }
            for reference in Reference::all_in(&argument.expression) {
                match reference {
                    Reference::Local(name) => waiting.extend(scope.local(&name)),
                    Reference::Variable(name) => {
                        waiting.extend(scope.variable(&name).into_iter().chain(scope.alternatives(&name)));
                    }
                    Reference::Key | Reference::EachValue => waiting.extend(scope.for_each()),
                    Reference::Workspace | Reference::Argument { .. } => {}
                }
            }
        }
        None
    }

    /// Makes the effective `ignore_changes` include the argument. The text is empty if it already does.
    pub fn edit_to_ignore(&self, argument: &str) -> Edit {
        ignore::edit(self.scope.module, self.section, argument)
    }
}

impl fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Block({})", self.location())
    }
}
