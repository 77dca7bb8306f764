//! The kinds of value that the screen shows beyond the plain fields. Both the name and the form must be on a list.

use super::field_kinds::{is_surely_named_as_secret, last_word, may_be_named_as_secret};
use super::telling::is_random;
use crate::state::Node;
use crate::stores::{Store, is_made_of};

/// The user chooses what these hold, so a name inside them says nothing about its value.
#[rustfmt::skip]
const FREE_FORM: &[&str] = &[
    "annotations", "app_settings", "args", "arguments", "body", "command", "content", "data", "defaults", "env",
    "environment", "environment_variable", "environment_variables", "headers", "input", "inputs", "keepers", "labels",
    "manifest", "object", "output", "outputs", "parameter", "parameters", "query", "result", "results", "set", "set_list",
    "set_sensitive", "tag", "tags", "tags_all", "triggers", "triggers_replace", "value", "values", "variables", "vars",
];
/// A name that ends in one of these says what something is, or how it is set up.
#[rustfmt::skip]
const DESCRIBING: &[&str] = &[
    "acl", "action", "algorithm", "alias", "ami", "architecture", "arn", "at", "bucket", "capacity", "class", "cluster",
    "date", "direction", "edition", "effect", "engine", "export", "family", "format", "group", "handler", "id",
    "identifier", "image", "kind", "level", "location", "member", "method", "mode", "model", "name", "namespace",
    "network", "platform", "project", "protection", "protocol", "purpose", "region", "role", "runtime", "scheme", "scope",
    "size", "sku", "spec", "stage", "state", "status", "strategy", "subnet", "tenancy", "tier", "time", "type", "usage",
    "version", "window", "zone",
];
#[rustfmt::skip]
const LOCATING: &[&str] = &[
    "address", "addresses", "block", "cidr", "dns", "domain", "endpoint", "fqdn", "host", "hostname", "ip", "prefixes",
    "range", "server", "uri", "url",
];
#[rustfmt::skip]
const MEASURING: &[&str] = &[
    "age", "bit", "byte", "capacity", "count", "cpu", "day", "delay", "duration", "gb", "hour", "interval", "iop",
    "length", "limit", "mb", "memory", "minute", "ms", "period", "port", "priority", "retention", "revision", "second",
    "size", "storage", "threshold", "throughput", "timeout", "ttl", "version", "weight", "window",
];
/// Such a name can hold a secret of a few digits.
const CODES: &[&str] = &["answer", "code", "cvc", "cvv", "dec", "number", "otp"];
/// These ids are public, though they look like tokens.
#[rustfmt::skip]
const PUBLIC_IDS: &[&str] = &[
    "account_id", "application_id", "client_id", "hosted_zone_id", "kms_key_id", "object_id", "owner_id", "principal_id",
    "project_id", "resource_id", "subscription_id", "tenant_id", "unique_id", "zone_id",
];
/// Whoever knows one of these ids can sign in with it.
const SECRET_IDS: &[&str] = &["access_key_id", "external_id", "role_id", "session_id"];
/// A longer number could be a PIN.
const MOST_DIGITS_UNDER_ANY_NAME: usize = 3;

/// Whether the user, and not the provider, says what lies at this path.
pub fn is_free_form(path: &[String]) -> bool {
    path.iter().any(|name| FREE_FORM.contains(&&**name))
}

