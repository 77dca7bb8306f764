//! Which `provider` block a resource uses, and what that block says.

use hcl_edit::expr::{Expression, ObjectKey, TraversalOperator};

use super::evaluate::Evaluator;
use super::scope::Scope;
use super::{Block, Config, value};
use crate::state::ModuleStep;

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
        self.argument_of_provider(module, name, argument).unwrap_or(ProviderArgument::Unknown)
    }

    fn argument_of_provider(
        &self,
        mut path: &[ModuleStep],
        mut name: String,
        argument: &str,
    ) -> Option<ProviderArgument> {
        loop {
            let scope = Scope::of(self, path)?;
            // In a child module, a block with nothing but an alias stands for the provider that is passed in.
            let is_configured = |key: &String| key != "alias" && key != "version";
            let section = scope.module.providers.get(&name);
            if let Some(section) = section.filter(|it| path.is_empty() || it.arguments.keys().any(is_configured)) {
                let Some(given) = section.arguments.get(argument) else { return Some(ProviderArgument::Absent) };
                let value = Evaluator::new(self).value(&(scope, given));
                return value::text(&value)
                    .map(ProviderArgument::Known)
                    .or(value.is_null().then_some(ProviderArgument::Absent));
            }
            if scope.module.is_partial {
                return None;
            }
            let Some((step, callers)) = path.split_last() else {
                return (!name.contains('.')).then_some(ProviderArgument::Absent);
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
    /// As the block's own module spells it: `second` for `provider = vault.second`.
    pub fn provider_alias(&self) -> Option<String> {
        let name = provider_name(&self.section.arguments.get("provider")?.expression)?;
        Some(name.split_once('.')?.1.to_owned())
    }

    /// An argument of the provider that this resource uses.
    pub fn provider_argument(&self, argument: &str) -> ProviderArgument {
        let name = match self.section.arguments.get("provider") {
            Some(provider) => provider_name(&provider.expression),
            None => self.section.labels.first().and_then(|type_name| type_name.split('_').next()).map(str::to_owned),
        };
        let found = name.and_then(|name| self.scope.config.argument_of_provider(&self.scope.path, name, argument));
        found.unwrap_or(ProviderArgument::Unknown)
    }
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
