//! The errors of the vault provider and its server.

use super::scene::Scene;
use super::shape::{Proves, Shape};
use crate::stores::{Class, Reference, Store, Target, Version, vault};

pub const PARTS: &[&str] = &[
    r#"(?: no secret found at | no handler for route | Mount ) ["'] (?<it> [^"']+ ) ["']"#,
    r"secret \( (?<it> [^)]+ ) \) not found",
    r"URL: [a-z]+ :// [^/]+ /v1/ sys/ (?: internal/ui/ )? mounts/ (?<it> [^?]+? ) (?: \? .*? )? Code:",
    // Other paths under `auth/` and `sys/` can end in a token.
    r"URL: [a-z]+ :// [^/]+ /v1/ (?: auth/ | sys/ | (?<it> [^?]+? ) (?: \? .*? )? Code: )",
];

const VAULT: Shape = Shape { store: Some(Store::Vault), ..Shape::USUAL };

pub const SHAPES: &[Shape] = &[
    Shape {
        signs: &["no secret found at"],
        proves: Proves::Unverified("the read found nothing at that path"),
        means: "Vault found nothing at {it}. That is no proof of a deletion.",
        next: "Check the mount, the namespace and the KV version, then the secret with --live.",
        ..VAULT
    },
    Shape {
        signs: &["no handler for route"],
        noun: Some("mount"),
        proves: Proves::Unverified("nothing is mounted there on that server"),
        means: "That Vault server has nothing mounted at {it}. The mount may be moved, or in another namespace.",
        next: "Check VAULT_ADDR and the namespace, and look for the mount with `vault secrets list`.",
        ..VAULT
    },
    Shape {
        signs: &["not found, removing from state"],
        also: Some(r#"(?: secret \( [^)]+ \) | Mount "[^"]+" ) not found, removing"#),
        logged: true,
        proves: Proves::Unverified("the refresh did not find it"),
        means: "The refresh did not find {it} in Vault, and dropped it from the state.",
        next: "Check with --live whether it can be undeleted, before you apply. An earlier snapshot (--previous) has \
               what was dropped.",
        ..VAULT
    },
    Shape {
        signs: &["failed to lookup token", "failed to create limited child token"],
        proves: Proves::Unverified("Vault did not accept the token"),
        means: "The provider could not use its Vault token, which says nothing about any secret.",
        next: "Sign in to Vault again, and remove nothing. The token has to be able to look itself up and make child tokens.",
        ..VAULT
    },
    Shape {
        signs: &["Error making API request"],
        proves: Proves::Unverified("the request to Vault failed"),
        means: "The request to Vault for {it} failed. A 403 or a 5xx does not show that anything is absent.",
        next: "Check the token's policy and that the server is unsealed, and remove nothing.",
        ..VAULT
    },
];

/// A path has no shape of its own, so it is known by the state's secrets, or else by its mounts.
pub fn locate(path: &str, scene: &Scene) -> Option<Reference> {
    let path = path.trim_matches('/');
    let spellings = [path.to_owned(), path.replacen("/data/", "/", 1), path.replacen("/metadata/", "/", 1)];
    let held = || scene.targets.iter().filter(|target| target.store() == Store::Vault);
    let secret = held().filter(|target| target.to_string() == path || spellings.contains(&target.short_name())).min();
    let in_mount = || {
        let mounts = held().filter(|target| target.class() == Class::Container);
        let (mount, name) = mounts
            .filter_map(|mount| Some((mount, path.strip_prefix(&mount.short_name())?.strip_prefix('/')?)))
            .max()?;
        let Target::Vault(mount) = mount else { return None };
        let versioned = name.strip_prefix("data/").or(name.strip_prefix("metadata/"));
        vault::Target::new(mount.namespace(), mount.path(), versioned.unwrap_or(name), versioned.is_some())
            .map(Target::Vault)
    };
    Some(Reference::new(secret.cloned().or_else(in_mount)?, Version::Whole))
}
