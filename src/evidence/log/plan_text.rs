//! Reads a printed plan, line by line: its changes, and the two that count as errors though none follows them.

use std::collections::HashSet;

use super::matched::MatchedError;
use super::printed_change::{PrintedAction, PrintedChange};
use super::terraform::{KEY_SWAPPED, REVERTED};
use super::unit::Unit;
use super::wrapper::EDGE;
use crate::state::Address;
use crate::stores::{Class, find_references};

/// The parts of the headings that colour never divides.
pub const ANCHORS: &[&str] = &[
    "has changed",
    "will be created",
    "updated in-place",
    "replaced",
    "new resource required",
    "plan to replace",
    "-/+ resource",
    "+/- resource",
];

const MOST_ARGUMENTS: usize = 64;

#[derive(Default)]
pub struct PlanText {
    changes: Vec<PrintedChange>,
    /// Where the reading stands in the last of the changes.
    open: Option<PlaceInChange>,
    /// The sensitive attributes that were changed outside Terraform.
    drifted: HashSet<(Unit, Address, String)>,
}

#[derive(Default)]
struct PlaceInChange {
    depth: usize,
    /// The top-level argument or block that the last line belongs to.
    argument: Option<String>,
    /// A text of many lines can hold anything, such as braces and secrets.
    is_in_text: bool,
}

impl PlanText {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    pub fn into_changes(self) -> Vec<PrintedChange> {
        self.changes
    }

    pub fn take(&mut self, unit: Unit, line: &str) -> Option<MatchedError> {
        if let Some(change) = PrintedChange::of_heading(unit, line).or_else(|| PrintedChange::of_summary(unit, line)) {
            self.begin(change);
            return None;
        }
        if self.open.as_ref().is_none_or(|place| place.depth > 0)
            && let Some(change) = PrintedChange::of_block(unit, line)
        {
            self.begin(change);
        }
        let (place, change) = self.open.as_mut().zip(self.changes.last_mut().filter(|change| change.unit == unit))?;
        if line == EDGE || line.starts_with("Error: ") || line.starts_with("Plan: ") {
            self.close();
            return None;
        }
        if place.is_in_text && !line.starts_with("EOT") {
            return None;
        }
        let is_top_level = place.depth == 1;
        if !place.advance(line, change) {
            self.close();
        }
        let (name, values) = line.strip_prefix(['~', '!'])?.split_once(" = ")?;
        if values.starts_with("(sensitive") && is_top_level {
            return self.take_sensitive(argument_name(name)?);
        }
        swapped_key(self.changes.last()?, values)
    }

    fn begin(&mut self, change: PrintedChange) {
        // No line of a create or a destroy tells anything more.
        let has_lines =
            matches!(change.action, PrintedAction::Drift | PrintedAction::Update | PrintedAction::Replace(_));
        self.open = has_lines.then(PlaceInChange::default);
        self.changes.push(change);
    }

    fn take_sensitive(&mut self, name: &str) -> Option<MatchedError> {
        let change = self.changes.last_mut()?;
        remember(&mut change.sensitive, name);
        let attribute = (change.unit, change.at.address.clone(), name.to_owned());
        if change.action == PrintedAction::Drift {
            self.drifted.insert(attribute);
            return None;
        }
        if change.action != PrintedAction::Update || !self.drifted.contains(&attribute) {
            return None;
        }
        let error = MatchedError::at(REVERTED, change.unit, change.at.address.clone());
        Some(MatchedError { attribute: Some(name.to_owned()), ..error })
    }
}

impl PlaceInChange {
    /// Returns whether the change goes on after this line.
    fn advance(&mut self, line: &str, change: &mut PrintedChange) -> bool {
        if line.starts_with('#') {
            return true;
        }
        let before_mark = line.strip_suffix("# forces replacement").map(str::trim_end);
        let code = before_mark.unwrap_or(line);
        let closes = code.starts_with(['}', ']', ')']);
        if self.depth == 0 && !code.ends_with('{') {
            return take_flat_line(line, change);
        }
        if self.depth == 1 && !closes && !self.is_in_text {
            self.argument = argument_name(code).map(str::to_owned);
        }
        if let Some(name) = self.argument.as_ref().filter(|_| before_mark.is_some()) {
            remember(&mut change.forcing, name);
        }
        self.is_in_text = code.ends_with("<<-EOT") || code.ends_with("<<~EOT");
        self.depth = (self.depth + usize::from(code.ends_with(['{', '[', '(']))).saturating_sub(closes.into());
        self.depth > 0
    }
}

/// Terraform 0.11 prints `tags.name: "a" => "b"`, with no braces. Returns whether the line is of that form.
fn take_flat_line(line: &str, change: &mut PrintedChange) -> bool {
    let Some((path, values)) = line.split_once(": ").filter(|(_, values)| values.contains(" => ")) else {
        return false;
    };
    let name = path.split('.').next().and_then(argument_name);
    if let Some(name) = name.filter(|&name| name != "id" && values.contains("(forces new resource)")) {
        remember(&mut change.forcing, name);
    }
    true
}

/// The name with which a line begins, if it has the form that a provider's schema allows.
fn argument_name(line: &str) -> Option<&str> {
    let mut words = line.trim_start_matches(['~', '!', '+', '-', '/', ' ']).split_whitespace();
    let name = words.next().filter(|_| words.next().is_none_or(|after| matches!(after, "=" | "{" | "{}")))?;
    let is_of_schema = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
    (is_of_schema && name.len() <= 64).then_some(name)
}

fn remember(names: &mut Vec<String>, name: &str) {
    if names.len() < MOST_ARGUMENTS && !names.iter().any(|known| known == name) {
        names.push(name.to_owned());
    }
}

fn swapped_key(change: &PrintedChange, values: &str) -> Option<MatchedError> {
    let key =
        |text| find_references(text).pop().map(|found| found.reference).filter(|it| it.target.class() == Class::Key);
    let (old, new) = values.split_once(" -> ").and_then(|(old, new)| key(old).zip(key(new)))?;
    if change.action != PrintedAction::Update || old.target == new.target {
        return None;
    }
    let mut error = MatchedError::at(KEY_SWAPPED, change.unit, change.at.address.clone());
    error.named.reference = Some(old);
    Some(error)
}
