//! Live checks against a server on loopback.

mod aws;
mod azure;
mod credentials;
mod google;
mod http;
mod searches;
mod values;
pub mod vault;

use std::collections::HashMap;

use tfmend::cloud::{self, Environment};
use tfmend::evidence::{Check, Health, Presence, Question, Status};
use tfmend::stores::{Recovery, Role, Target, find_references};

use crate::server::Server;

/// About the first reference in `text`, with the version and the id that it spells.
fn about(text: &str) -> Question {
    let reference = find_references(text).remove(0).reference;
    Question {
        unique_ids: reference.unique_id.iter().map(|id| id.to_string()).collect(),
        versions: reference.version.exact().map(str::to_owned).into_iter().collect(),
        ..question(reference.target)
    }
}

/// As `about`, where a resource of the state manages the object.
fn held(text: &str) -> Question {
    Question { held_by: Some(Role::Producer), ..about(text) }
}

fn question(target: Target) -> Question {
    Question::about(target)
}

/// An empty value unsets a variable.
fn environment(server: &Server, changes: &[(&str, &str)]) -> Environment {
    server.variables().into_iter().chain(changes.iter().map(|&(name, value)| (name.into(), value.into()))).collect()
}

fn check(server: &Server, changes: &[(&str, &str)], questions: &[Question]) -> Check {
    let check = cloud::check(questions, &environment(server, changes), &|_| {});
    assert!(!format!("{check:?}").contains("-credential"), "{check:?}");
    for answer in &check.answers {
        assert!(!matches!(&answer.status, Status::Unknown { why, .. } if why.len() > 55), "{answer:?}");
    }
    check
}

/// In the order of the questions, leaving out those with no answer.
fn ask(server: &Server, changes: &[(&str, &str)], questions: &[Question]) -> Vec<Status> {
    let answers = check(server, changes, questions).answers;
    let mut statuses: HashMap<_, _> = answers.into_iter().map(|answer| (answer.target, answer.status)).collect();
    questions.iter().filter_map(|question| statuses.remove(&question.target)).collect()
}

fn ask_one(server: &Server, text: &str) -> Status {
    ask(server, &[], &[about(text)]).remove(0)
}

/// The verdict, or for an unknown status its reason.
fn word(status: &Status) -> &str {
    match status {
        Status::Present(_) => "present",
        Status::Recoverable { .. } => "recoverable",
        Status::Gone { .. } => "gone",
        Status::Unknown { why, .. } => why,
    }
}

fn words(statuses: &[Status]) -> Vec<&str> {
    statuses.iter().map(word).collect()
}

#[track_caller]
fn presence(status: &Status) -> &Presence {
    let Status::Present(presence) = status else { panic!("{status:?}") };
    presence
}

fn healths(presence: &Presence) -> Vec<(&str, Health)> {
    presence.versions.iter().map(|version| (version.id.as_str(), version.health)).collect()
}

fn recoverable(until: Option<&str>, recovery: Recovery) -> Status {
    Status::Recoverable { until: until.map(|time| time.parse().unwrap()), recovery }
}
