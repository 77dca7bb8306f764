//! `tfmend refs`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::arguments::{ManySources, OutputFormat, Shared};
use super::{console, scan};
use crate::backend::read_limited;
use crate::problem::{Problem, Result};
use crate::render::copies::{SoughtValue, given_values};
use crate::render::references::{self, Inquiry};
use crate::render::timeline::Timelines;
use crate::state::decode_text;
use crate::stores::resolve_typed;
use crate::values::SecretText;

const LARGEST_VALUE: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tfmend refs envs/* --to kv-shop       what breaks if this vault is deleted?\n  \
                        tfmend refs --value-file leaked.txt   who still holds this password?\n  \
                        tfmend refs --to db --live            its versions, who holds which, and how to restore one")]
pub struct Refs {
    #[command(flatten)]
    many: ManySources,
    /// Only this vault with its contents, or this secret: any spelling, or a name
    #[arg(long, value_name = "REF")]
    to: Option<String>,
    /// Only what holds the value in this file, or on standard input with `-`
    #[arg(long, value_name = "FILE", conflicts_with = "to")]
    value_file: Option<PathBuf>,
}

pub fn run(Refs { many, to, value_file }: &Refs, shared: &Shared) -> Result<ExitCode> {
    let inputs = shared.inputs(many.sources.iter().chain(value_file))?;
    let given = value_file.as_deref().map(given_in).transpose().map_err(|problem| problem.about("--value-file"))?;
    let survey = console::survey(&many.sources, inputs)?;
    let report = survey.report();
    let resolve =
        |typed| report.states.iter().map(|scanned| resolve_typed(typed, scanned.inventory)).collect::<Result<Vec<_>>>();
    let wanted = to.as_deref().map(resolve).transpose()?;
    let (uses, inquiry) = match &given {
        Some(sought) => (references::holders(&report, sought), Inquiry::Value),
        None => {
            (references::uses(&report, wanted.as_deref()), to.as_deref().map_or(Inquiry::Everything, Inquiry::Object))
        }
    };
    let secrets = wanted.as_deref().unwrap_or_default();
    let all = console::with_progress("Listing the versions", |say| survey.timelines(secrets, say));
    let timelines = Timelines { all, wanted: secrets };
    match many.format {
        OutputFormat::Text => console::print(&references::lines(&report, &uses, inquiry, &timelines)),
        OutputFormat::Json => console::print_text(&references::as_json(&report, &uses, inquiry, &timelines)),
    }?;
    Ok(scan::finish(survey, 0))
}

/// The file's name is in no message, as an operator may have typed the value in its place.
fn given_in(file: &Path) -> Result<Vec<SoughtValue>> {
    let next = "give the name of a text file that has only the value, or `-` for standard input";
    let too_large = || Problem::new("the file is too large", "");
    let unreadable = |_| Problem::new("there is no such text file of 1 MB or less, or it cannot be read", next);
    let bytes = read_limited(file, LARGEST_VALUE, too_large).map_err(unreadable)?;
    let (text, _) = decode_text(bytes).map_err(unreadable)?;
    given_values(&SecretText::new(text))
}
