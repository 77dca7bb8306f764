//! `tfmend refs`

use std::process::ExitCode;

use super::arguments::{ManySources, OutputFormat, Shared};
use super::{console, scan};
use crate::problem::Result;
use crate::render::references;
use crate::render::timeline::Timelines;
use crate::stores::resolve_typed;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tfmend refs envs/* --to kv-shop     what breaks if this vault is deleted?\n  tfmend refs --to db --live          its versions, who holds which, and how to restore one"
)]
pub struct Refs {
    #[command(flatten)]
    many: ManySources,
    /// Only this vault with its contents, or this secret: any spelling, or a name
    #[arg(long, value_name = "REF")]
    to: Option<String>,
}

pub fn run(Refs { many, to }: &Refs, shared: &Shared) -> Result<ExitCode> {
    let survey = console::survey(&many.sources, shared.inputs(&many.sources)?)?;
    let report = survey.report();
    let resolve =
        |typed| report.states.iter().map(|scanned| resolve_typed(typed, scanned.inventory)).collect::<Result<Vec<_>>>();
    let wanted = to.as_deref().map(resolve).transpose()?;
    let uses = references::uses(&report, wanted.as_deref());
    let secrets = wanted.as_deref().unwrap_or_default();
    let all = console::with_progress("Listing the versions", |say| survey.timelines(secrets, say));
    let timelines = Timelines { all, wanted: secrets };
    match many.format {
        OutputFormat::Text => console::print(&references::lines(&report, &uses, to.as_deref(), &timelines)),
        OutputFormat::Json => console::print_text(&references::as_json(&report, &uses, to.as_deref(), &timelines)),
    }?;
    Ok(scan::finish(survey, 0))
}
