//! What the arguments of a plan's resources refer to.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::state::{Address, Key, Mode, Selector};

/// Terraform refuses modules that call each other; this ends a plan that was made up.
const DEPTH_LIMIT: usize = 64;

/// By the argument's name: such references as `var.name`, `random_password.db` and `data.aws_region.current`.
pub(super) type ArgumentReferences = BTreeMap<String, Vec<String>>;

/// For each resource and module call, by its address without keys, as a state's `dependencies` spell it.
#[derive(Default)]
pub struct References(HashMap<String, ArgumentReferences>);

impl FromIterator<(String, ArgumentReferences)> for References {
    fn from_iter<T: IntoIterator<Item = (String, ArgumentReferences)>>(blocks: T) -> Self {
        Self(blocks.into_iter().collect())
    }
}

impl References {
    /// The resources and data sources that these arguments are computed from, through module inputs too.
    /// A plan does not show what a local value holds, so there may be more.
    pub fn sources(&self, address: &Address, arguments: &[&str]) -> Vec<String> {
        let (resource, depth) = (address.in_configuration(), address.module.len().min(DEPTH_LIMIT));
        let mut waiting: Vec<_> = arguments.iter().map(|argument| (depth, self.of(&resource, argument))).collect();
        let (mut sources, mut seen_inputs) = (Vec::new(), Vec::new());
        while let Some((depth, references)) = waiting.pop() {
            let prefix: String = address.module[..depth].iter().map(|step| format!("module.{}.", step.name)).collect();
            for reference in references {
                match (reference.strip_prefix("var."), Selector::parse_prefix(reference)) {
                    (Some(input), _) if depth > 0 && !seen_inputs.contains(&(depth, input)) => {
                        seen_inputs.push((depth, input));
                        waiting.push((depth - 1, self.of(prefix.trim_end_matches('.'), input)));
                    }
                    (None, Some((Selector::Resource(source), _))) if source.mode != Mode::Ephemeral => {
                        sources.push(format!("{prefix}{}", Address { key: Key::None, ..source }));
                    }
                    _ => {}
                }
            }
        }
        sources.retain(|source| self.0.contains_key(source));
        sources
    }

    /// Whether the plan shows the instance's block, and that block does not set this argument.
    pub fn is_left_out(&self, address: &Address, argument: &str) -> bool {
        self.0.get(&address.in_configuration()).is_some_and(|arguments| !arguments.contains_key(argument))
    }

    fn of(&self, block: &str, argument: &str) -> &[String] {
        self.0.get(block).and_then(|arguments| arguments.get(argument)).map_or(&[], Vec::as_slice)
    }
}
