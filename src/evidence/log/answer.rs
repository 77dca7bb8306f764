//! Words the answers. Nothing of the log reaches them but addresses, references and checked names.

use std::collections::HashSet;

use super::case::Case;
use super::scene::Bearing;
use super::shape::Proves;
use super::{Advice, conclude};
use crate::evidence::{Health, Presence, Status};
use crate::stores::{Class, Recovery, Target};

/// How many names, or different pieces of advice, one answer spells out.
const MOST_NAMES: usize = 3;
const MOST_ADVICE: usize = 10;

const UNRECOGNISED: &str = "Nothing in the log was recognised as an error about a vault, a secret or a key, so nothing \
     is concluded from it. Give the whole output of the run that failed, standard error included.";
const MASKED: &str = "The pipeline masked part of a reference in the log with ***, so nothing is concluded from that \
     error. Give a log from a run outside the pipeline, or ask the cloud with --live.";
const ABSENT: &str = "this one does not have {it}";
const TWIN: &str = "it has addresses like this one's, but other objects at them";

pub fn all(cases: &[Case]) -> Vec<Advice> {
    let note = |text: String| Advice { text, ..Advice::default() };
    if cases.is_empty() {
        return vec![note(UNRECOGNISED.into())];
    }
    let (masked, whole): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.sighting.named.masked);
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        whole.into_iter().partition(|case| matches!(case.bearing, Bearing::Here | Bearing::Anywhere));
    let groups = grouped(here, |case| (case.sighting.shape, vault(case)));
    let mut answers: Vec<_> = groups.iter().map(|(_, cases)| answer(cases)).collect();
    if !elsewhere.is_empty() {
        let extent = if answers.is_empty() { "The log is" } else { "Part of the log is" };
        let is_twin = elsewhere.iter().any(|case| case.bearing == Bearing::Twin);
        let reason = fill(if is_twin { TWIN } else { ABSENT }, &elsewhere);
        answers.push(note(format!(
            "{extent} about another state: {reason}. Nothing is concluded from that. Check the directory and the workspace."
        )));
    }
    answers.extend((!masked.is_empty()).then(|| note(MASKED.into())));
    answers
}

fn vault(case: &Case) -> Option<Target> {
    let target = case.target()?;
    target.container().or_else(|| (target.class() == Class::Container).then(|| target.clone()))
}

