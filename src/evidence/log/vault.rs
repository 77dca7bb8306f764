//! The errors of the vault provider and its server.

use super::error_pattern::{ErrorPattern, Proves};
use super::noun::Noun;
use super::store_syntax::StoreSyntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VaultError {
    NoSecretAtPath,
    NothingMounted,
    DroppedByRefresh,
    TokenRefused,
    RequestFailed,
}

pub(super) struct VaultSyntax;

impl StoreSyntax for VaultSyntax {
    fn parts(&self) -> &'static [&'static str] {
        PARTS
    }

    fn name_punctuation(&self) -> &'static str {
        "/_+=.@-"
    }
}

const PARTS: &[&str] = &[
    r#"(?: no secret found at | no handler for route | Mount ) ["'] (?<it> [^"']+ ) ["']"#,
    r"already in use at (?<it> [^*]+? ) / (?: $ | with [a-z] )",
    r"secret \( (?<it> [^)]+ ) \) not found",
    r"URL: [a-z]+ :// [^/]+ /v1/ sys/ (?: internal/ui/ )? mounts/ (?<it> [^?]+? ) (?: \? .*? )? Code:",
    // Other paths under `auth/` and `sys/` can end in a token.
    r"URL: [a-z]+ :// [^/]+ /v1/ (?: auth/ | sys/ | (?<it> [^?]+? ) (?: \? .*? )? Code: )",
];

pub(super) const PATTERNS: &[ErrorPattern<VaultError>] = &[
    ErrorPattern {
        signs: &["no secret found at"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(VaultError::NoSecretAtPath)
    },
    ErrorPattern {
        signs: &["no handler for route"],
        noun: Some(Noun::Container),
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(VaultError::NothingMounted)
    },
    ErrorPattern {
        signs: &["not found, removing from state"],
        also: Some(r#"(?: secret \( [^)]+ \) | Mount "[^"]+" ) not found, removing"#),
        logged: true,
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(VaultError::DroppedByRefresh)
    },
    ErrorPattern {
        signs: &["failed to lookup token", "failed to create limited child token"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(VaultError::TokenRefused)
    },
    ErrorPattern {
        signs: &["Error making API request"],
        is_vague: true,
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(VaultError::RequestFailed)
    },
];
