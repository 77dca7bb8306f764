//! What the errors of the kubernetes provider name, and what to say about them.

use super::context::LogContext;
use super::placed::PlacedError;
use super::store_errors::StoreErrors;
use super::wording::ErrorWording;
use crate::evidence::log::kubernetes::KubernetesError;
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

pub fn wording(kind: KubernetesError) -> &'static ErrorWording {
    match kind {
        KubernetesError::NoNamespace => &NO_NAMESPACE,
        KubernetesError::NamespaceTerminating => &NAMESPACE_TERMINATING,
        KubernetesError::NoSecretForKeys => &NO_SECRET_FOR_KEYS,
        KubernetesError::Immutable => &IMMUTABLE,
        KubernetesError::KeyOfOtherManager => &KEY_OF_OTHER_MANAGER,
        KubernetesError::Forbidden => &FORBIDDEN,
        KubernetesError::NoClusterConfigured => &NO_CLUSTER_CONFIGURED,
    }
}

const NO_NAMESPACE: ErrorWording = ErrorWording {
    why: "its namespace is not in that cluster",
    means: "That cluster has no namespace {it}. It may be deleted, or Terraform may have reached another cluster.",
    next: "Check the context. If it is right, create the namespace again, and then apply.",
    detail: "",
};

const NAMESPACE_TERMINATING: ErrorWording = ErrorWording {
    why: "its namespace is being deleted",
    means: "The namespace {it} is being deleted, with every secret in it. That cannot be stopped.",
    next: "Save any secret that you still need. Wait until the namespace is gone, and then run `tfmend guard`.",
    detail: "",
};

const NO_SECRET_FOR_KEYS: ErrorWording = ErrorWording {
    why: "the secret that it writes into was not found",
    means: "This resource only writes keys into {it}, and the cluster has no such secret.",
    next: "Check the context and the namespace. Create the secret first, and then apply.",
    detail: "",
};

const IMMUTABLE: ErrorWording = ErrorWording {
    why: "the secret is immutable",
    means: "The secret {it} is immutable, so the cluster refused the new data. The live data is unchanged.",
    next: "Find out who made it immutable. A replacement deletes the live data, so run `tfmend guard` first.",
    detail: "",
};

const KEY_OF_OTHER_MANAGER: ErrorWording = ErrorWording {
    why: "someone else has written one of its keys",
    means: "Another client has written a key that Terraform wants to change. That may be a rotation.",
    next: "Put the live value in the configuration. Do not set force = true: that writes the old value back.",
    detail: "",
};

const FORBIDDEN: ErrorWording = ErrorWording {
    why: "the cluster refused the request",
    means: "Terraform's role lacks a permission on secrets. That does not show that anything is absent.",
    next: "Check the role with `kubectl auth can-i --list`, and remove nothing.",
    detail: "",
};

const NO_CLUSTER_CONFIGURED: ErrorWording = ErrorWording {
    why: "the provider was given no cluster",
    means: "The provider had no cluster's address, and tried localhost. That says nothing about any secret.",
    next: "Set config_path or KUBE_CONFIG_PATH, and remove nothing. If the plan replaces the cluster, apply that first.",
    detail: "The provider does not read KUBECONFIG.",
};
