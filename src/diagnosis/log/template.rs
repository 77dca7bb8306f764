//! Fills a text with what the errors name. Nothing of the log gets in but addresses, references and checked names.

use std::collections::HashSet;

use super::placed::PlacedError;
use crate::evidence::log::{Proves, Verb};

/// How many names one list spells out.
const MOST_NAMES: usize = 3;

pub fn fill(template: &str, errors: &[&PlacedError]) -> String {
    let (it, count) = list(errors.iter().filter_map(|error| name(error).or_else(|| address(error))), "the object");
    let (at, _) = list(errors.iter().filter_map(|error| address(error)), "the resource");
    let first = errors.first();
    let (mut text, mut rest) = (String::new(), template);
    // One pass, because a key can hold text that looks like a placeholder.
    while let Some((before, after)) = rest.split_once('{') {
        let (name, following) = after.split_once('}').filter(|_| !after.starts_with('{')).unwrap_or(("", after));
        text += before;
        text += &match name {
            "it" => it.clone(),
            "at" => at.clone(),
            "is" => if count > 1 { "are" } else { "is" }.to_owned(),
            "s" => if count > 1 { "" } else { "s" }.to_owned(),
            "failed" => failure(errors, &it, &at),
            "code" => {
                first.and_then(|it| it.matched.structure.code.as_ref()).map(|it| format!(" ({it})")).unwrap_or_default()
            }
            _ => "{".to_owned(),
        };
        rest = if name.is_empty() { after.strip_prefix('{').unwrap_or(after) } else { following };
    }
    text + rest
}

fn failure(errors: &[&PlacedError], it: &str, at: &str) -> String {
    if errors.iter().all(|error| address(error).is_none()) {
        return "The run failed".to_owned();
    }
    let verb = match errors.first().and_then(|error| error.verb()) {
        Some(Verb::Read) => "could not read",
        Some(Verb::Create) => "could not create",
        Some(Verb::Update) => "could not update",
        Some(Verb::Delete) => "could not delete",
        Some(Verb::Purge) => "could not purge",
        None => "failed at",
    };
    format!("Terraform {verb} {at}{}", if it == at || errors.len() > 1 { String::new() } else { format!(" ({it})") })
}

fn address(error: &PlacedError) -> Option<String> {
    match error.instances[..] {
        [instance] => Some(error.context.state.address(instance).to_string()),
        [_, _, ..] if error.address().is_none() => {
            Some(list(error.instances.iter().map(|&it| error.context.state.address(it).to_string()), "").0)
        }
        _ => error.address().map(ToString::to_string),
    }
}

fn name(error: &PlacedError) -> Option<String> {
    let topic = error.topic().or_else(|| Some(error.new_version.as_ref()?.target.clone()));
    let version = error.version().filter(|_| matches!(error.pattern().proves, Proves::Version(_)));
    let lead = version.map(|id| format!("version {id} of ")).unwrap_or_default();
    topic.map(|topic| lead + &topic.short_name()).or_else(|| error.bare_name())
}

pub fn list(names: impl Iterator<Item = String>, otherwise: &str) -> (String, usize) {
    let mut seen = HashSet::new();
    let names: Vec<_> = names.filter(|name| seen.insert(name.clone())).collect();
    let text = match &names[..] {
        [] => otherwise.to_owned(),
        [only] => only.clone(),
        [first @ .., last] if names.len() <= MOST_NAMES => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", names[..MOST_NAMES].join(", "), names.len() - MOST_NAMES),
    };
    (text, names.len())
}
