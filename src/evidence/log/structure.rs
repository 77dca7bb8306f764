//! What any provider's error says by its structure: what Terraform tried, and why that failed.

use super::classes::{CLASSES, ErrorClass};
use super::id::MaybeId;
use super::loose_regex::captures;
use crate::stores::{Store, is_made_of};

const MOST_WORDS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Read,
    Create,
    Update,
    Delete,
    Purge,
}

#[rustfmt::skip]
const VERBS: &[(Verb, &[&str])] = &[
    (Verb::Purge, &["purging", "to purge", "#purge"]),
    (Verb::Delete, &["deleting", "destroying", "removing", "to delete", "cannot delete", "to destroy", "(destroy)"]),
    (Verb::Create, &["creating", "to create", "cannot create"]),
    (Verb::Update, &["updating", "modifying", "to update", "cannot update"]),
    (Verb::Read, &["reading", "retrieving", "describing", "refreshing", "looking up", "to read", "cannot read", "to get"]),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Structure {
    pub class: ErrorClass,
    pub verb: Option<Verb>,
    /// The words that could be ids. Only a state can tell, so none is shown.
    pub words: Vec<MaybeId>,
    /// A cloud's full id, which holds no secret.
    pub resource_id: Option<String>,
    /// The service's own code for the error, such as `AADSTS7000215`.
    pub code: Option<String>,
}

impl Structure {
    pub(super) fn of_class(class: ErrorClass) -> Self {
        Self { class, verb: None, words: Vec::new(), resource_id: None, code: None }
    }

    pub(super) fn read(text: &str) -> Self {
        let is_place = |line: &&str| line.starts_with("with ") || (line.starts_with("on ") && line.contains(" line "));
        let words: Vec<_> = text.lines().filter(|line| !is_place(line)).flat_map(str::split_whitespace).collect();
        let prose = words.join(" ").to_ascii_lowercase();
        let by_reason = CLASSES.iter().find(|row| row.signs.iter().any(|phrase| prose.contains(phrase)));
        let is_of_provider = text.contains("with provider[");
        let class = match by_reason.map(|row| row.kind).or_else(|| by_status(&prose)) {
            Some(ErrorClass::Denied) if is_of_provider => ErrorClass::Login,
            class => class.unwrap_or(ErrorClass::NotUnderstood),
        };
        let first = |phrases: &[&str]| phrases.iter().filter_map(|phrase| prose.find(phrase)).min();
        let verb = VERBS.iter().filter_map(|(verb, phrases)| Some((first(phrases)?, *verb))).min_by_key(|(at, _)| *at);
        let names = || words.iter().filter_map(|word| as_name(word));
        Self {
            class,
            verb: verb.map(|(_, verb)| verb),
            words: names().filter_map(MaybeId::new).take(MOST_WORDS).collect(),
            resource_id: names()
                .find(|name| Store::ALL.iter().any(|store| store.is_resource_id(name)))
                .map(str::to_owned),
            code: prose.contains("aadsts").then(|| Some(captures("AADSTS [0-9]{4,9}", text)?[0].to_owned())).flatten(),
        }
    }
}

/// Services use one status for many reasons, so it counts only where the message gives none.
fn by_status(prose: &str) -> Option<ErrorClass> {
    const STATUS: &str =
        r"(?: status | code | error | http | response ) [\ :=(]* ( [45][0-9]{2} ) (?: [^0-9a-z-] | $ )";
    match captures(STATUS, prose).as_ref().map(|found| &found[1]) {
        Some("401") => Some(ErrorClass::Login),
        Some("403") => Some(ErrorClass::Denied),
        Some("404" | "410") => Some(ErrorClass::NotFound),
        Some("408" | "429" | "500" | "502" | "503" | "504") => Some(ErrorClass::Unreachable),
        _ => prose.ends_with("unauthorized").then_some(ErrorClass::Login),
    }
}

/// A word is prose unless it stands in quotes or brackets, or holds more than letters.
fn as_name(word: &str) -> Option<&str> {
    let word = word.trim_end_matches(['.', ',', ':', '!']);
    let name = word.trim_matches(['"', '\'', '`', '(', ')', '[', ']', '\\']);
    let is_set_apart = name.len() + 2 <= word.len() || !name.chars().all(char::is_alphabetic);
    (is_set_apart && name.len() >= 3 && is_made_of(name, "-_./:|;@+=")).then_some(name)
}
