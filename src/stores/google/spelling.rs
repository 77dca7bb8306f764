//! Google's spellings: resource names, and the split references of Cloud Run and Cloud Functions.

use super::{Target, schemes};
use crate::state::{Node, Span};
use crate::stores::finder::Parser;
use crate::stores::place::Place;
use crate::stores::scanner::{Scanner, is_number, within};
use crate::stores::schemes::version_after_key;
use crate::stores::{self, Reference, Version};

pub(super) const ANCHORS: &[(&str, Parser)] = &[
    ("projects/", resource_name),
    ("sm://", schemes::spring_or_berglas),
    ("sm@", schemes::spring_or_berglas),
    ("ref+gcpsecrets:", schemes::vals),
];

/// After these, a secret's name without a version is read for its newest value.
const READING_SCHEMES: [&str; 4] = ["sm://", "sm@", "gcpsecretmanager://", "path:"];

pub(super) fn parse(text: &str) -> Option<Reference> {
    resource_name(text, 0, None).filter(|(span, _)| span.end == text.len()).map(|(_, reference)| reference)
}

fn resource_name(text: &str, at: usize, _: Option<&Node>) -> Option<(Span, Reference)> {
    let before = &text[..at];
    // Other services have `projects/…/secrets/…` in their URLs too, but after a host.
    let in_other_url = before.ends_with('/')
        && !before.ends_with("://")
        && !before.rsplit([' ', '"', '\n']).next()?.contains(".googleapis.com/");
    if in_other_url || before.bytes().next_back().is_some_and(|byte| within(byte, "_")) {
        return None;
    }
    let mut scanner = Scanner::new(text, at);
    let project = scanner.after("projects/", "-.:", 1, 128).filter(|project| !project.starts_with(['.', '-']))?;
    let location = scanner.after("/locations/", "-", 1, 64).map(|location| format!("/locations/{location}"));
    let (name, versions, unnamed) = match scanner.after("/secrets/", "-_", 1, 255) {
        Some(secret) => {
            let is_read = READING_SCHEMES.iter().any(|scheme| before.ends_with(scheme));
            (format!("/secrets/{secret}"), "/versions/", if is_read { Version::Latest } else { Version::Whole })
        }
        None => {
            let ring = scanner.after("/keyRings/", "-_", 1, 63).filter(|_| location.is_some())?;
            let key = scanner.after("/cryptoKeys/", "-_", 1, 63)?;
            (format!("/keyRings/{ring}/cryptoKeys/{key}"), "/cryptoKeyVersions/", Version::Latest)
        }
    };
    let mut version = scanner.after(versions, "-_", 1, 63);
    // argocd-vault-plugin writes `<path:NAME#KEY#VERSION>`.
    if version.is_none() && before.ends_with("path:") {
        version = version_after_key(&mut scanner);
    }
    let version = match version {
        None => unnamed,
        Some("latest") => Version::Latest,
        Some(number) if is_number(number) => Version::Exact(number.into()),
        Some(label) => Version::Label(label.into()),
    };
    let target = Target { name: format!("projects/{project}{}{name}", location.unwrap_or_default()).into() };
    let is_pattern = scanner.next_is(|byte| b"*${".contains(&byte));
    (!is_pattern).then(|| (at..scanner.at, Reference::new(stores::Target::Google(target), version)))
}

pub(super) fn splits_references(type_name: &str) -> bool {
    type_name.starts_with("google_cloud_run_") || type_name.starts_with("google_cloudfunctions")
}

/// The reference whose version stands at this place, with the secret's name in the same block or the one around it.
pub(super) fn joined(place: &Place) -> Option<Reference> {
    if !splits_references(place.type_name) {
        return None;
    }
    let names: Vec<_> = place.path.names().collect();
    let pointer = place.path.pointer();
    let around = || place.attributes.at(pointer.rsplitn(4, '/').last()?);
    let (block, field) = match names[..] {
        [.., "secret_key_ref" | "secret_environment_variables", "version"] => (place.parent, "secret"),
        [.., "secret_key_ref", "key"] => (place.parent, "name"),
        [.., "secret", "items", "version"] | [.., "secret_volumes", "versions", "version"] => (around()?, "secret"),
        [.., "secret", "items", "key"] => (around()?, "secret_name"),
        _ => return None,
    };
    let secret = block.text(field)?;
    let secret = behind_alias(place.attributes, secret).unwrap_or(secret);
    let full = match secret.starts_with("projects/") {
        true => format!("{secret}/versions/{}", place.text),
        false => {
            let project = block.text("project_id").or(place.attributes.text("project"))?;
            format!("projects/{project}/secrets/{secret}/versions/{}", place.text)
        }
    };
    parse(&full)
}

/// Cloud Run's first API reaches another project's secret by an alias, as in `db:projects/1/secrets/db,api:…`.
fn behind_alias<'a>(service: &'a Node, alias: &str) -> Option<&'a str> {
    let annotations =
        ["/template/0/metadata/0/annotations", "/metadata/0/annotations"].iter().filter_map(|it| service.at(it));
    let mut pairs = annotations.filter_map(|it| it.text("run.googleapis.com/secrets")).flat_map(|list| list.split(','));
    pairs.find_map(|pair| pair.trim().strip_prefix(alias)?.strip_prefix(':'))
}
