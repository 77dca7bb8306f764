//! A namespace, or a Secret in one. A state holds no cluster's address, only the name of the provider configuration.

use std::fmt;
use std::sync::Arc;

use crate::stores::scanner::is_word;
use crate::stores::{self, Class, Command, Object, ProviderName, Recovery, Store, Unlisted};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    provider: Option<ProviderName>,
    namespace: Arc<str>,
    /// `None` for the namespace itself.
    name: Option<Arc<str>>,
}

/// A DNS name, as the API server demands. No such name can change what a request asks for.
fn is_name(text: &str, punctuation: &str, longest: usize) -> bool {
    let is_end = |letter: char| letter.is_ascii_alphanumeric();
    is_word(text, punctuation, 1, longest)
        && !text.contains(|letter: char| letter.is_ascii_uppercase())
        && text.starts_with(is_end)
        && text.ends_with(is_end)
}

impl Target {
    pub fn of_namespace(namespace: &str) -> Option<Self> {
        is_name(namespace, "-", 63).then(|| Self { provider: None, namespace: namespace.into(), name: None })
    }

    pub fn of_secret(namespace: &str, name: &str) -> Option<Self> {
        Self::of_namespace(namespace)?.secret(name)
    }

    /// The Secret of this name in the same namespace.
    pub fn secret(&self, name: &str) -> Option<Self> {
        is_name(name, "-.", 253).then(|| Self { name: Some(name.into()), ..self.clone() })
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The Secret's name. `None` for a namespace.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The namespace that it is, or is in.
    pub fn whole_namespace(&self) -> Self {
        Self { name: None, ..self.clone() }
    }

    /// What follows `/api/v1/` in its URL.
    pub fn api_path(&self) -> String {
        match &self.name {
            Some(name) => format!("namespaces/{}/secrets/{name}", self.namespace),
            None => format!("namespaces/{}", self.namespace),
        }
    }
}

impl Object for Target {
    fn store(&self) -> Store {
        Store::Kubernetes
    }

    fn class(&self) -> Class {
        if self.name.is_some() { Class::Secret } else { Class::Container }
    }

    fn noun(&self) -> &'static str {
        if self.name.is_some() { "secret" } else { "namespace" }
    }

    fn short_name(&self) -> String {
        match &self.name {
            Some(name) => format!("{}/{name}", self.namespace),
            None => self.namespace.to_string(),
        }
    }

    fn with_version(&self, _: &str) -> String {
        self.to_string()
    }

    fn accepts_version(&self, _: &str) -> bool {
        false
    }

    fn unlisted(&self, _: &str, _: Option<&str>) -> Unlisted {
        Unlisted::Gone
    }

    /// A cluster keeps nothing that was deleted.
    fn recover(&self, _: &Recovery) -> Vec<Command> {
        Vec::new()
    }

    fn container(&self) -> Option<stores::Target> {
        self.name.is_some().then(|| stores::Target::Kubernetes(self.whole_namespace()))
    }

    fn accepts_unique_id(&self, uid: &str) -> bool {
        is_word(uid, "-", 1, 64)
    }

    fn has_id_of_container(&self) -> bool {
        false
    }

    fn is_absolute(&self) -> bool {
        false
    }

    fn provider(&self) -> Option<&ProviderName> {
        self.provider.as_ref()
    }

    fn located(&self, provider: Option<&ProviderName>, _: Option<&str>) -> Option<stores::Target> {
        Some(stores::Target::Kubernetes(Self { provider: Some(provider?.clone()), ..self.clone() }))
    }

    fn name_parts(&self) -> (Option<String>, String) {
        match &self.name {
            Some(name) => (Some(self.namespace.to_string()), name.to_string()),
            None => (None, self.namespace.to_string()),
        }
    }

    fn probe_for_value(&self) -> Option<Command> {
        None
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(provider) = &self.provider {
            write!(f, "{provider}:")?;
        }
        f.write_str(&self.api_path())
    }
}
