//! What each argument refers to directly, in the spelling of a plan's JSON.

use std::collections::BTreeMap;

use hcl_edit::expr::{Traversal, TraversalOperator};
use hcl_edit::visit::{self, Visit};

use super::Config;
use super::section::{Argument, Section};
use crate::state::Mode;

/// By the argument's name: such references as `var.name`, `random_password.db` and `data.aws_region.current`.
pub type ArgumentReferences = BTreeMap<String, Vec<String>>;

impl Config {
    /// For each resource and module call of a configuration from `read_called`, by its address without keys.
    pub fn references(&self) -> Vec<(String, ArgumentReferences)> {
        let mut blocks = Vec::new();
        for (calls, folder) in &self.installed {
            let Some(module) = self.modules.get(folder) else { continue };
            let prefix: String = calls.split_terminator('.').map(|call| format!("module.{call}.")).collect();
            for mode in [Mode::Managed, Mode::Data] {
                let word = mode.prefix();
                let listed = |(type_name, name, it)| (format!("{prefix}{word}{type_name}.{name}"), by_argument(it));
                blocks.extend(module.blocks(mode).map(listed));
            }
            blocks
                .extend(module.calls.iter().map(|(name, call)| (format!("{prefix}module.{name}"), by_argument(call))));
        }
        blocks
    }
}

fn by_argument(section: &Section) -> ArgumentReferences {
    section.arguments.iter().map(|(name, argument)| (name.clone(), referred(argument))).collect()
}

fn referred(argument: &Argument) -> Vec<String> {
    struct Referred(Vec<String>);
    impl Visit for Referred {
        fn visit_traversal(&mut self, traversal: &Traversal) {
            self.0.extend(subject(traversal));
            visit::visit_traversal(self, traversal);
        }
    }
    let mut found = Referred(Vec::new());
    found.visit_expr(&argument.expression);
    found.0
}

/// The names that a traversal starts with, up to a key or an attribute.
fn subject(traversal: &Traversal) -> Option<String> {
    let root = traversal.expr.as_variable()?.as_str();
    let name = |at: usize| match traversal.operators.get(at)?.value() {
        TraversalOperator::GetAttr(name) => Some(name.as_str()),
        _ => None,
    };
    Some(if root == "data" { format!("data.{}.{}", name(0)?, name(1)?) } else { format!("{root}.{}", name(0)?) })
}
