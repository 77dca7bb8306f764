//! The errors of the google provider and Secret Manager.

use super::error_pattern::{ErrorPattern, Proves};
use super::store_syntax::StoreSyntax;
use crate::evidence::Health;

pub(super) struct GoogleSyntax;

impl StoreSyntax for GoogleSyntax {
    fn parts(&self) -> &'static [&'static str] {
        PARTS
    }

    fn name_punctuation(&self) -> &'static str {
        "/_+=.@-"
    }
}

const PARTS: &[&str] = &[r#"['"\[] (?<it> projects/ [^'"\]]+ ) ['"\]]"#];

const PLAIN: ErrorPattern<()> = ErrorPattern::of(());

pub(super) const PATTERNS: &[ErrorPattern<()>] = &[
    ErrorPattern {
        signs: &["is in DESTROYED state", "current state is: DESTROYED"],
        proves: Proves::Version(Health::Destroyed),
        means: "Google has permanently destroyed {it}. There may be a newer version.",
        next: "Look for a newer version with --live before you forget anything.",
        detail: "If an apply re-creates the old version, that becomes `latest`.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["is in DISABLED state", "current state is: DISABLED"],
        proves: Proves::Version(Health::Disabled),
        means: "Someone has disabled {it}.",
        next: "Enable {it}, unless it was disabled on purpose.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["not found or has no versions"],
        proves: Proves::OnlyFailure,
        why: "not found, or without a version",
        means: "Nothing could be read from {it}, which may be empty, deleted, or in another project.",
        next: "Check the project, then the secret with --live.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["or it may not exist"],
        also: Some("Permission .+ denied"),
        proves: Proves::OnlyFailure,
        why: "403: Google denied access",
        means: "Google denied access to {it}. It adds \"or it may not exist\" to every refusal, so that shows no \
                deletion.",
        next: "Restore the role of Terraform's identity, and remove nothing.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["already exists"],
        also: Some(r"Secret \[ [^\]]+ \] already exists"),
        proves: Proves::Exists,
        means: "Terraform tried to create {it}, which Secret Manager already has.",
        next: "Write the project exactly as the configuration does, or the next apply may replace the secret.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["got HTTP response code 404 with body"],
        also: Some("<!DOCTYPE html"),
        proves: Proves::OnlyFailure,
        why: "the request's URL was wrong",
        means: "The request for {it} went to a URL that Google does not have, which says nothing about the secret.",
        next: "Check the project, the location and the secret's name in the configuration.",
        ..PLAIN
    },
];
