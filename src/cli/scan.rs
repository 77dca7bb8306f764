//! `tfmend scan`

use std::process::ExitCode;

use super::arguments::{ManySources, OutputFormat, Shared};
use super::console;
use crate::diagnosis::Kind;
use crate::problem::Result;
use crate::render::json;
use crate::workflow::Survey;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tfmend scan --live\n  tfmend scan --log error.log --previous terraform.tfstate.backup\n  tfmend scan envs/* --format json"
)]
pub struct Scan {
    #[command(flatten)]
    many: ManySources,
}

pub fn run(Scan { many }: &Scan, shared: &Shared) -> Result<ExitCode> {
    let survey = console::survey(&many.sources, shared.inputs(&many.sources)?)?;
    let report = survey.report();
    match many.format {
        OutputFormat::Text => console::print(&report.lines()),
        OutputFormat::Json => console::print_text(&json::report(&report)),
    }?;
    let worst = report.findings().map(|(_, finding)| finding.kind).min();
    Ok(unless_unreadable(survey, worst.map_or(0, |kind| if kind == Kind::Unverified { 3 } else { 2 })))
}

pub fn unless_unreadable(survey: &Survey, code: u8) -> ExitCode {
    survey.unreadable.iter().for_each(|(_, problem)| console::fail(problem));
    if survey.unreadable.is_empty() { code.into() } else { ExitCode::FAILURE }
}
