//! What the errors of the kubernetes provider name, and what to say about them.

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use crate::evidence::log::{ErrorClass, NamedParts, Noun};
use crate::stores::{Class, Reference, Store, Target, Version, find_resource_type, is_made_of};

pub struct KubernetesErrors;

impl StoreErrors for KubernetesErrors {
    /// An error gives a Secret's name without its namespace, so only a namespace is ever spelled out.
    fn reference_in(&self, parts: &NamedParts, context: &LogContext) -> Option<Reference> {
        let name = parts.name.as_deref().filter(|_| parts.noun == Some(Noun::Container))?;
        let [namespace] = context.targets_spelled(Store::Kubernetes, name) else { return None };
        Some(Reference::new(namespace.clone(), Version::Whole))
    }

    fn bare_name_is_unique(&self) -> bool {
        false
    }

    fn bare_names(&self, target: &Target) -> Vec<String> {
        vec![target.name_parts().1]
    }

    fn import_id(&self, error: &PlacedError) -> Option<String> {
        let (name, type_name) = (error.matched.named.name.as_deref()?, error.type_name()?);
        find_resource_type(type_name)?;
        if type_name.starts_with("kubernetes_namespace") {
            return Some(name.to_owned());
        }
        if let Some(secret) = error.target().filter(|target| target.class() == Class::Secret) {
            return Some(secret.short_name());
        }
        Some(format!("{}/{name}", namespace_of(error)?))
    }

    fn hint(&self, error: &PlacedError) -> Option<String> {
        let is_about_existence = matches!(error.class(), ErrorClass::NotFound | ErrorClass::Exists);
        let type_name = error.type_name().filter(|_| is_about_existence && error.matched.is_general())?;
        let kind = type_name.trim_end_matches("_v1").strip_prefix("kubernetes_")?;
        if !["secret", "config_map", "service_account"].contains(&kind) {
            return None;
        }
        let place = namespace_of(error).map_or("--all-namespaces".to_owned(), |name| format!("--namespace={name}"));
        Some(format!("`kubectl get {}s {place}` shows whether it exists.", kind.replace('_', "")))
    }
}

/// The failed instance's namespace, by the state or else by the configuration.
fn namespace_of(error: &PlacedError) -> Option<String> {
    const ARGUMENT: &str = "metadata.0.namespace";
    let namespace = match error.instances.first() {
        Some(&instance) => error.context.state.attributes(instance).argument(ARGUMENT).as_str()?.to_owned(),
        None => error.configured(ARGUMENT)?,
    };
    (is_made_of(&namespace, "-") && !namespace.starts_with('-')).then_some(namespace)
}
