//! What a plan tells of the configuration: each resource's provider, and what its arguments refer to.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Plan;
use crate::config::ProviderArgument;
use crate::state::{Address, Key, Selector};
use crate::stores::{ProviderName, Store};

/// Terraform refuses modules that call each other; this ends a plan that was made up.
const DEPTH_LIMIT: usize = 64;

/// By address without keys, as a state's `dependencies` spell it.
#[derive(Default)]
pub struct Configuration {
    providers: BTreeMap<String, ShownProvider>,
    resources: HashMap<String, ShownResource>,
    /// The arguments of each module call.
    calls: HashMap<String, Map<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ShownConfiguration {
    provider_config: BTreeMap<String, ShownProvider>,
    root_module: ConfiguredModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShownProvider {
    alias: Option<String>,
    module_address: Option<String>,
    expressions: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfiguredModule {
    resources: Vec<ShownResource>,
    module_calls: BTreeMap<String, ShownCall>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShownCall {
    expressions: Map<String, Value>,
    module: ConfiguredModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShownResource {
    address: String,
    provider_config_key: String,
    expressions: Map<String, Value>,
}

impl From<ShownConfiguration> for Configuration {
    fn from(shown: ShownConfiguration) -> Self {
        let mut configuration = Self { providers: shown.provider_config, ..Self::default() };
        let mut modules = vec![(String::new(), shown.root_module)];
        while let Some((prefix, module)) = modules.pop() {
            let in_full = |resource: ShownResource| (format!("{prefix}{}", resource.address), resource);
            configuration.resources.extend(module.resources.into_iter().map(in_full));
            for (name, call) in module.module_calls {
                configuration.calls.insert(format!("{prefix}module.{name}."), call.expressions);
                modules.push((format!("{prefix}module.{name}."), call.module));
            }
        }
        configuration
    }
}

impl Configuration {
    /// The resources and data sources that these arguments are computed from, through module inputs too.
    /// A plan does not show what a local value holds, so there may be more.
    pub fn sources(&self, address: &Address, arguments: &[&str]) -> Vec<String> {
        let resource = self.resources.get(&address.in_configuration());
        let expressions = arguments.iter().filter_map(|argument| resource?.expressions.get(*argument));
        let mut waiting: Vec<_> = expressions.map(|it| (address.module.len().min(DEPTH_LIMIT), it)).collect();
        let (mut sources, mut seen_inputs) = (Vec::new(), Vec::new());
        while let Some((depth, expression)) = waiting.pop() {
            let prefix: String = address.module[..depth].iter().map(|step| format!("module.{}.", step.name)).collect();
            for reference in references(expression) {
                match (reference.strip_prefix("var."), Selector::parse_prefix(reference)) {
                    (Some(input), _) if depth > 0 && !seen_inputs.contains(&(depth, input)) => {
                        seen_inputs.push((depth, input));
                        let given = self.calls.get(&prefix).and_then(|call| call.get(input));
                        waiting.extend(given.map(|expression| (depth - 1, expression)));
                    }
                    (None, Some((Selector::Resource(source), _))) => {
                        sources.push(format!("{prefix}{}", Address { key: Key::None, ..source }));
                    }
                    _ => {}
                }
            }
        }
        sources.retain(|source| self.resources.contains_key(source));
        sources
    }
}

impl Plan {
    fn provider_of(&self, address: &Address) -> Option<&ShownProvider> {
        let resource = self.configuration.resources.get(&address.in_configuration())?;
        self.configuration.providers.get(&resource.provider_config_key)
    }

    /// The provider configuration that this instance uses. `None` where the plan does not show it.
    pub fn provider(&self, store: Store, address: &Address) -> Option<ProviderName> {
        let provider = self.provider_of(address)?;
        let modules = provider.module_address.iter().flat_map(|path| path.split('.').skip(1).step_by(2));
        Some(ProviderName::new(store, modules, provider.alias.as_deref()))
    }

    /// An argument of that provider. It may be a path, as in `assume_role.0.role_arn`.
    pub fn provider_argument(&self, address: &Address, argument: &str) -> Option<ProviderArgument> {
        let (provider, mut steps) = (self.provider_of(address)?, argument.split('.'));
        let mut expression = provider.expressions.get(steps.next()?).unwrap_or(&Value::Null);
        for step in steps {
            if expression.get("references").is_some() {
                return Some(ProviderArgument::Unknown);
            }
            let outer = expression.get("constant_value").unwrap_or(expression);
            expression = step.parse::<usize>().map_or(&outer[step], |index| &outer[index]);
        }
        let variable = || match references(expression).collect::<Vec<_>>()[..] {
            [only] if provider.module_address.is_none() => self.variables.get(only.strip_prefix("var.")?),
            _ => None,
        };
        Some(match expression.get("constant_value").or_else(variable).unwrap_or(expression) {
            Value::Null => ProviderArgument::Absent,
            Value::String(text) if text.is_empty() => ProviderArgument::Absent,
            Value::String(text) => ProviderArgument::Known(text.clone()),
            Value::Bool(flag) => ProviderArgument::Known(flag.to_string()),
            _ => ProviderArgument::Unknown,
        })
    }
}

fn references(expression: &Value) -> impl Iterator<Item = &str> {
    expression["references"].as_array().into_iter().flatten().filter_map(Value::as_str)
}
