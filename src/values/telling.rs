//! Which parts of a secret's value prove a copy. A host, a user name or a short word stands in many places by chance.

use super::field_kinds::{is_placeholder, is_setting, last_word, may_be_named_as_secret};
use super::fields::{FieldMap, SHORTEST_SECRET};
use crate::stores::{Store, Target, find_references};

/// From this length on, letters mixed with digits are no word.
const SHORTEST_RANDOM_RUN: usize = 12;
/// Words alone prove nothing below this length.
const SHORTEST_PASSPHRASE: usize = 16;

/// Teams keep such things in a secret of their own, beside the password.
#[rustfmt::skip]
const NAMING_WORDS: &[&str] = &[
    "account", "address", "arn", "bucket", "cluster", "domain", "email", "endpoint", "env", "environment", "fqdn", "host",
    "hostname", "id", "identifier", "image", "ip", "location", "login", "name", "namespace", "port", "project", "region",
    "tenant", "user", "username", "version", "zone",
];

/// The fields of the value that can be told from any other text.
pub fn telling_parts(secret: Option<&Target>, value: &str) -> Vec<String> {
    let name = secret.map(|it| it.short_name()).unwrap_or_default();
    let own_name = [name.rsplit('/').next().unwrap_or_default().to_owned()];
    let (fields, mut parts) = (FieldMap::of_text(value), Vec::new());
    for (path, field) in fields.iter() {
        let text = field.text.as_deref().unwrap_or_default().trim();
        let is_whole_secret = path.is_empty() || path[..] == ["value"];
        let path = if is_whole_secret { &own_name[..] } else { path };
        if (is_whole_secret || !is_setting(path, text)) && is_telling(path, text) {
            parts.push(text.to_owned());
        }
    }
    parts
}

fn is_telling(path: &[String], text: &str) -> bool {
    if text.len() < SHORTEST_SECRET || is_placeholder(text) || names_something(path) || is_public(text) {
        return false;
    }
    if is_random(text) {
        return true;
    }
    let is_wording = |it: char| it.is_alphabetic() || " -_./:@".contains(it);
    if text.chars().all(is_wording) {
        let is_mixed = text.chars().filter(|it| it.is_uppercase()).count() > 3 && text.contains(char::is_lowercase);
        return (text.len() >= SHORTEST_PASSPHRASE && may_be_named_as_secret(path))
            || (text.len() >= SHORTEST_RANDOM_RUN && is_mixed);
    }
    !text.contains("://") && (text.contains(char::is_alphabetic) || may_be_named_as_secret(path))
}

/// Whether an attribute or a field with this name says what or where something is.
pub(super) fn names_something(path: &[String]) -> bool {
    let is_secret_id = path.last().is_some_and(|name| {
        let name = name.to_lowercase();
        name.ends_with("secret_id") || name.ends_with("secret-id")
    });
    !is_secret_id && last_word(path).is_some_and(|word| NAMING_WORDS.contains(&&*word))
}

fn is_public(text: &str) -> bool {
    let is_host = text.contains('.')
        && text.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || "-./:@".contains(it))
        && !text.contains("://");
    let is_certificate = (text.contains("-----BEGIN") && !text.contains("PRIVATE KEY")) || text.starts_with("ssh-");
    is_host
        || is_certificate
        || Store::ALL.iter().any(|store| store.is_resource_id(text))
        || find_references(text).first().is_some_and(|found| found.text == text.trim_end_matches('/'))
}

/// Whether no one would type it as a word or a name.
pub(super) fn is_random(text: &str) -> bool {
    has_random_run(text) || is_mixed_with_signs(text)
}

/// As a `random_password` is by default. Its signs cut it into short runs.
fn is_mixed_with_signs(text: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let turns = text.as_bytes().array_windows().filter(|[one, next]| class(one) != class(next)).count();
    text.len() >= SHORTEST_RANDOM_RUN
        && 5 * turns >= 2 * text.len()
        && text.contains(|it: char| it.is_ascii_punctuation() && !"-_./:@,".contains(it))
        && text.contains(char::is_uppercase)
        && !text.contains(char::is_whitespace)
        && !text.contains("://")
}

fn has_random_run(text: &str) -> bool {
    let is_random_run = |run: &str| {
        if run.len() < SHORTEST_RANDOM_RUN {
            return false;
        }
        let turns = run.as_bytes().array_windows().filter(|[one, next]| one.is_ascii_digit() != next.is_ascii_digit());
        let capitals = run.bytes().skip(1).filter(u8::is_ascii_uppercase).count();
        let has_mixed_capitals = capitals > 3 && run.contains(char::is_lowercase);
        has_mixed_capitals || turns.count() > 2
    };
    text.split(|it: char| !it.is_ascii_alphanumeric()).any(is_random_run)
}
