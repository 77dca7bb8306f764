//! What a field's name and text show: whether it is a secret, a setting or a placeholder, and whether its name may be shown.

use super::fields::SHORTEST_SECRET;

pub const LONGEST_NAME: usize = 40;
/// From this length on, a mix of capitals, small letters and digits is no word.
const SHORTEST_RANDOM_TEXT: usize = 12;

/// A name with one of these in it is a secret's.
const SURE_SECRET_STEMS: &[&str] = &["password", "passwd", "passphrase", "secret", "token", "apikey", "credential"];
const SECRET_STEMS: &[&str] =
    &["auth", "cert", "dsn", "hash", "key", "pass", "pin", "private", "pwd", "salt", "seed", "signature", "webhook"];
/// Every field in a map with such a name is a secret.
const COLLECTIONS_OF_SECRETS: &[&str] = &["keys", "passwords", "tokens"];
/// A name that ends in one of these only describes a secret, as `password_length` does.
#[rustfmt::skip]
const DESCRIBING_WORDS: &[&str] = &[
    "algorithm", "arn", "days", "enabled", "file", "length", "method", "mode", "name", "path", "size", "ttl", "type", "version",
];
#[rustfmt::skip]
const SETTING_WORDS: &[&str] = &[
    "account", "address", "bucket", "catalog", "channel", "cluster", "commit", "database", "db", "dbname", "domain", "email",
    "endpoint", "engine", "env", "environment", "host", "hostname", "hosts", "id", "identifier", "image", "level", "login",
    "namespace", "port", "project", "protocol", "queue", "region", "release", "revision", "schema", "server", "source",
    "stage", "table", "tag", "timeout", "topic", "url", "user", "username", "zone",
];
const FLAG_VALUES: &[&str] = &["true", "false", "enabled", "disabled", "required", "optional"];
#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &[
    "changeit", "dummy", "fixme", "none", "notset", "null", "redacted",
    "sensitive", "sensitivevalue", "tbd", "todo", "undefined",
];

/// What a pipeline leaves around a variable's name where it has not put the value in.
const UNEXPANDED: &[(&str, &str)] =
    &[("$(", ")"), ("${{", "}}"), ("${", "}"), ("#{", "}#"), ("#{", "}"), ("{{", "}}"), ("__", "__")];

/// Whether a secret's value, or one of its secret fields, only stands in for the real one.
pub fn holds_placeholder(value: &str) -> bool {
    let fields = super::fields::FieldMap::of_text(value);
    let stands_in =
        |path: &Vec<String>| fields.text(path).is_some_and(|it| is_placeholder(it) && !is_setting(path, it));
    fields.iter().any(|(path, _)| stands_in(path))
}

pub fn is_placeholder(text: &str) -> bool {
    /// Every placeholder is shorter, and a request for a value shows in its beginning.
    const MOST_LETTERS: usize = 15;
    let text = text.trim();
    let mut letters = String::with_capacity(MOST_LETTERS);
    letters.extend(text.chars().filter(|it| it.is_alphanumeric()).take(MOST_LETTERS).map(|it| it.to_ascii_lowercase()));
    let is_mask = text.len() >= 3 && text.chars().all(|it| it == '*');
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-. ".contains(it));
    let is_unexpanded =
        |(start, end): &(&str, &str)| text.strip_prefix(start).and_then(|it| it.strip_suffix(end)).is_some_and(is_name);
    let is_request = ["changeme", "replaceme", "placeholder"].iter().any(|start| letters.starts_with(start));
    is_mask || is_request || UNEXPANDED.iter().any(is_unexpanded) || PLACEHOLDERS.contains(&&*letters)
}

/// Whether the field is a host, a flag or the like. What does not show itself to be one counts as a secret.
pub fn is_setting(path: &[String], text: &str) -> bool {
    let Some(last) = last_word(path) else { return false };
    if FLAG_VALUES.iter().any(|flag| text.eq_ignore_ascii_case(flag)) || DESCRIBING_WORDS.contains(&&*last) {
        return true;
    }
    if may_be_named_as_secret(path) || (last != "id" && has_random_part(text)) {
        return false;
    }
    SETTING_WORDS.contains(&&*last) || (text.len() < SHORTEST_SECRET && last != "value" && !is_part_of_secret(path))
}