/// For a path of the provider's schema. The caller rules out what is marked, and the copies of secrets.
pub fn is_metadata(type_name: &str, path: &[String], value: &Node) -> bool {
    let (Some(text), Some(word)) = (value.as_plain(), last_word(path)) else { return false };
    let Some(name) = path.iter().rfind(|step| step.parse::<usize>().is_err()) else { return false };
    if is_free_form(path) {
        return false;
    }
    if matches!(text, "true" | "false") {
        return value.as_str().is_none() || !is_surely_named_as_secret(path);
    }
    if Store::ALL.iter().any(|store| store.is_resource_id(text)) {
        return !is_surely_named_as_secret(path);
    }
    let is_among = |words: &[&str]| words.contains(&&*word) || words.contains(&word.trim_end_matches('s'));
    let is_number = text.parse::<f64>().is_ok() && is_made_of(text, "-.");
    if type_name.starts_with("random_") {
        // The bounds of a random number narrow it down, and its other texts are its result in other spellings.
        return is_number && (word == "length" || name.starts_with("min_"));
    }
    if is_number && is_among(MEASURING) {
        return true;
    }
    if has_secret_name(path) || SECRET_IDS.iter().any(|id| name.ends_with(id)) {
        return false;
    }
    if PUBLIC_IDS.iter().any(|id| name.ends_with(id)) {
        return is_made_of(text, "-_");
    }
    if is_number {
        // An id of digits is often a checksum of the content.
        let is_short = text.len() <= MOST_DIGITS_UNDER_ANY_NAME && !is_among(CODES);
        return is_short || (is_among(DESCRIBING) && !is_among(&["id", "identifier"]));
    }
    if name == "id" && may_be_named_as_secret(&[type_name.to_owned()]) {
        return false;
    }
    if is_among(LOCATING) || name.ends_with("dns_name") || name.ends_with("domain_name") {
        return is_host(text);
    }
    (is_among(DESCRIBING) || name.contains("version")) && (is_wording(text) || is_numbered_id(text))
}

/// The texts that the instance's own attributes call secrets. An old state marks none, and an id can repeat one.
pub fn named_as_secrets<'n>(attributes: &'n Node) -> impl Iterator<Item = &'n str> {
    let is_secret = |name: &str| name.ends_with("api_key") || is_surely_named_as_secret(&[name.to_owned()]);
    let texts = attributes.members().iter().filter_map(|(name, value)| Some((name, value.as_str()?)));
    let is_id = |text: &str| Store::ALL.iter().any(|store| store.is_resource_id(text));
    texts.filter(move |(name, text)| !text.is_empty() && is_secret(name) && !is_id(text)).map(|(_, text)| text)
}

/// Its own name, or that of a block around it. A private address is no secret.
fn has_secret_name(path: &[String]) -> bool {
    let names = Vec::from_iter(path.iter().map(|name| name.trim_start_matches("private_").to_owned()));
    (1..=names.len()).any(|length| may_be_named_as_secret(&names[..length]))
}

/// A host, an IP address or a range of them, or a URL with nothing after its host. A path can be a token.
fn is_host(text: &str) -> bool {
    let host = text.split_once("://").filter(|(scheme, _)| is_made_of(scheme, "+")).map_or(text, |(_, rest)| rest);
    let (host, rest) = host.split_once('/').unwrap_or((host, ""));
    if host.parse::<std::net::IpAddr>().is_ok() {
        return rest.is_empty() || rest.parse::<u8>().is_ok();
    }
    let (host, port) = host.split_once(':').unwrap_or((host, "0"));
    let is_name = host.contains('.') && is_made_of(host, "-.") && !host.contains(char::is_uppercase);
    rest.is_empty() && port.parse::<u16>().is_ok() && is_name
}

/// Short words and numbers, as people and providers name things.
fn is_wording(text: &str) -> bool {
    let is_word = |run: &str| {
        let has_digits = run.contains(|it: char| it.is_ascii_digit());
        let turns = run.as_bytes().array_windows().filter(|[one, next]| one.is_ascii_digit() != next.is_ascii_digit());
        if has_digits { run.len() < 8 || (run.len() < 12 && turns.count() <= 2) } else { run.len() <= 24 }
    };
    let mut runs = text.split(|it: char| !it.is_ascii_alphanumeric());
    let has_uuid = text.as_bytes().windows(24).any(|part| [8, 13, 18, 23].iter().all(|&at| part[at] == b'-'));
    is_made_of(text, "-_.:/+") && !text.contains("://") && !has_uuid && !is_random(text) && runs.all(is_word)
}

/// As `subnet-0a1b2c3d` is.
fn is_numbered_id(text: &str) -> bool {
    let Some((kind, number)) = text.rsplit_once('-') else { return false };
    let is_kind = (1..=12).contains(&kind.len()) && kind.bytes().all(|it| it.is_ascii_lowercase() || it == b'-');
    is_kind && matches!(number.len(), 8 | 17) && number.bytes().all(|it| it.is_ascii_hexdigit())
}
