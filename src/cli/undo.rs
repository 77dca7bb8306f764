//! `tfmend undo`

use super::arguments::{OneSource, Shared};
use super::{console, fix};
use crate::backend::Source;
use crate::problem::Result;
use crate::render::{Line, Tone};
use crate::workflow::{self, describe_entry};

#[derive(clap::Args)]
pub struct UndoCommand {
    #[command(flatten)]
    one: OneSource,
    /// An entry from `tfmend history` [default: the newest write that still stands]
    #[arg(long, value_name = "ID")]
    entry: Option<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(arguments: &UndoCommand, shared: &Shared) -> Result<()> {
    let inputs = shared.inputs([&arguments.one.source])?;
    let source = Source::open(&arguments.one.source, &inputs.access)?;
    let undo = console::with_progress("Reading the state", |_| {
        workflow::Undo::prepare(&source, inputs.clone(), arguments.entry.as_deref())
    })?;
    let is_approved = |question| {
        let approved = arguments.yes || console::confirm(question) == Some(true);
        if !approved {
            console::tell(&[Line::plain("Nothing was written. To go ahead, add --yes.")]);
        }
        approved
    };
    match undo {
        workflow::Undo::Nothing => console::print(&[Line::plain(
            "Nothing to undo: no write by tfmend stands in this state. See `tfmend history`.",
        )]),
        workflow::Undo::Restore(entry) => {
            let heading =
                Line::new(Tone::Warning, "This write was interrupted. Its backup will take the marked file's place:");
            console::print(&[vec![heading], describe_entry(&entry)].concat())?;
            if is_approved("Restore the backup?") {
                inputs.history()?.restore(&source, &entry)?;
                console::tell(&[Line::new(
                    Tone::Good,
                    "Restored: the state is as it was before that write. Next: run the repair again.",
                )]);
            }
            Ok(())
        }
        workflow::Undo::Inverse(entry, review) => {
            let gap = vec![Line::default()];
            let heading = vec![Line::new(Tone::Heading, "To be undone:")];
            console::print(
                &[heading, describe_entry(&entry), gap.clone(), fix::preview(&review), gap, review.checks()].concat(),
            )?;
            review.writable()?;
            if is_approved("Write this?") {
                fix::write(&review, true)?;
                console::tell(&[
                    Line::plain("Next: ").with(Tone::Command, review.session.invocation.tfmend("scan", &[]))
                ]);
            }
            Ok(())
        }
    }
}
