//! Why a plan failed, from its diagnostics.

use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use zeroize::Zeroizing;

use crate::backend::complaint::{Complaint, excerpt};
use crate::backend::headline;
use crate::backend::program::Finished;
use crate::problem::Problem;
use crate::state::Address;

/// Terraform's and OpenTofu's words for a directory that needs `init`.
const NEEDS_INIT: [&str; 11] = [
    "Backend initialization required",
    "Backend configuration block has changed",
    "Backend configuration changed",
    "Inconsistent dependency lock file",
    "Required plugins are not installed",
    "Missing required provider",
    "Module not installed",
    "Module source has changed",
    "Module version requirements have changed",
    "Unsupported state store",
    "State store initialization required",
];

static MISSING_VARIABLE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"root module input variable "([\w-]+)" is not set|input from user for variable var\.([\w-]+)"#).ok()
});

#[derive(Default)]
pub struct PlanFailure {
    /// The errors in full, for `evidence::log::Log::read`. Never show it.
    pub log: Zeroizing<Vec<u8>>,
    /// Safe to show: each error's address, and a headline made only of known words. Never empty.
    pub errors: Vec<(Option<String>, String)>,
    /// Root variables that have no value.
    pub missing_variables: Vec<String>,
    pub needs_init: bool,
}

impl fmt::Debug for PlanFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlanFailure").field("errors", &self.errors).finish_non_exhaustive()
    }
}

#[derive(Deserialize)]
struct DiagnosticRecord {
    diagnostic: Diagnostic,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Diagnostic {
    severity: String,
    summary: String,
    detail: String,
    address: Option<String>,
    range: Option<Range>,
}

#[derive(Deserialize)]
struct Range {
    filename: String,
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    line: u64,
}

impl PlanFailure {
    /// Most errors are records in the output. Those from before the plan began are text, and so are Terragrunt's.
    pub(super) fn of(finished: Finished) -> Self {
        let output = Zeroizing::new(finished.output);
        let mut failure = Self::default();
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            let record = serde_json::from_slice::<DiagnosticRecord>(line).ok();
            if let Some(DiagnosticRecord { diagnostic }) = record.filter(|record| record.diagnostic.severity == "error")
            {
                failure.log.extend_from_slice(line);
                failure.add(&diagnostic);
            }
        }
        if failure.errors.is_empty() {
            failure.add_text(&finished.complaint);
        }
        let mut seen = HashSet::new();
        failure.errors.retain(|error| seen.insert(error.clone()));
        failure
    }

    /// Of a plan that was made elsewhere, whose errors are not saved with it.
    pub(super) fn unexplained() -> Self {
        let headline = "The plan failed when it was made. A saved plan does not keep its errors";
        Self { errors: vec![(None, headline.to_owned())], ..Self::default() }
    }

    fn add_text(&mut self, complaint: &Complaint) {
        self.log.extend_from_slice(complaint.unmasked().as_bytes());
        for (summary, detail) in complaint.unmasked_errors() {
            self.add(&Diagnostic { summary, detail, ..Diagnostic::default() });
        }
        if self.errors.is_empty() {
            self.errors.push((None, format!("The program failed without an error message ({})", complaint.outcome())));
        }
    }

    fn add(&mut self, Diagnostic { summary, detail, address, range, .. }: &Diagnostic) {
        self.needs_init |= NEEDS_INIT.iter().any(|start| summary.starts_with(start));
        let text = Zeroizing::new(format!("{summary} {detail}"));
        for found in MISSING_VARIABLE.iter().flat_map(|regex| regex.captures_iter(&text)) {
            let name = found.get(1).or(found.get(2)).map(|name| name.as_str().to_owned());
            self.missing_variables.extend(name.filter(|name| !self.missing_variables.contains(name)));
        }
        let address = address.as_ref().and_then(|text| text.parse::<Address>().ok());
        let address = address.or_else(|| crate::evidence::log::address_in(&text)).map(|address| address.to_string());
        let place = range.as_ref().map(|range| format!(" ({} line {})", excerpt(&range.filename), range.start.line));
        self.errors.push((address, headline::safe(summary, &text) + &place.unwrap_or_default()));
    }
}

/// What a step around the plan said, as strictly masked as the plan's own errors.
pub fn reason(complaint: &Complaint) -> String {
    let mut failure = PlanFailure::default();
    failure.add_text(complaint);
    failure.errors.swap_remove(0).1
}

pub fn not_shown(complaint: &Complaint) -> Problem {
    let name = complaint.binary().name();
    Problem::new(
        format!("the plan was made, but `{name} show -json` could not read it: {}", reason(complaint)),
        format!("run `{name} plan -out=tfplan` and `{name} show -json tfplan` to see the error"),
    )
}
