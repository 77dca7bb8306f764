//! Which `provider` block a resource uses, and what that block says.

use hcl::Value;
use hcl_edit::expr::{Expression, ObjectKey, TraversalOperator};

use super::evaluate::Evaluator;
use super::scope::Scope;
use super::{Block, Config, value};
use crate::config::section::Section;
use crate::state::{Address, ModuleStep};
use crate::stores::{ProviderName, Store};

/// It has no `Debug` of its text, which may be a secret.
#[derive(Clone, PartialEq, Eq)]
pub enum ProviderArgument {
    Known(String),
    /// Not set, or null: the provider takes its default or an environment variable.
    Absent,
    Unknown,
}

impl std::fmt::Debug for ProviderArgument {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Known(_) => "Known",
            Self::Absent => "Absent",
            Self::Unknown => "Unknown",
        })
    }
}

impl Config {
    /// An argument of the provider that a module knows by this name and alias, wherever above it that is configured.
    pub fn provider_argument(
        &self,
        module: &[ModuleStep],
        provider: &str,
        alias: Option<&str>,
        argument: &str,
    ) -> ProviderArgument {
        let name = alias.map_or_else(|| provider.to_owned(), |alias| format!("{provider}.{alias}"));
        self.argument_of_provider(module, name, argument, &mut Evaluator::new(self))
            .unwrap_or(ProviderArgument::Unknown)
    }

    fn argument_of_provider<'a>(
        &'a self,
        path: &[ModuleStep],
        name: String,
        argument: &str,
        evaluator: &mut Evaluator<'a>,
    ) -> Option<ProviderArgument> {
        let (scope, _, section) = self.provider_block(path, name)?;
        Some(section.map_or(ProviderArgument::Absent, |section| read(&scope, section, argument, evaluator)))
    }

    /// The module that configures the provider, the provider's name there, and its block if it has one.
    fn provider_block(
        &self,
        mut path: &[ModuleStep],
        mut name: String,
    ) -> Option<(Scope<'_>, String, Option<&Section>)> {
        loop {
            let scope = Scope::of(self, path)?;
            // In a child module, a block with nothing but an alias stands for the provider that is passed in.
            let is_configured = |it: &Section| {
                !it.blocks.is_empty() || it.arguments.keys().any(|key| key != "alias" && key != "version")
            };
            if let Some(section) = scope.module.providers.get(&name).filter(|it| path.is_empty() || is_configured(it)) {
                return Some((scope, name, Some(section)));
            }
            if scope.module.is_partial {
                return None;
            }
            let Some((step, callers)) = path.split_last() else {
                return (!name.contains('.')).then_some((scope, name, None));
            };
            let call = Scope::of(self, callers)?.module.calls.get(&*step.name)?;
            let passed = match call.arguments.get("providers") {
                Some(providers) => providers.expression.as_object()?.iter().find(|(key, _)| match key {
                    ObjectKey::Ident(key) => key.as_str() == name,
                    ObjectKey::Expression(key) => provider_name(key).is_some_and(|key| key == name),
                }),
                None => None,
            };
            match passed {
                Some((_, outer)) => name = provider_name(outer.expr())?,
                // Only a default provider is inherited.
                None if name.contains('.') => return None,
                None => {}
            }
            path = callers;
        }
    }
}

