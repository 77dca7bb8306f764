//! The configuration that was planned, and what it says of each resource's provider.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::references::ArgumentReferences;
use super::{Plan, References};
use crate::config::ProviderArgument;
use crate::state::Address;
use crate::stores::{ProviderName, Store};

/// An outline has none.
#[derive(Default)]
pub(super) struct ShownProviders {
    by_key: BTreeMap<String, ShownProvider>,
    /// Each resource's key, by its address without instance keys.
    keys: HashMap<String, String>,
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
    full_name: String,
    alias: Option<String>,
    version_constraint: Option<String>,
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

impl ShownConfiguration {
    pub(super) fn read(self) -> (ShownProviders, References) {
        let (mut keys, mut blocks) = (HashMap::default(), Vec::new());
        let mut modules = vec![(String::new(), self.root_module)];
        while let Some((prefix, module)) = modules.pop() {
            for resource in module.resources {
                let address = format!("{prefix}{}", resource.address);
                keys.insert(address.clone(), resource.provider_config_key);
                blocks.push((address, by_argument(&resource.expressions)));
            }
            for (name, call) in module.module_calls {
                blocks.push((format!("{prefix}module.{name}"), by_argument(&call.expressions)));
                modules.push((format!("{prefix}module.{name}."), call.module));
            }
        }
        (ShownProviders { by_key: self.provider_config, keys }, blocks.into_iter().collect())
    }
}

impl Plan {
    /// The provider configuration that this instance uses. `None` where the plan does not show it.
    pub fn provider(&self, store: Store, address: &Address) -> Option<ProviderName> {
        self.providers.of(address).map(|provider| provider.name(store))
    }

    /// Which releases of that provider the configuration allows, as in `~> 6.0`.
    pub fn provider_constraint(&self, address: &Address) -> Option<&str> {
        self.providers.of(address)?.version_constraint.as_deref()
    }

    /// An argument of that provider. It may be a path, as in `assume_role.0.role_arn`.
    pub fn provider_argument(&self, address: &Address, argument: &str) -> Option<ProviderArgument> {
        self.providers.of(address)?.argument(argument)
    }
}

impl ShownProviders {
    /// The instance's provider configuration, as a state spells it.
    pub(super) fn address_of(&self, address: &Address) -> String {
        let Some(provider) = self.of(address) else { return String::new() };
        let module = provider.module_address.as_ref().map(|path| format!("{path}.")).unwrap_or_default();
        let alias = provider.alias.as_ref().map(|alias| format!(".{alias}")).unwrap_or_default();
        format!("{module}provider[\"{}\"]{alias}", provider.full_name)
    }

    fn of(&self, address: &Address) -> Option<&ShownProvider> {
        self.by_key.get(self.keys.get(&address.in_configuration())?)
    }
}

impl ShownProvider {
    fn name(&self, store: Store) -> ProviderName {
        let modules = self.module_address.iter().flat_map(|path| path.split('.').skip(1).step_by(2));
        ProviderName::new(store, modules, self.alias.as_deref())
    }

    /// The JSON shows `var.team` and `"teams/${var.team}"` alike, so only a constant is known.
    fn argument(&self, argument: &str) -> Option<ProviderArgument> {
        let mut steps = argument.split('.');
        let mut expression = self.expressions.get(steps.next()?).unwrap_or(&Value::Null);
        for step in steps {
            if expression.get("references").is_some() {
                return Some(ProviderArgument::Unknown);
            }
            let outer = expression.get("constant_value").unwrap_or(expression);
            if step == "*" && !outer.is_null() {
                let is_constant = expression.get("constant_value").is_some();
                return Some(if is_constant {
                    ProviderArgument::Known(outer.to_string())
                } else {
                    ProviderArgument::Unknown
                });
            }
            expression = step.parse::<usize>().map_or(&outer[step], |index| &outer[index]);
        }
        Some(match expression.get("constant_value").unwrap_or(expression) {
            Value::Null => ProviderArgument::Absent,
            Value::String(text) if text.is_empty() => ProviderArgument::Absent,
            Value::String(text) => ProviderArgument::Known(text.clone()),
            Value::Bool(flag) => ProviderArgument::Known(flag.to_string()),
            _ => ProviderArgument::Unknown,
        })
    }
}

fn by_argument(expressions: &Map<String, Value>) -> ArgumentReferences {
    let listed = |(name, expression): (&String, _)| (name.clone(), references(expression).map(str::to_owned).collect());
    expressions.iter().map(listed).collect()
}

fn references(expression: &Value) -> impl Iterator<Item = &str> {
    expression["references"].as_array().into_iter().flatten().filter_map(Value::as_str)
}
