//! The address of a provider configuration, as a state records it.

use std::fmt;

use super::ModuleStep;
use super::address::{is_identifier, module_path, parse_module};

const TERRAFORM_HOST: &str = "registry.terraform.io";
const OPENTOFU_HOST: &str = "registry.opentofu.org";
/// In place of a namespace, for what Terraform 0.12 has written.
const LEGACY_NAMESPACE: &str = "-";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderSource {
    /// `None` stands for the program's own registry.
    host: Option<String>,
    namespace: String,
    pub type_name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderAddress {
    pub module: Vec<ModuleStep>,
    pub source: ProviderSource,
    /// With its dot, and with OpenTofu's key.
    alias: String,
}

impl ProviderSource {
    /// As `required_providers` has it: `[HOST/][NAMESPACE/]TYPE`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let (host, namespace, type_name) = match Vec::from_iter(text.split('/'))[..] {
            [type_name] => (None, "hashicorp", type_name),
            [namespace, type_name] => (None, namespace, type_name),
            [host, namespace, type_name] => (Some(host), namespace, type_name),
            _ => return None,
        };
        let is_made_of = |part: &str, signs: &str| {
            !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || signs.contains(it))
        };
        let is_valid = host.is_none_or(|host| is_made_of(host, "-.:"))
            && is_made_of(namespace, "-_")
            && is_made_of(type_name, "-_");
        is_valid.then(|| Self { host: host.map(Into::into), namespace: namespace.into(), type_name: type_name.into() })
    }

    pub fn is_legacy(&self) -> bool {
        self.namespace == LEGACY_NAMESPACE
    }

    /// Whether what the operator has typed names the recorded source.
    pub fn selects(&self, recorded: &Self) -> bool {
        let is_same_host = match &self.host {
            Some(host) => host == recorded.host(),
            None => [TERRAFORM_HOST, OPENTOFU_HOST].contains(&recorded.host()),
        };
        is_same_host && (&self.namespace, &self.type_name) == (&recorded.namespace, &recorded.type_name)
    }

    fn host(&self) -> &str {
        self.host.as_deref().unwrap_or(TERRAFORM_HOST)
    }
}

impl ProviderAddress {
    pub fn parse(text: &str) -> Option<Self> {
        let (module, source, alias) = match text.split_once("provider[\"") {
            Some((module, rest)) => {
                let (source, alias) = rest.split_once("\"]")?;
                (module, ProviderSource::parse(source)?, alias)
            }
            None => {
                let (module, rest) = text.rsplit_once("provider.")?;
                let (type_name, alias) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
                (module, ProviderSource::parse(&format!("{LEGACY_NAMESPACE}/{type_name}"))?, alias)
            }
        };
        let module = if module.is_empty() { Vec::new() } else { parse_module(module.strip_suffix('.')?)? };
        Some(Self { module, source, alias: alias.to_owned() })
    }

    pub fn alias(&self) -> Option<&str> {
        self.alias.strip_prefix('.')?.split('[').next().filter(|alias| is_identifier(alias))
    }

    /// A source without a host stays in OpenTofu's registry, if that is where this one is.
    pub fn with_source(&self, source: &ProviderSource) -> Self {
        let own = if self.source.host() == OPENTOFU_HOST { OPENTOFU_HOST } else { TERRAFORM_HOST };
        let host = source.host.clone().or(Some(own.to_owned()));
        Self { source: ProviderSource { host, ..source.clone() }, ..self.clone() }
    }

    pub fn is_same_configuration(&self, other: &Self) -> bool {
        (&self.module, &self.alias) == (&other.module, &other.alias)
    }
}

impl fmt::Display for ProviderSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.host.iter().try_for_each(|host| write!(f, "{host}/"))?;
        write!(f, "{}/{}", self.namespace, self.type_name)
    }
}

impl fmt::Display for ProviderAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.module.is_empty() {
            write!(f, "{}.", module_path(&self.module))?;
        }
        write!(f, "provider[\"{}\"]{}", self.source, self.alias)
    }
}
