//! `tfmend undo`

use std::sync::Arc;

use super::arguments::{OneSource, Shared};
use super::{console, fix};
use crate::backend::{Entry, Source};
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::words::first_and_others;
use crate::workflow::{self, Destination, Grounds, Inputs, Review, Undo, describe_entry};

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

const NOTHING: &str = "Nothing to undo: no write by tfmend stands in this state. See `tfmend history`.";

pub fn run(arguments: &UndoCommand, shared: &Shared) -> Result<()> {
    let inputs = shared.inputs([&arguments.one.source])?;
    match &workflow::sources_with_history(&arguments.one.source, &inputs)?[..] {
        [source] => arguments.of_one_state(source, &inputs),
        sources => arguments.of_one_repair(sources, &inputs),
    }
}

impl UndoCommand {
    fn of_one_state(&self, source: &Source, inputs: &Arc<Inputs>) -> Result<()> {
        match prepare(source, inputs, self.entry.as_deref(), &[])? {
            Undo::Nothing => {
                console::warn(&Vec::from_iter(source.warning_of_other_workspaces()));
                console::print(&[Line::plain(NOTHING)])
            }
            Undo::OnlyKeptEdits(reasons) => print_kept(&reasons),
            Undo::Restore(entry) => self.restore(source, inputs, &entry),
            Undo::Inverse(entry, review) => {
                show(&entry, &review)?;
                if self.is_approved("Write this?") {
                    write(&review)?;
                    tell_next(&review.session.invocation.tfmend("scan", &[]));
                }
                Ok(())
            }
        }
    }

    fn restore(&self, source: &Source, inputs: &Arc<Inputs>, entry: &Entry) -> Result<()> {
        let heading =
            Line::new(Tone::Warning, "This write was interrupted. Its backup will take the marked file's place:");
        console::print(&[vec![heading], describe_entry(entry)].concat())?;
        if !self.is_approved("Restore the backup?") {
            return Ok(());
        }
        inputs.history()?.restore(source, entry)?;
        let restored = "Restored: the state is as it was before that write. Next: run the repair again.";
        console::tell(&[Line::new(Tone::Good, restored)]);
        // The configuration was edited before the state.
        if let Undo::Inverse(entry, review) = prepare(source, inputs, Some(&entry.id), &[])? {
            show(&entry, &review)?;
            match self.is_approved("Undo its edits too?") {
                true => write(&review)?,
                false => console::tell(&[Line::plain("The edits remain. To undo them, run `tfmend undo` again.")]),
            }
        }
        Ok(())
    }

    /// Every write of the newest repair, the last one first.
    fn of_one_repair(&self, sources: &[Source], inputs: &Arc<Inputs>) -> Result<()> {
        let history = inputs.history()?.read_now()?;
        if let Some(source) = sources.iter().find(|source| history.interrupted(source).is_some()) {
            return self.of_one_state(source, inputs);
        }
        let writes = workflow::writes_of_repair(sources, inputs, self.entry.as_deref())?;
        let ids: Vec<_> = writes.iter().map(|(_, entry)| entry.id.clone()).collect();
        let (mut previewed, mut kept) = (Vec::new(), Vec::new());
        let inverse = |(source, entry): &(&Source, Entry)| {
            prepare(source, inputs, Some(&entry.id), &ids).map_err(|problem| problem.about(source.name()))
        };
        let undos = inputs.with_history_read_once(|| writes.iter().map(inverse).collect::<Result<Vec<_>>>())?;
        for ((source, _), undo) in writes.iter().zip(undos) {
            if let Undo::Inverse(entry, review) = undo {
                console::print(&[Line::default(), Line::new(Tone::Heading, format!("== {}", source.name()))])?;
                show(&entry, &review)?;
                previewed.push((source, entry, review));
            } else if let Undo::OnlyKeptEdits(reasons) = undo {
                kept.extend(reasons);
            }
        }
        if previewed.is_empty() && !kept.is_empty() {
            return print_kept(&kept);
        }
        console::warn(&kept);
        if previewed.is_empty() {
            return console::print(&[Line::plain(NOTHING.replace("this state", "these stacks"))]);
        }
        if !self.is_approved("Write all of this?") {
            return Ok(());
        }
        let reviews = Vec::from_iter(previewed.iter().map(|(.., review)| &**review));
        workflow::readiness_of(&reviews).into_iter().collect::<Result<()>>()?;
        let mut undone = Vec::new();
        for (source, entry, review) in &previewed {
            console::tell(&[Line::new(Tone::Heading, format!("== {}", source.name()))]);
            let written = match review.files.is_empty() {
                true => write(review),
                // An earlier undo may have changed the same file.
                false => prepare(source, inputs, Some(&entry.id), &ids).and_then(|undo| match undo {
                    Undo::Inverse(_, review) => write(&review),
                    Undo::Nothing | Undo::OnlyKeptEdits(_) | Undo::Restore(_) => Ok(()),
                }),
            };
            written.map_err(|problem| match first_and_others(&undone, "stack") {
                None => problem,
                Some(names) => Problem {
                    what: format!("{}\nThe undo is not complete: it is made for {names} only", problem.what),
                    next: format!("do not apply in any of these stacks. To finish, {}. Then undo again", problem.next),
                    ..problem
                },
            })?;
            undone.push(source.name());
        }
        tell_next(&crate::quote::sh_command(&["tfmend", "scan", &self.one.source.to_string_lossy()]));
        Ok(())
    }

    fn is_approved(&self, question: &str) -> bool {
        let approved = self.yes || console::confirm(question) == Some(true);
        if !approved {
            console::tell(&[Line::plain("Nothing was written. To go ahead, add --yes.")]);
        }
        approved
    }
}

fn prepare(source: &Source, inputs: &Arc<Inputs>, entry: Option<&str>, together: &[String]) -> Result<Undo> {
    console::with_progress("Reading the state", |_| Undo::prepare(source, inputs.clone(), entry, together))
}

fn show(entry: &Entry, review: &Review) -> Result<()> {
    let (gap, heading) = (vec![Line::default()], vec![Line::new(Tone::Heading, "To be undone:")]);
    console::print(
        &[heading, describe_entry(entry), gap.clone(), fix::preview(review), gap, review.checks()].concat(),
    )?;
    review.writable().map(drop)
}

fn print_kept(reasons: &[String]) -> Result<()> {
    let next = "Nothing was undone. If no stack needs the edit, remove it by hand, and run `tfmend guard`.";
    console::print(&Vec::from_iter(reasons.iter().map(Line::plain).chain([Line::plain(next)])))
}

fn write(review: &Review) -> Result<()> {
    fix::write(&review.permit(Destination::Source, Grounds::Plans(None))?, true)
}

fn tell_next(command: &str) {
    console::tell(&[Line::plain("Next: ").with(Tone::Command, command)]);
}
