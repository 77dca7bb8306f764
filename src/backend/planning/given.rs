//! A plan that the operator gives: a saved one, or its JSON.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use memchr::memmem;
use zeroize::Zeroizing;

use super::arguments::{PlanOptions, as_variable};
use super::json::{self, Found, MAKE_A_PLAN};
use super::planner::Purpose;
use super::saved::{self, PlannedFrom};
use super::setting::PlanSetting;
use super::{PlanFailure, RawPlan, failure};
use crate::backend::complaint::Complaint;
use crate::backend::remove_leftovers;
use crate::backend::{Cancel, Source, files};
use crate::problem::{Problem, Result};
use crate::state::{self, SIZE_LIMIT, State};

const OTHER_VERSION: [&str; 3] =
    ["plan file was created by", "plan file format version", "cannot be transferred between"];
const NO_PROVIDERS: [&str; 5] =
    ["plugin schemas", "there is no package for", "plugins are not installed", "terraform init", "tofu init"];

/// Reads a file, or standard input for `-`. Whether the plan is for this state is left to the caller.
pub fn read_plan(source: &Source, state: &State, path: &Path, cancel: &Cancel) -> Result<RawPlan> {
    remove_leftovers(&source.access, source.layout.as_ref().map(|layout| &*layout.root));
    let read = || {
        let bytes = files::read_limited(path, SIZE_LIMIT, json::too_large)?;
        let is_saved_file = bytes.starts_with(b"PK") || is_encrypted(&bytes) || is_remote_run(&bytes);
        let (found, origin) = if is_saved_file {
            show(source, state, &Zeroizing::new(bytes), cancel)?
        } else {
            (json::find(decode(bytes)?)?, PlannedFrom::default())
        };
        let failure = found.errored.then(PlanFailure::unexplained);
        Ok(RawPlan { json: Some(found.json), failure, is_saved_file, planned_from: origin.state, ..RawPlan::default() })
    };
    let subject = if path == Path::new("-") { "on standard input".into() } else { path.to_string_lossy() };
    read().map_err(|problem: Problem| problem.about(format!("the plan {subject}")))
}

fn is_encrypted(bytes: &[u8]) -> bool {
    is_envelope_with("\"encrypted_data\"", bytes)
}

/// For a run in HCP Terraform, `-out` saves only a bookmark.
fn is_remote_run(bytes: &[u8]) -> bool {
    is_envelope_with("\"remote_plan_format\"", bytes)
}

fn is_envelope_with(key: &str, bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(16 << 10)];
    let has = |key: &str| memmem::find(head, key.as_bytes()).is_some();
    head.starts_with(b"{") && has(key) && !has("\"format_version\"")
}

fn decode(bytes: Vec<u8>) -> Result<Vec<u8>> {
    match state::decode_text(bytes) {
        Ok((text, _)) => Ok(text.into_bytes()),
        Err(problem) if problem.what.ends_with(&state::too_large().what) => Err(json::too_large()),
        Err(problem) => Err(Problem::new(problem.what, MAKE_A_PLAN)),
    }
}

fn show(source: &Source, state: &State, bytes: &[u8], cancel: &Cancel) -> Result<(Found, PlannedFrom)> {
    let origin = match bytes {
        [b'P', b'K', ..] => saved::origin(Cursor::new(bytes))?,
        _ if serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok() => PlannedFrom::default(),
        _ => return Err(Problem::new("the saved plan is truncated or damaged", MAKE_A_PLAN)),
    };
    let name = source.binary(state).name();
    let give_json = format!("where the plan was made, run `{name} show -json tfplan > plan.json`, and give that file");
    let layout = source.initialised_layout(state).map_err(|problem| {
        Problem::new(
            "a saved plan can be read only in its initialised Terraform directory",
            format!("{}. Or, {give_json}", problem.next),
        )
    })?;
    let setting = PlanSetting::new(source, state, cancel)?;
    // A copy, so that what is shown is what was checked, also from a pipe.
    fs::write(setting.plan_file(), bytes).map_err(crate::backend::folder::unprepared)?;
    // The options of the operator's own plan are not tfmend's to refuse here.
    let arguments = PlanOptions::vetted(&source.access, Purpose::AsItIs, &[&layout.root]);
    let arguments = arguments.unwrap_or_else(|_| PlanOptions::assigned(&source.access));
    match setting.show(None, &as_variable(arguments.variables()))? {
        Ok(found) => Ok((found, origin)),
        Err(complaint) => Err(unreadable(&complaint, &origin, is_encrypted(bytes), give_json)),
    }
}

fn unreadable(complaint: &Complaint, origin: &PlannedFrom, is_encrypted: bool, give_json: String) -> Problem {
    let name = complaint.binary().name();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| complaint.mentions(phrase));
    if mentions(&OTHER_VERSION) {
        let version = origin.program_version.as_ref().map(|version| format!(" ({version})")).unwrap_or_default();
        Problem::new(format!("it was made by another program or version{version} than this `{name}`"), give_json)
    } else if mentions(&["admin permissions on the workspace"]) {
        Problem::new(
            "HCP Terraform gives a run's JSON only to a token with admin rights on the workspace",
            "use such a token, or run `tfmend guard` without --plan",
        )
    } else if mentions(&NO_PROVIDERS) {
        Problem::new(
            "it needs providers that are not installed in this directory",
            format!("run `{name} init` in that directory. Or, {give_json}"),
        )
    } else if is_encrypted {
        Problem::new(
            format!("it is encrypted by OpenTofu, and `{name}` could not decrypt it in this directory"),
            format!("give the key's variables with --var or --var-file. Or, {give_json}"),
        )
    } else if mentions(&["unencrypted payload"]) {
        Problem::new("it is not encrypted, and this directory accepts only encrypted plans", give_json)
    } else {
        Problem::new(format!("`{name} show -json` could not read it: {}", failure::reason(complaint)), give_json)
    }
}
