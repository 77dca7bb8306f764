//! The errors of the kubernetes provider and its API server. "Not found" and "already exists" are read by their structure.

use super::error_pattern::{ErrorPattern, Proves};
use super::noun::Noun;
use super::store_syntax::StoreSyntax;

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

const PLAIN: ErrorPattern<()> = ErrorPattern::of(());

pub(super) const PATTERNS: &[ErrorPattern<()>] = &[
    ErrorPattern {
        signs: &["namespaces \""],
        also: Some(r#"namespaces " [^"]+ " not found"#),
        noun: Some(Noun::Container),
        proves: Proves::OnlyFailure,
        why: "its namespace is not in that cluster",
        means: "That cluster has no namespace {it}. It may be deleted, or Terraform may have reached another \
                cluster.",
        next: "Check the context. If it is right, create the namespace again, and then apply.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["unable to create new content in namespace"],
        noun: Some(Noun::Container),
        proves: Proves::OnlyFailure,
        why: "its namespace is being deleted",
        means: "The namespace {it} is being deleted, with every secret in it. That cannot be stopped.",
        next: "Save any secret that you still need. Wait until the namespace is gone, and then run `tfmend guard`.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["The Secret \""],
        also: Some(r#"The Secret " [^"]+ " does not exist"#),
        proves: Proves::OnlyFailure,
        why: "the secret that it writes into was not found",
        means: "This resource only writes keys into {it}, and the cluster has no such secret.",
        next: "Check the context and the namespace. Create the secret first, and then apply.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["field is immutable when `immutable` is set"],
        also: Some(r#"Secret " [^"]+ " is invalid"#),
        proves: Proves::OnlyFailure,
        why: "the secret is immutable",
        means: "The secret {it} is immutable, so the cluster refused the new data. The live data is unchanged.",
        next: "Find out who made it immutable. A replacement deletes the live data, so run `tfmend guard` first.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["Another client is managing a field Terraform tried to update"],
        also: Some(r"\.data\."),
        proves: Proves::OnlyFailure,
        why: "someone else has written one of its keys",
        means: "Another client has written a key that Terraform wants to change. That may be a rotation.",
        next: "Put the live value in the configuration. Do not set force = true: that writes the old value back.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["resource \"secrets\" in API group"],
        proves: Proves::OnlyFailure,
        why: "the cluster refused the request",
        means: "Terraform's role lacks a permission on secrets. That does not show that anything is absent.",
        next: "Check the role with `kubectl auth can-i --list`, and remove nothing.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["\"http://localhost/api/v1/namespaces/"],
        proves: Proves::OnlyFailure,
        why: "the provider was given no cluster",
        means: "The provider had no cluster's address, and tried localhost. That says nothing about any secret.",
        next: "Set config_path or KUBE_CONFIG_PATH, and remove nothing. If the plan replaces the cluster, apply that \
               first.",
        detail: "The provider does not read KUBECONFIG.",
        ..PLAIN
    },
];
