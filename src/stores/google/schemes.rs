//! A secret's project and name behind the schemes of Spring Cloud, Berglas and vals.

use super::spelling::parse;
use crate::state::{Node, Span};
use crate::stores::scanner::{Scanner, is_number};
use crate::stores::schemes::{UrlQuery, begins_word, is_template};
use crate::stores::{Reference, Version};

/// Spring's `sm://PROJECT/NAME/VERSION` and `sm@…`, and Berglas's `sm://PROJECT/NAME[?OPTIONS][#VERSION]`.
pub(super) fn spring_or_berglas(text: &str, at: usize, _: Option<&Node>) -> Option<(Span, Reference)> {
    let mut scanner = Scanner::new(text, at);
    let is_url = scanner.eat("sm://").is_some();
    scanner.eat(if is_url { "" } else { "sm@" }).filter(|()| begins_word(text, at))?;
    let (project, name) = project_and_name(&mut scanner)?;
    if let Some(version) = scanner.after("/", "-_", 1, 63) {
        let is_whole = !scanner.next_is(|byte| byte == b'/') && !is_template(&scanner);
        return Some((at..scanner.at, secret(project, name, version).filter(|_| is_whole)?));
    }
    // To Spring, two parts are a name and a version in the application's own project, which no state shows.
    if !is_url || text[..at].ends_with("${") || name == "latest" || is_number(name) {
        return None;
    }
    let (name_end, query) = (scanner.at, UrlQuery::read(&mut scanner));
    match scanner.after("#", "-_", 1, 63).filter(|_| query.is_all_shown()) {
        Some(version) => Some((at..scanner.at, secret(project, name, version)?)),
        None if name_end < scanner.at && !query.is_all_shown() => Some((at..name_end, of_any_version(project, name)?)),
        None => Some((at..name_end, secret(project, name, "latest")?)),
    }
}

/// `ref+gcpsecrets://PROJECT/NAME[?version=VERSION]`.
pub(super) fn vals(text: &str, at: usize, _: Option<&Node>) -> Option<(Span, Reference)> {
    let mut scanner = Scanner::new(text, at);
    scanner.eat("ref+gcpsecrets://")?;
    let (project, name) = project_and_name(&mut scanner)?;
    let (name_end, query) = (scanner.at, UrlQuery::read(&mut scanner));
    // Such a reference is right also if there is no such secret.
    if query.get("optional") == Some("true") || query.get("fallback").or(query.get("fallback_value")).is_some() {
        return None;
    }
    match query.shown("version") {
        Some((version, end)) => Some((at..end, secret(project, name, version)?)),
        None if query.get("version").is_some() => Some((at..name_end, of_any_version(project, name)?)),
        None => Some((at..name_end, secret(project, name, "latest")?)),
    }
}

/// The long form, with `projects/`, is found by that word.
fn project_and_name<'a>(scanner: &mut Scanner<'a>) -> Option<(&'a str, &'a str)> {
    let project = scanner.word("-", 1, 30).filter(|project| *project != "projects")?;
    let name = scanner.after("/", "-_", 1, 255)?;
    (!is_template(scanner)).then_some((project, name))
}

fn secret(project: &str, name: &str, version: &str) -> Option<Reference> {
    parse(&format!("projects/{project}/secrets/{name}/versions/{version}"))
}

fn of_any_version(project: &str, name: &str) -> Option<Reference> {
    Some(Reference { version: Version::Whole, ..secret(project, name, "latest")? })
}
