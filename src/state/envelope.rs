//! The top level of a state, and telling a state from the things that look like one.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::cursor::{Cursor, SyntaxError, SyntaxResult, position};
use super::resources::{self, Listing};
use super::{DEPTH_LIMIT, Format, Node, Output, Packaging, Span, State, legacy};
use crate::problem::{Problem, Result};

pub const GIVE_THE_STATE: &str = "give the Terraform directory, or a file saved with `terraform state pull`";
const EARLIER_COPY: &str = "try terraform.tfstate.backup, or an earlier version from the backend";

/// How many lines that begin like a state are tried, among the output of Terragrunt's hooks.
const MOST_CANDIDATES: usize = 16;

#[derive(Default)]
struct Envelope {
    span: Span,
    fields: HashMap<String, Span>,
    listing: Listing,
}

/// What stands for the state where none is stored. The HTTP backend answers a pull in this way.
const NO_STATE: &str = r#"{"version": 4, "serial": 0, "lineage": "", "outputs": {}, "resources": []}"#;

pub fn read(text: String, packaging: Packaging) -> Result<State> {
    if text.trim_start().is_empty() {
        return Err(empty("it is empty"));
    }
    let state = read_or_none(text, packaging)?;
    let holds_nothing = state.lineage.is_empty() && state.resources.is_empty() && state.outputs.is_empty();
    match holds_nothing && state.format == Format::Current {
        true => Err(empty("it is an empty state with no lineage: nothing is stored there")),
        false => Ok(state),
    }
}

pub fn read_or_none(mut text: String, mut packaging: Packaging) -> Result<State> {
    if text.trim_start().is_empty() {
        text = NO_STATE.to_owned();
    }

    let whole = Envelope::read(&text, 0);
    let envelope = match whole {
        Ok(envelope) if text[envelope.span.end..].trim_start().is_empty() => envelope,
        _ => {
            let span = among_other_text(&text, whole.err())?;
            text.truncate(span.end);
            text.drain(..span.start);
            text.push('\n');
            packaging = Packaging::SurroundingText;
            Envelope::read(&text, 0).map_err(|fault| explain(&text, fault))?
        }
    };
    let format = envelope.format(&text)?;
    if format == Format::Current {
        return Ok(envelope.into_state(text, format, packaging));
    }
    let text = legacy::translate(&text, format)?;
    Ok(Envelope::read(&text, 0).map_err(|fault| explain(&text, fault))?.into_state(text, format, packaging))
}

fn among_other_text(text: &str, first_fault: Option<SyntaxError>) -> Result<Span> {
    static START: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"\{[ \t\r\n]*"version"[ \t]*:"#).ok());
    let starts = START.iter().flat_map(|regex| regex.find_iter(text)).map(|found| found.start());
    let mut fault = first_fault;
    let mut states: Vec<Span> = Vec::new();
    for start in starts.filter(|&start| start == 0 || text[..start].ends_with('\n')).take(MOST_CANDIDATES) {
        match Envelope::read(text, start) {
            Ok(envelope) if envelope.fields.contains_key("lineage") => states.push(envelope.span),
            Ok(_) => {}
            Err(found) => fault = Some(found),
        }
    }
    if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
        return Err(Problem::new(
            format!("it holds git conflict markers, from line {}", line + 1),
            "take one side whole, with `git checkout --ours` or `--theirs`; a merged state is neither",
        ));
    }
    match states.as_slice() {
        [state] => Ok(state.clone()),
        [] => Err(fault.map_or_else(not_a_state, |fault| explain(text, fault))),
        [_, second, ..] => Err(Problem::new(
            format!("it holds a second state, from line {}", position(text, second.start).0),
            "save each state in a file of its own",
        )),
    }
}

fn explain(text: &str, fault: SyntaxError) -> Problem {
    match fault {
        _ if text.starts_with('!') => {
            Problem::new("a write to it was interrupted", "run `tfmend undo` on it to restore it")
        }
        SyntaxError::EndsEarly => Problem::new("it ends early: the file is truncated", EARLIER_COPY),
        SyntaxError::UnknownKey(at) => Problem::new(
            format!(
                "the key at line {} is unknown, so Terraform would not read what stands under it",
                position(text, at).0
            ),
            "correct its spelling to `resources`, `instances` or `attributes`, or try terraform.tfstate.backup",
        ),
        SyntaxError::TooDeep => {
            Problem::new(format!("it nests deeper than the limit of {DEPTH_LIMIT} levels"), GIVE_THE_STATE)
        }
        SyntaxError::Invalid(at) if text.get(..at).is_some_and(|before| before.trim().is_empty()) => not_a_state(),
        SyntaxError::Invalid(at) => {
            let (line, column) = position(text, at);
            Problem::new(format!("it is not valid JSON at line {line}, column {column}"), EARLIER_COPY)
        }
    }
}

