//! `tfmend report`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use jiff::Timestamp;

use super::arguments::{Shared, duration};
use super::{console, scan};
use crate::problem::Result;
use crate::render::write_up;
use crate::workflow::incident_record;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfmend report --live --since 2d > incident.md")]
pub struct ReportCommand {
    /// State files, Terraform directories, or a folder with stacks below it
    #[arg(default_value = ".", value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// Leave out the writes that are older than this, such as 12h or 2d
    #[arg(long, value_name = "AGE", value_parser = duration)]
    since: Option<Duration>,
}

pub fn run(ReportCommand { sources, since }: &ReportCommand, shared: &Shared) -> Result<ExitCode> {
    let inputs = shared.inputs(sources)?;
    let since = since.and_then(|age| Timestamp::now().checked_sub(age).ok());
    let survey = console::survey(sources, inputs.clone()).map(|survey| &*survey);
    let record = incident_record(sources, &inputs, &survey, since)?;
    // A state that can no longer be read needs its record most.
    if survey.is_ok() || !record.writes.is_empty() {
        console::print_text(&write_up::text(&record))?;
    }
    Ok(scan::finish(survey?, 0))
}
