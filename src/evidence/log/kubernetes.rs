//! The errors of the kubernetes provider and its API server. "Not found" and "already exists" are read by their structure.

use super::error_pattern::{ErrorPattern, Proves};
use super::noun::Noun;
use super::store_syntax::StoreSyntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KubernetesError {
    NoNamespace,
    NamespaceTerminating,
    NoSecretForKeys,
    Immutable,
    KeyOfOtherManager,
    Forbidden,
    NoClusterConfigured,
}

pub(super) struct KubernetesSyntax;

impl StoreSyntax for KubernetesSyntax {
    fn parts(&self) -> &'static [&'static str] {
        PARTS
    }

    fn name_punctuation(&self) -> &'static str {
        "-."
    }
}

const PARTS: &[&str] = &[
    r#"unable to create new content in namespace (?<it> [a-z0-9-]+? ) because it is being"#,
    r#"(?<noun> [Ss]ecret ) s? " (?<it> [^"]+ ) ""#,
    r#"namespaces " (?<it> [^"]+ ) ""#,
    r#"/api/v1/namespaces/ [a-z0-9-]+ / (?<noun> secret ) s/ (?<it> [a-z0-9.-]+ ) ""#,
];

const fn failure(kind: KubernetesError, signs: &'static [&'static str]) -> ErrorPattern<KubernetesError> {
    ErrorPattern { signs, proves: Proves::OnlyFailure, ..ErrorPattern::of(kind) }
}

pub(super) const PATTERNS: &[ErrorPattern<KubernetesError>] = &[
    ErrorPattern {
        also: Some(r#"namespaces " [^"]+ " not found"#),
        noun: Some(Noun::Container),
        ..failure(KubernetesError::NoNamespace, &["namespaces \""])
    },
    ErrorPattern {
        noun: Some(Noun::Container),
        ..failure(KubernetesError::NamespaceTerminating, &["unable to create new content in namespace"])
    },
    ErrorPattern {
        also: Some(r#"The Secret " [^"]+ " does not exist"#),
        ..failure(KubernetesError::NoSecretForKeys, &["The Secret \""])
    },
    ErrorPattern {
        also: Some(r#"Secret " [^"]+ " is invalid"#),
        ..failure(KubernetesError::Immutable, &["field is immutable when `immutable` is set"])
    },
    ErrorPattern {
        also: Some(r"\.data\."),
        ..failure(KubernetesError::KeyOfOtherManager, &["Another client is managing a field Terraform tried to update"])
    },
    failure(KubernetesError::Forbidden, &["resource \"secrets\" in API group"]),
    failure(KubernetesError::NoClusterConfigured, &["\"http://localhost/api/v1/namespaces/"]),
];
