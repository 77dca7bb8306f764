//! `tfmend diff`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arguments::{OutputFormat, Shared};
use super::console;
use crate::backend::Source;
use crate::evidence::Snapshot;
use crate::problem::Result;
use crate::quote::sh_command;
use crate::render::comparison::{Difference, Side, StateComparison};
use crate::render::verdict::Verdict;
use crate::render::{Line, NextStep, StepPurpose, report};
use crate::state::Mode;
use crate::workflow::{BackendVersion, Inputs, Loaded};

const EXAMPLES: &str =
    "Examples:\n  tfmend diff terraform.tfstate.backup terraform.tfstate\n  tfmend diff backend:41 .";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Diff {
    /// A state file, `-`, a Terraform directory, or `backend[:SERIAL]` for an earlier version from the backend
    old: PathBuf,
    /// The same
    new: PathBuf,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: OutputFormat,
}

enum Operand {
    Current(Arc<Loaded>),
    Earlier(Box<Snapshot>),
}

pub fn run(Diff { old, new, format }: &Diff, shared: &Shared) -> Result<()> {
    let inputs = shared.inputs([old, new])?;
    let operands: Result<_> = console::with_progress("Reading the states", |_| {
        Ok([Operand::read(old, new, &inputs)?, Operand::read(new, old, &inputs)?])
    });
    let (operands, labels) = (operands?, [old, new].map(|path| path.display().to_string()));
    let [before, after] = [0, 1].map(|side| operands[side].side(&labels[side]));
    let comparison = StateComparison::of(before, after);
    let removed = comparison.holders.iter().filter(|holder| holder.difference == Difference::Removed);
    let first = removed.filter_map(|holder| holder.address.as_ref()).find(|address| address.mode == Mode::Managed);
    let is_file = |side: Side| Path::new(side.label).is_file();
    let can_put_back = before.state.lineage == after.state.lineage
        && before.state.serial <= after.state.serial
        && (matches!(operands[0], Operand::Earlier(_)) || is_file(before))
        && matches!(operands[1], Operand::Current(_));
    let put_back =
        |address: &str| sh_command(&["tfmend", "fix", after.label, "--previous", before.label, "--put-back", address]);
    let next = Vec::from_iter(first.filter(|_| can_put_back).map(|address| put_back(&address.to_string())));
    match format {
        OutputFormat::Json => console::print_text(&comparison.as_json(&next)),
        OutputFormat::Text => {
            let steps = next.into_iter().map(|command| NextStep::new(StepPurpose::Show, command)).collect();
            let gap = Vec::from_iter((!comparison.holders.is_empty()).then(Line::default));
            console::print(
                &[comparison.lines(), gap, report::ending(&[], &Verdict::new(comparison.summary(), steps))].concat(),
            )
        }
    }
}

impl Operand {
    /// A version comes from the backend of the other operand, or else from that of the current directory.
    fn read(spec: &Path, other: &Path, inputs: &Inputs) -> Result<Self> {
        let load = |spec: &Path| Loaded::read(Source::open(spec, &inputs.access)?, inputs);
        let Some(version) = BackendVersion::named_by(spec)? else { return load(spec).map(Self::Current) };
        let is_stack = other.is_dir() && BackendVersion::named_by(other)?.is_none();
        let current = load(if is_stack { other } else { Path::new(".") })?;
        Ok(Self::Earlier(Box::new(version.fetch(&current, inputs)?)))
    }

    fn side<'a>(&'a self, typed: &'a str) -> Side<'a> {
        match self {
            Self::Current(loaded) => Side { label: typed, state: &loaded.state, inventory: &loaded.inventory },
            Self::Earlier(snapshot) => {
                Side { label: &snapshot.label, state: &snapshot.state, inventory: &snapshot.inventory }
            }
        }
    }
}