fn grouped<T, K: PartialEq>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let key = key(&item);
        match groups.iter_mut().find(|(held, _)| *held == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// One answer for the errors of one shape in one vault.
fn answer(cases: &[&Case]) -> Advice {
    let means = cases.first().map_or("", |case| case.sighting.shape.means);
    let mut answer = Advice { text: fill(means, cases), ..Advice::default() };
    let pieces = grouped(cases.to_vec(), |case| advise(case));
    let left_out = pieces.len().saturating_sub(MOST_ADVICE);
    for (advice, cases) in pieces.into_iter().take(MOST_ADVICE) {
        answer.text = format!("{} {}", answer.text, fill(&advice.text, &cases));
        answer.verdict = answer.verdict.or(advice.verdict.map(|verdict| fill(&verdict, &cases)));
        answer.forget.extend(advice.forget);
    }
    if left_out > 0 {
        answer.text = format!("{} The same goes for {left_out} more.", answer.text);
    }
    answer
}

fn advise(case: &Case) -> Advice {
    let shape = case.sighting.shape;
    if let Some(advice) = (shape.advise)(case) {
        return advice;
    }
    match (shape.proves, case.status()) {
        (Proves::Nothing | Proves::Change, _) => Advice::new(shape.next),
        (_, Some(Status::Gone { .. })) => Advice::new(
            "Deleted for good: {it}. `tfmend fix` forgets what the state still holds of that; the contents are lost.",
        ),
        (_, Some(Status::Recoverable { recovery, .. })) => Advice::new(format!(
            "Recover {{it}}, which {{is}} still recoverable, and leave the state as it is.{}",
            commands(case, &recovery)
        )),
        (Proves::Exists, _) if case.is_in_state() => {
            Advice::new("The state has {at} now, so there is nothing to import. Plan again.")
        }
        (Proves::Exists, _) => {
            let gives = conclude::import_id(case).map(|id| format!("The import id is {id}. ")).unwrap_or_default();
            let text = format!("Import {{at}}, if the object is this configuration's. {gives}{}", shape.next);
            Advice::new(text.trim_end())
        }
        (Proves::Deleted, Some(Status::Present(_))) if case.absent_address().is_some() => {
            Advice::new("Recovered since: {it}. Import or put back {at} if it managed that, and apply again.")
        }
        (Proves::Deleted, Some(Status::Present(_))) => Advice::new("Recovered since: {it}. Run Terraform again."),
        (Proves::Disabled | Proves::Version(Health::Disabled), Some(Status::Present(now))) if is_usable(case, &now) => {
            Advice::new("Enabled since: {it}. Run Terraform again.")
        }
        (Proves::Deleted | Proves::Disabled | Proves::Version(Health::Disabled), _) => {
            Advice::new(format!("{}{}", shape.next, commands(case, &conclude::recovery(case))))
        }
        (Proves::Version(_), Some(Status::Present(ref now))) if let Some(current) = now.current() => {
            Advice::new(format!(
                "Move on to the current version, {}. Forgetting the instance would let an apply make the old value current.",
                current.id
            ))
        }
        (Proves::Unverified(_), Some(Status::Present(_))) => {
            Advice::new(format!("Keep {{it}}, which still exist{{s}}. {}", shape.next))
        }
        (Proves::Unverified(_) | Proves::Version(_), _) => Advice::new(shape.next),
    }
}

fn is_usable(case: &Case, now: &Presence) -> bool {
    let read = case.version().or(now.latest.as_deref());
    now.versions.iter().any(|version| Some(&*version.id) == read && version.health == Health::Usable)
}

/// The words of a recover command are all within the store's alphabet, so they need no quotes.
pub fn commands(case: &Case, recovery: &Recovery) -> String {
    let Some(topic) = case.topic() else { return String::new() };
    let with_vault =
        topic.container().filter(|vault| matches!(case.scene.settled(vault), Some(Status::Recoverable { .. })));
    let commands = with_vault.unwrap_or(topic).recover(recovery);
    let commands: Vec<_> = commands.iter().map(|words| format!("`{}`", words.join(" "))).collect();
    if commands.is_empty() { String::new() } else { format!(" The command: {}.", commands.join(", then ")) }
}

pub fn meaning(case: &Case) -> String {
    fill(case.sighting.shape.means, &[case])
}

pub fn fill(template: &str, cases: &[&Case]) -> String {
    let address = |case: &Case| match case.instances[..] {
        [instance] => Some(case.scene.state.address(instance).to_string()),
        _ => case.address().map(ToString::to_string),
    };
    let name = |case: &Case| {
        let topic = case.topic().or_else(|| Some(case.changed_version()?.0));
        let version = case.version().filter(|_| matches!(case.sighting.shape.proves, Proves::Version(_)));
        let lead = version.map(|id| format!("version {id} of ")).unwrap_or_default();
        topic.map(|topic| lead + &topic.short_name()).or_else(|| case.sighting.named.name.clone())
    };
    let (it, count) = list(cases.iter().filter_map(|case| name(case).or_else(|| address(case))), "the object");
    let (at, _) = list(cases.iter().filter_map(|case| address(case)), "the resource");
    let [is, s] = if count > 1 { ["are", ""] } else { ["is", "s"] };
    // Addresses go in last, as a key can hold anything.
    let text = template.replace("{is}", is).replace("{s}", s);
    text.split("{it}").map(|part| part.replace("{at}", &at)).collect::<Vec<_>>().join(&it)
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
