//! Fills a text with what the errors name. Nothing of the log gets in but addresses, references and checked names.

use std::collections::HashSet;

use super::placed::PlacedError;
use crate::evidence::log::Proves;

/// How many names one list spells out.
const MOST_NAMES: usize = 3;

pub fn fill(template: &str, errors: &[&PlacedError]) -> String {
    let (it, count) = list(errors.iter().filter_map(|error| name(error).or_else(|| address(error))), "the object");
    let (at, _) = list(errors.iter().filter_map(|error| address(error)), "the resource");
    let [is, s] = if count > 1 { ["are", ""] } else { ["is", "s"] };
    // Addresses go in last, because a key can hold text that looks like a placeholder.
    let text = template.replace("{is}", is).replace("{s}", s);
    text.split("{it}").map(|part| part.replace("{at}", &at)).collect::<Vec<_>>().join(&it)
}

fn address(error: &PlacedError) -> Option<String> {
    match error.instances[..] {
        [instance] => Some(error.context.state.address(instance).to_string()),
        _ => error.address().map(ToString::to_string),
    }
}

fn name(error: &PlacedError) -> Option<String> {
    let topic = error.topic().or_else(|| Some(error.new_version.as_ref()?.target.clone()));
    let version = error.version().filter(|_| matches!(error.pattern().proves, Proves::Version(_)));
    let lead = version.map(|id| format!("version {id} of ")).unwrap_or_default();
    topic.map(|topic| lead + &topic.short_name()).or_else(|| error.matched.named.name.clone())
}

fn list(names: impl Iterator<Item = String>, otherwise: &str) -> (String, usize) {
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
