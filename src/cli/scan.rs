//! `tfmend scan`

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use super::arguments::{ManySources, OutputFormat, Shared};
use super::console;
use crate::cli::arguments::duration;
use crate::diagnosis::Kind;
use crate::harm::ApplyStatus;
use crate::problem::Result;
use crate::render::json;
use crate::workflow::{Inputs, MultiStateScan};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tfmend scan --live\n  tfmend scan --log error.log --previous terraform.tfstate.backup\n  tfmend scan envs/* --format json"
)]
pub struct Scan {
    #[command(flatten)]
    many: ManySources,
    /// Also report what expires within this time, such as 30d; implies --live, unless --offline is given
    #[arg(long, value_name = "TIME", value_parser = duration)]
    expiring: Option<Duration>,
    /// With --expiring: ask no store, and use only the dates in the state
    #[arg(long, requires = "expiring", conflicts_with_all = ["live", "save_evidence", "moves"])]
    offline: bool,
    /// Print every finding and note, in place of a summary
    #[arg(long)]
    details: bool,
}

pub fn run(Scan { many, expiring, offline, details }: &Scan, shared: &Shared) -> Result<ExitCode> {
    let mut inputs = Inputs { expiring: *expiring, ..shared.inputs_for_plan(&many.sources, &[])? };
    inputs.live |= expiring.is_some() && inputs.saved.is_none() && !offline;
    let survey = console::survey(&many.sources, Arc::new(inputs))?;
    let report = survey.report();
    match many.format {
        OutputFormat::Text => console::print(&report.lines(*details)),
        OutputFormat::Json => console::print_text(&json::report(&report)),
    }?;
    let worst = report.findings().map(|(_, finding)| finding.kind).min();
    let code = match (report.apply_status(), worst) {
        (ApplyStatus::Harmful, _) => 2,
        (_, Some(Kind::Unverified)) | (ApplyStatus::Fails, None) => 3,
        (_, Some(_)) => 2,
        // A plan that works is newer than any log.
        (ApplyStatus::Unknown, None)
            if report.states.iter().flat_map(|it| &it.diagnosis.advice).any(|it| it.is_open) =>
        {
            3
        }
        (_, None) => 0,
    };
    Ok(finish(survey, code))
}

/// Ends a report on many states: with `code`, or with 1 if any was unreadable.
pub fn finish(survey: &MultiStateScan, code: u8) -> ExitCode {
    // The report has these among its notes, but nobody may be reading it.
    if !std::io::stdout().is_terminal() {
        survey.sessions.iter().for_each(|session| console::warn(&session.loaded.warnings));
    }
    survey.unreadable.iter().for_each(|(_, problem)| console::fail(problem));
    if survey.unreadable.is_empty() { code.into() } else { ExitCode::FAILURE }
}