fn not_a_state() -> Problem {
    Problem::new("it is not a Terraform state", GIVE_THE_STATE)
}

fn empty(what: &str) -> Problem {
    Problem::new(what, "check the directory and the workspace; for a local state, try terraform.tfstate.backup")
}

impl Envelope {
    fn read(text: &str, start: usize) -> SyntaxResult<Self> {
        let mut envelope = Self::default();
        let mut cursor = Cursor::new(text, start);
        if cursor.peek()? == b'[' && cursor.skip() == Err(SyntaxError::TooDeep) {
            return Err(SyntaxError::TooDeep);
        }
        envelope.span = Cursor::new(text, start).members(|key, cursor| {
            let span = if key == "resources" && cursor.peek()? == b'[' {
                let start = cursor.at;
                envelope.listing = resources::read(text, cursor)?;
                start..cursor.at
            } else {
                cursor.skip()?
            };
            envelope.fields.insert(key.into_owned(), span);
            Ok(())
        })?;
        Ok(envelope)
    }

    fn field<'a>(&self, text: &'a str, name: &str) -> Node<'a> {
        Node::parse(text, self.fields.get(name).cloned().unwrap_or_default())
    }

    fn format(&self, text: &str) -> Result<Format> {
        let has = |name| self.fields.contains_key(name);
        let is_unknown_list =
            |(name, span): &(&String, &Span)| *name != "check_results" && text[span.start..].starts_with('[');
        let unknown_list = self.fields.iter().filter(is_unknown_list).map(|(_, span)| span.start).min();
        match self.field(text, "version").reveal().parse::<u64>() {
            _ if has("encrypted_data") => Err(Problem::new(
                "it is encrypted by OpenTofu",
                "give its directory instead, so that it is read through `tofu state pull`",
            )),
            _ if has("planned_values") || has("resource_changes") => {
                Err(Problem::new("it is a plan, not a state", GIVE_THE_STATE))
            }
            Ok(_) if has("backend") => {
                let backend = self.field(text, "backend");
                let kind = backend.text("type").filter(|kind| super::address::is_identifier(kind)).unwrap_or("remote");
                Err(Problem::new(
                    format!("it is not a state: it only points to the {kind} backend"),
                    "give the Terraform directory instead, the one that holds .terraform",
                ))
            }
            Ok(4)
                if !has("resources")
                    && let Some(at) = unknown_list =>
            {
                Err(explain(text, SyntaxError::UnknownKey(at)))
            }
            Ok(4) if self.fields.get("resources").is_none_or(|span| text[span.start..].starts_with(['[', 'n'])) => {
                Ok(Format::Current)
            }
            Ok(version @ 1..=3) if has("modules") || has("serial") => Ok(Format::Legacy(version)),
            Ok(version @ 5..) if has("lineage") || has("serial") => Err(Problem::new(
                format!("it has the unknown state format {version}; tfmend reads formats 1 to 4"),
                "look for a newer tfmend",
            )),
            Err(_) if has("format_version") && has("values") => Ok(Format::Rendering),
            _ => Err(not_a_state()),
        }
    }

    fn into_state(self, text: String, format: Format, packaging: Packaging) -> State {
        let lineage = self.field(&text, "lineage").as_str().unwrap_or_default().to_owned();
        let serial = self.field(&text, "serial").reveal().parse().ok();
        let outputs = self.field(&text, "outputs");
        let outputs: Vec<_> = outputs
            .members()
            .iter()
            .map(|(name, node)| Output { name: name.to_string(), span: node.span.clone() })
            .collect();
        let resources_span = self.fields.get("resources").filter(|span| text[span.start..].starts_with('[')).cloned();
        let Listing { resources, instances, odd, .. } = self.listing;
        State {
            odd_lines: odd.into_iter().take(100).map(|at| position(&text, at).0).collect(),
            serial_span: serial.and(self.fields.get("serial").cloned()),
            serial: serial.unwrap_or(0),
            resources_span,
            by_name: Default::default(),
            by_key: Default::default(),
            by_dependency: Default::default(),
            secret_texts: Default::default(),
            text,
            format,
            packaging,
            lineage,
            resources,
            instances,
            outputs,
        }
    }
}