impl Block<'_> {
    /// The provider configuration that this resource uses, wherever above it that is.
    pub fn provider(&self, store: Store) -> Option<ProviderName> {
        let (scope, name, _) = self.scope.config.provider_block(&self.scope.path, self.local_provider()?)?;
        Some(ProviderName::new(
            store,
            scope.path.iter().map(|step| &*step.name),
            name.split_once('.').map(|(_, alias)| alias),
        ))
    }

    /// An argument of that provider. It may be a path, as in `assume_role.0.role_arn`.
    pub fn provider_argument(&self, argument: &str) -> ProviderArgument {
        self.provider_argument_given(argument, &|_, _| None)
    }

    /// The same, where `attributes` gives those of other instances.
    pub fn provider_argument_given(
        &self,
        argument: &str,
        attributes: &dyn Fn(&Address, &str) -> Option<serde_json::Value>,
    ) -> ProviderArgument {
        let resolve = |address: &Address, name: &str| hcl::to_value(attributes(address, name)?).ok();
        let (config, mut evaluator) = (self.scope.config, Evaluator::resolving(self.scope.config, &resolve));
        let found = self
            .local_provider()
            .and_then(|name| config.argument_of_provider(&self.scope.path, name, argument, &mut evaluator));
        found.unwrap_or(ProviderArgument::Unknown)
    }

    fn local_provider(&self) -> Option<String> {
        match self.section.arguments.get("provider") {
            Some(provider) => provider_name(&provider.expression),
            None => self.section.labels.first().and_then(|type_name| type_name.split('_').next()).map(str::to_owned),
        }
    }
}

/// A path that ends at a block is `Unknown` if there is such a block.
fn read<'a>(scope: &Scope<'a>, section: &'a Section, path: &str, evaluator: &mut Evaluator<'a>) -> ProviderArgument {
    let mut steps = path.splitn(3, '.');
    let name = steps.next().unwrap_or_default();
    if let Some(given) = section.arguments.get(name) {
        return within(&evaluator.value(&(scope.clone(), given)), path.split('.').skip(1));
    }
    let mut blocks = Vec::new();
    for block in section.blocks.iter().filter(|block| block.produces() == name) {
        let repeats = block.arguments.get("for_each").filter(|_| block.kind == "dynamic");
        let count = |all: &Value| value::items(all).map(|it| it.len()).or(value::entries(all).map(|it| it.len()));
        match repeats.map(|argument| count(&evaluator.value(&(scope.clone(), argument)))) {
            None => blocks.push(block),
            Some(Some(0)) => {}
            Some(Some(1)) => blocks.extend(block.nested("content")),
            Some(_) => return ProviderArgument::Unknown,
        }
    }
    match (blocks.get(steps.next().and_then(|index| index.parse().ok()).unwrap_or(0)), steps.next()) {
        (None, _) => ProviderArgument::Absent,
        (Some(block), Some(rest)) => read(scope, block, rest, evaluator),
        (Some(_), None) => ProviderArgument::Unknown,
    }
}

/// JSON syntax gives a block as an object, or as a list of objects.
fn within<'p>(value: &Value, mut steps: impl Iterator<Item = &'p str>) -> ProviderArgument {
    let Some(step) = steps.next().filter(|_| !value.is_null()) else {
        return match value::text(value) {
            // The providers take an empty text for an argument that is not set.
            Some(text) if text.is_empty() => ProviderArgument::Absent,
            Some(text) => ProviderArgument::Known(text),
            None if value.is_null() => ProviderArgument::Absent,
            None => ProviderArgument::Unknown,
        };
    };
    if step == "*" {
        let json = serde_json::to_string(value).ok().filter(|_| value::is_wholly_known(value));
        return json.map_or(ProviderArgument::Unknown, ProviderArgument::Known);
    }
    let inner = match (value::items(value), value::entries(value), step.parse::<usize>()) {
        (Some(items), _, Ok(index)) => items.get(index),
        (_, Some(_), Ok(index)) => Some(value).filter(|_| index == 0),
        (_, Some(entries), Err(_)) => entries.get(step),
        _ => return ProviderArgument::Unknown,
    };
    inner.map_or(ProviderArgument::Absent, |inner| within(inner, steps))
}

/// `vault` or `vault.second`. OpenTofu's `aws.regional[each.key]` gives the name without the key.
fn provider_name(expression: &Expression) -> Option<String> {
    match expression {
        Expression::Variable(name) => Some(name.as_str().to_owned()),
        Expression::String(name) => Some(name.as_str().to_owned()),
        Expression::Traversal(traversal) => match traversal.operators.first()?.value() {
            TraversalOperator::GetAttr(alias) => {
                Some(format!("{}.{}", traversal.expr.as_variable()?.as_str(), alias.as_str()))
            }
            _ => None,
        },
        _ => None,
    }
}
