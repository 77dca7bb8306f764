//! `tfmend guard`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use super::arguments::Shared;
use super::{console, scan};
use crate::harm::ApplyStatus;
use crate::problem::Result;
use crate::render::{guard, json};
use crate::workflow::MultiStateScan;

const EXAMPLES: &str = "\
Examples:
  tfmend guard --var-file prod.tfvars                        run a plan, and judge it
  terraform plan -out p && tfmend guard --plan p && terraform apply p
  tfmend guard platform orders --format markdown             also say who uses what a plan removes
  tfmend guard --plan plan.json                              the plan's JSON alone, with no state
  tfmend guard --allow vault_mount.old@3fa4c21e              allow one harm that you mean";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Guard {
    /// Terraform directories. A state file among them is only searched for uses of what a plan removes
    #[arg(default_value = ".", value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: GuardFormat,
    /// Print every change with its ruling, and every finding and note
    #[arg(long)]
    details: bool,
    /// For the plan, such as -target or -var-file
    #[arg(last = true, value_name = "PLAN_ARGUMENT", conflicts_with = "plan")]
    plan_arguments: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum GuardFormat {
    Text,
    Json,
    /// A comment for a pull request
    Markdown,
}

pub fn run(arguments: &Guard, shared: &Shared) -> Result<ExitCode> {
    let mut inputs = shared.inputs_for_plan(&arguments.sources, &arguments.plan_arguments)?;
    (inputs.live, inputs.access.accepts_no_state) = (true, true);
    let survey = console::with_progress("Reading the state", |say| {
        MultiStateScan::guard(&arguments.sources, Arc::new(inputs), say)
    })?;
    let report = survey.report();
    match arguments.format {
        GuardFormat::Text => console::print(&guard::lines(&report, arguments.details)),
        GuardFormat::Json => console::print_text(&json::report(&report)),
        GuardFormat::Markdown => console::print_text(&guard::comment(&report)),
    }?;
    let code = match report.apply_status() {
        ApplyStatus::Safe => 0,
        ApplyStatus::Harmful => 2,
        ApplyStatus::Fails | ApplyStatus::Unknown => 3,
    };
    Ok(scan::finish(&survey, code))
}
