//! The errors of the google provider and Secret Manager.

use super::error_pattern::{ErrorPattern, Proves};
use super::store_syntax::StoreSyntax;
use crate::evidence::Health;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GoogleError {
    VersionDestroyed,
    VersionDisabled,
    NotFoundOrEmpty,
    Denied,
    AlreadyExists,
    WrongUrl,
}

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

pub(super) const PATTERNS: &[ErrorPattern<GoogleError>] = &[
    ErrorPattern {
        signs: &["is in DESTROYED state", "current state is: DESTROYED"],
        proves: Proves::Version(Health::Destroyed),
        ..ErrorPattern::of(GoogleError::VersionDestroyed)
    },
    ErrorPattern {
        signs: &["is in DISABLED state", "current state is: DISABLED"],
        proves: Proves::Version(Health::Disabled),
        ..ErrorPattern::of(GoogleError::VersionDisabled)
    },
    ErrorPattern {
        signs: &["not found or has no versions"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(GoogleError::NotFoundOrEmpty)
    },
    ErrorPattern {
        signs: &["or it may not exist"],
        also: Some("Permission .+ denied"),
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(GoogleError::Denied)
    },
    ErrorPattern {
        signs: &["already exists"],
        also: Some(r"Secret \[ [^\]]+ \] already exists"),
        proves: Proves::Exists,
        ..ErrorPattern::of(GoogleError::AlreadyExists)
    },
    ErrorPattern {
        signs: &["got HTTP response code 404 with body"],
        also: Some("<!DOCTYPE html"),
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(GoogleError::WrongUrl)
    },
];
