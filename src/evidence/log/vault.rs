//! The errors of the vault provider and its server.

use super::error_pattern::{ErrorPattern, Proves};
use super::noun::Noun;
use super::store_syntax::StoreSyntax;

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

const PLAIN: ErrorPattern<()> = ErrorPattern::of(());

pub(super) const PATTERNS: &[ErrorPattern<()>] = &[
    ErrorPattern {
        signs: &["no secret found at"],
        proves: Proves::OnlyFailure,
        why: "the read found nothing at that path",
        means: "Vault found nothing at {it}. This error alone does not prove a deletion.",
        next: "Check the mount, the namespace and the KV version, then the secret with --live.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["no handler for route"],
        noun: Some(Noun::Container),
        proves: Proves::OnlyFailure,
        why: "nothing is mounted there on that server",
        means: "That Vault server has nothing mounted at {it}. The mount may be moved, or in another namespace.",
        next: "Check VAULT_ADDR and the namespace, and look for the mount with `vault secrets list`.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["not found, removing from state"],
        also: Some(r#"(?: secret \( [^)]+ \) | Mount "[^"]+" ) not found, removing"#),
        logged: true,
        proves: Proves::OnlyFailure,
        why: "the refresh did not find it",
        means: "The refresh did not find {it} in Vault, and dropped it from the state.",
        next: "Check with --live whether it can be undeleted, before you apply.",
        detail: "An earlier snapshot (--previous) has what was dropped.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["failed to lookup token", "failed to create limited child token"],
        proves: Proves::OnlyFailure,
        why: "Vault did not accept the token",
        means: "The provider could not use its Vault token, which says nothing about any secret.",
        next: "Sign in to Vault again, and remove nothing.",
        detail: "The token has to be able to look itself up and make child tokens.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["Error making API request"],
        is_vague: true,
        proves: Proves::OnlyFailure,
        why: "the request to Vault failed",
        means: "The request to Vault for {it} failed. A 403 or a 5xx does not show that anything is absent.",
        next: "Check the token's policy and that the server is unsealed, and remove nothing.",
        ..PLAIN
    },
];