/// A passphrase can look like a list of pairs.
fn is_part_of_secret(path: &[String]) -> bool {
    (1..path.len()).any(|length| is_surely_named_as_secret(&path[..length]))
}

pub fn may_be_named_as_secret(path: &[String]) -> bool {
    let mut names = names_in(path).map(words_of);
    let Some(own) = names.next().map(|words| words.concat()) else { return false };
    if own.ends_with("keyid") || last_word(path).is_some_and(|word| DESCRIBING_WORDS.contains(&&*word)) {
        return false;
    }
    let is_in_collection =
        names.next().and_then(|mut words| words.pop()).is_some_and(|word| COLLECTIONS_OF_SECRETS.contains(&&*word));
    is_in_collection || own == "pw" || SURE_SECRET_STEMS.iter().chain(SECRET_STEMS).any(|stem| own.contains(stem))
}

/// Whether its name alone shows a secret, where Terraform marks none.
pub fn is_surely_named_as_secret(path: &[String]) -> bool {
    let Some((name, last)) = names_in(path).next().zip(last_word(path)) else { return false };
    let joined = words_of(name).concat();
    // An argument that ends in `key` is often a path or a column, and an environment variable is not.
    let is_variable = !name.contains(char::is_lowercase);
    SURE_SECRET_STEMS.iter().chain(&["secretkey", "accesskey", "privatekey"]).any(|stem| joined.ends_with(stem))
        || matches!(&*last, "pass" | "pwd" | "pw")
        || (is_variable && matches!(&*last, "key" | "dsn"))
}

/// As a generated password has, or the path of a webhook.
fn has_random_part(text: &str) -> bool {
    let is_random = |part: &str| {
        let has = |test: fn(char) -> bool| part.contains(test);
        let is_mixed = has(char::is_uppercase) && has(char::is_lowercase) && has(char::is_numeric);
        part.len() >= SHORTEST_RANDOM_TEXT && is_mixed
    };
    text.split(['/', '.', ' ']).any(is_random)
}

/// From the field's own name outwards, without the positions in lists.
fn names_in(path: &[String]) -> impl Iterator<Item = &str> {
    path.iter().rev().map(String::as_str).filter(|name| name.parse::<usize>().is_err())
}

pub(super) fn last_word(path: &[String]) -> Option<String> {
    Some(spelled_words(names_in(path).next()?).last().unwrap_or_default().to_lowercase())
}

/// `dbHost`, `DB_HOST` and `db-host` have the same words.
fn words_of(name: &str) -> Vec<String> {
    spelled_words(name).map(str::to_lowercase).collect()
}

fn spelled_words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|it: char| !it.is_alphabetic());
        let mut previous = ' ';
        let ends_word = |character: char| {
            let is_after_small_letter = std::mem::replace(&mut previous, character).is_lowercase();
            !character.is_alphabetic() || (character.is_uppercase() && is_after_small_letter)
        };
        let (word, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
        rest = after;
        (!word.is_empty()).then_some(word)
    })
}

/// Whether it ends as the names of secrets and settings do.
pub fn is_usual_name(name: &str) -> bool {
    let Some(last) = words_of(name).pop() else { return false };
    let lists = [SURE_SECRET_STEMS, SECRET_STEMS, COLLECTIONS_OF_SECRETS, DESCRIBING_WORDS, SETTING_WORDS];
    last == "pw" || lists.iter().any(|list| list.contains(&&*last))
}

pub fn is_plain_name(name: &str) -> bool {
    let words = words_of(name);
    // Random letters fall into many short words, or into one that is very long.
    let short_words = words.iter().filter(|word| word.len() < 3).count();
    name.len() <= LONGEST_NAME
        && name.chars().all(|it| it.is_ascii_alphanumeric() || " _-.".contains(it))
        && name.chars().filter(char::is_ascii_digit).count() <= 1
        && short_words <= 2
        && words.iter().all(|word| word.len() <= 18)
}
