//! The errors of the google provider and Secret Manager.

use super::shape::{Proves, Shape};
use crate::evidence::Health;
use crate::stores::{Store, Target};

pub const PARTS: &[&str] = &[r#"['"\[] (?<it> projects/ [^'"\]]+ ) ['"\]]"#];

const GOOGLE: Shape = Shape { store: Some(Store::Google), ..Shape::USUAL };

pub const SHAPES: &[Shape] = &[
    Shape {
        signs: &["is in DESTROYED state"],
        proves: Proves::Version(Health::Destroyed),
        means: "The value of {it} is destroyed for good. The secret may have a newer one.",
        next: "Look for a newer version with --live before you forget anything. One that an apply made again would \
               displace it as `latest`.",
        ..GOOGLE
    },
    Shape {
        signs: &["is in DISABLED state"],
        proves: Proves::Version(Health::Disabled),
        means: "Secret Manager has {it} as disabled.",
        next: "Enable {it}, unless it was disabled on purpose.",
        ..GOOGLE
    },
    Shape {
        signs: &["not found or has no versions"],
        proves: Proves::Unverified("not found, or without a version"),
        means: "Nothing could be read from {it}, which may be empty, deleted, or in another project.",
        next: "Check the project, then the secret with --live.",
        ..GOOGLE
    },
    Shape {
        signs: &["or it may not exist"],
        also: Some("Permission .+ denied"),
        proves: Proves::Unverified("403: Google denied access"),
        means: "Google denied access to {it}. It adds \"or it may not exist\" to every refusal, so that shows no deletion.",
        next: "Restore the role of Terraform's identity, and remove nothing.",
        ..GOOGLE
    },
    Shape {
        signs: &["already exists"],
        also: Some(r"Secret \[ [^\]]+ \] already exists"),
        proves: Proves::Exists,
        means: "Terraform tried to create {it}, which Secret Manager already has.",
        next: "Spell the project as the configuration does, or the next apply may replace the secret.",
        ..GOOGLE
    },
    Shape {
        signs: &["got HTTP response code 404 with body"],
        also: Some("<!DOCTYPE html"),
        proves: Proves::Unverified("the request's URL was wrong"),
        means: "The request for {it} went to a URL that Google does not have, which says nothing about the secret.",
        next: "Check the project, the location and the secret's name in the configuration.",
        ..GOOGLE
    },
];

/// Errors give a project's number, where a state may have only its id.
pub fn is_same_secret(held: &Target, named: &Target) -> bool {
    let (Target::Google(held), Target::Google(named)) = (held, named) else { return false };
    let is_number = |project: &str| project.bytes().all(|byte| byte.is_ascii_digit());
    is_number(named.project())
        && !is_number(held.project())
        && held.name().splitn(3, '/').last() == named.name().splitn(3, '/').last()
}
