//! Finding a plan's JSON among other text, and telling it from the things that look like it.

use std::ops::Range;

use memchr::memmem;
use serde::Deserialize;
use serde::de::IgnoredAny;
use zeroize::Zeroizing;

use crate::problem::{Problem, Result};
use crate::state::SIZE_LIMIT;

pub const MAKE_A_PLAN: &str = "run `terraform plan -out=tfplan`, and give that file with --plan";

/// How many lines may begin like JSON and not be JSON. Each can cost a pass over the whole text.
const MOST_FALSE_STARTS: usize = 64;
const HUMAN_SIGNS: [&str; 5] =
    ["will perform the following actions", "No changes.", " to add, ", "Refreshing state...", "Planning failed."];

/// The fields of a JSON object that tell what it is.
#[derive(Deserialize)]
struct Signs {
    format_version: Option<IgnoredAny>,
    planned_values: Option<IgnoredAny>,
    resource_changes: Option<IgnoredAny>,
    errored: Option<bool>,
    values: Option<IgnoredAny>,
    lineage: Option<IgnoredAny>,
    #[serde(rename = "@level")]
    level: Option<IgnoredAny>,
}

pub struct Found {
    pub json: Zeroizing<Vec<u8>>,
    pub errored: bool,
}

pub fn too_large() -> Problem {
    Problem::new("it is larger than the limit of 1 GiB for a plan", "check that this is the plan")
}

/// From the output of tfmend's own `show -json`.
pub fn of_show(output: Vec<u8>) -> Result<Found> {
    let found = if output.len() as u64 > SIZE_LIMIT { Err(too_large()) } else { find(output) };
    let next = "check that `terraform show -json` prints a saved plan here; a wrapper script may change its output";
    found.map_err(|problem| Problem::new(problem.what, next).about("the output of `show -json`"))
}

pub fn find(text: Vec<u8>) -> Result<Found> {
    let mut text = Zeroizing::new(text);
    let (span, errored) = locate(&text)?;
    text.truncate(span.end);
    text.drain(..span.start);
    Ok(Found { json: text, errored })
}

fn locate(text: &[u8]) -> Result<(Range<usize>, bool)> {
    let (mut plan, mut instead) = (None, None);
    let (mut at, mut false_starts) = (0, 0);
    while let Some(start) = next_start(text, at).filter(|_| false_starts < MOST_FALSE_STARTS) {
        let rest = &text[start..];
        let mut objects = serde_json::Deserializer::from_slice(rest).into_iter::<Signs>();
        match objects.next() {
            Some(Ok(signs)) => {
                at = start + objects.byte_offset();
                if !signs.is_plan() {
                    instead = instead.or(signs.other_thing());
                } else if plan.replace((start..at, signs.errored == Some(true))).is_some() {
                    return Err(Problem::new("it holds more than one plan", "give the plan of one directory"));
                }
            }
            Some(Err(error)) if begins_as_plan(rest) || (error.is_eof() && plan.is_none()) => {
                let what = match error.is_eof() {
                    true => "it ends early: the plan is truncated",
                    false => "it is not valid JSON: the plan is truncated or damaged",
                };
                return Err(Problem::new(what, "save it again with `terraform show -json tfplan > plan.json`"));
            }
            _ => {
                false_starts += 1;
                at = memchr::memchr(b'\n', rest).map_or(text.len(), |end| start + end);
            }
        }
    }
    plan.ok_or_else(|| Problem::new(instead.unwrap_or_else(|| other_text(text)), MAKE_A_PLAN))
}

/// The next brace that begins a line, or that begins a plan after a prefix such as Terragrunt's.
fn next_start(text: &[u8], from: usize) -> Option<usize> {
    memchr::memchr_iter(b'{', &text[from..]).map(|offset| from + offset).find(|&at| {
        let before = &text[..at];
        before.ends_with(b"\n") || before.trim_ascii_end().is_empty() || begins_as_plan(&text[at..])
    })
}

fn begins_as_plan(object: &[u8]) -> bool {
    object[1..].trim_ascii_start().starts_with(br#""format_version""#)
}

fn other_text(text: &[u8]) -> &'static str {
    if text.trim_ascii().is_empty() {
        "it is empty"
    } else if HUMAN_SIGNS.iter().any(|sign| memmem::find(text, sign.as_bytes()).is_some()) {
        "it is the text that `terraform plan` prints, not a saved plan"
    } else {
        "it is not a Terraform plan"
    }
}

impl Signs {
    fn is_plan(&self) -> bool {
        self.format_version.is_some()
            && (self.planned_values.is_some() || self.resource_changes.is_some() || self.errored.is_some())
    }

    fn other_thing(&self) -> Option<&'static str> {
        if self.level.is_some() {
            Some("it is the log that `terraform plan -json` prints, not a saved plan")
        } else if self.lineage.is_some() || (self.format_version.is_some() && self.values.is_some()) {
            Some("it is a state, not a plan")
        } else {
            None
        }
    }
}
