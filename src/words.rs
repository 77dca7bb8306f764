//! Counts and times in an operator's words.

use std::fmt::Display;

use jiff::Timestamp;

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", or "a and 2 other secrets".
pub fn first_and_others(names: &[impl Display], noun: &str) -> Option<String> {
    Some(match names.split_first()? {
        (first, []) => first.to_string(),
        (first, others) => format!("{first} and {}", count(others.len(), &format!("other {noun}"))),
    })
}

fn length(seconds: i64) -> String {
    let (size, unit) =
        [(86_400, "day"), (3_600, "hour")].into_iter().find(|(size, _)| seconds >= *size).unwrap_or((60, "minute"));
    count((seconds / size) as usize, unit)
}

pub fn ago(time: Timestamp, now: Timestamp) -> String {
    match now.as_second() - time.as_second() {
        ..60 => "just now".to_owned(),
        seconds => format!("{} ago", length(seconds)),
    }
}

pub fn left(until: Timestamp, now: Timestamp) -> String {
    match until.as_second() - now.as_second() {
        ..60 => "can be purged at any moment".to_owned(),
        seconds => format!("{} left", length(seconds)),
    }
}

pub fn within(time: Timestamp, now: Timestamp) -> String {
    format!("in {}", length((time.as_second() - now.as_second()).max(60)))
}

pub fn date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// A clause with a capital letter and a full stop. One that begins with a name, such as a path, keeps its spelling.
pub fn sentence(clause: &str) -> String {
    let clause = clause.strip_suffix('.').unwrap_or(clause);
    let word = clause.split(' ').next().unwrap_or_default();
    match word.bytes().all(|byte| byte.is_ascii_lowercase()) && !word.is_empty() && word != "tfmend" {
        true => format!("{}{}.", word[..1].to_ascii_uppercase(), &clause[1..]),
        false => format!("{clause}."),
    }
}

/// "a, b and c".
pub fn in_a_row(names: &[impl ToString]) -> String {
    const MOST_NAMED: usize = 6;
    let mut shown: Vec<_> = names.iter().take(MOST_NAMED).map(ToString::to_string).collect();
    if names.len() > MOST_NAMED {
        shown.push(format!("{} more", names.len() - MOST_NAMED));
    }
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}
