//! Which edits an undo takes back, where other stacks read the same files.

use super::Session;
use super::undo::{is_undone, stands};
use crate::backend::{self, Entry, History, OtherReader, WriteStatus};
use crate::problem::{Problem, Result};
use crate::render::file_diff::relative;
use crate::repair::FileChange;
use crate::words::first_and_others;

/// The changes to the files, and a sentence for each edit that stays. The entries in `together` are undone too.
pub fn taken_back(session: &Session, entry: &Entry, together: &[String]) -> Result<(Vec<FileChange>, Vec<String>)> {
    let history = session.inputs.history_so_far()?;
    let all = history.all_entries()?;
    require_edits_for_redo(&all, entry)?;
    let mut edits: Vec<_> = entry.files()?.into_iter().map(|change| (entry, change)).collect();
    for other in all.iter().filter(|other| may_have_stayed_for(&all, other, entry)) {
        let is_read = |change: &FileChange| session.loaded.paths_read().contains(&change.path);
        edits.extend(other.files().unwrap_or_default().into_iter().filter(is_read).map(|change| (other, change)));
    }
    let (mut files, mut kept) = (Vec::<FileChange>::new(), Vec::new());
    for (maker, change) in edits {
        let path = relative(&change.path, &session.inputs.here()).display().to_string();
        let readers = session.inputs.readers.of(std::slice::from_ref(&change), &session.loaded.source, None);
        let users = readers.iter().filter(|reader| may_need(reader, maker, &history, together)).map(|it| &it.name);
        if let Some(users) = first_and_others(&Vec::from_iter(users), "stack") {
            kept.push(format!("The edit in {path} stays, because {users} may have been repaired or applied with it."));
            continue;
        }
        let changed_again = || Problem::new(format!("the edited lines of {path} have changed again"), "");
        match files.iter_mut().find(|other| other.path == change.path) {
            Some(undone) => undone.after = change.inverse(undone.after.clone()).ok_or_else(changed_again)?.after,
            None => files.push(change.inverse(backend::text_of(&change.path)?).ok_or_else(changed_again)?),
        }
    }
    files.retain(|change| change.before != change.after);
    Ok((files, kept))
}

/// Whether `other` has edits, and was undone while `entry` stood.
fn may_have_stayed_for(all: &[Entry], other: &Entry, entry: &Entry) -> bool {
    let is_later_undo = |undo: &Entry| undo.undoes.as_ref() == Some(&other.id) && undo.at > entry.at;
    entry.undoes.is_none()
        && other.has_edits
        && other.at < entry.at
        && all.iter().any(is_later_undo)
        && is_undone(all, other)
}

/// A state that was written since the edit can do harm without it, and so can one that cannot be read.
fn may_need(reader: &OtherReader, maker: &Entry, history: &History, together: &[String]) -> bool {
    let Ok(source) = &reader.source else { return true };
    let Ok(state) = source.read_state() else { return true };
    let Ok(mut writes) = history.entries(source, Some(&state.lineage)) else { return true };
    writes.retain(|write| write.at >= maker.at);
    if writes.iter().any(|write| stands(&writes, write) && !together.contains(&write.id)) {
        return true;
    }
    // Someone else's write, or an apply, is in no history of ours.
    let recorded = maker.readers.iter().filter(|(lineage, _)| *lineage == state.lineage).map(|it| it.1);
    let mut serials_then = Vec::from_iter(recorded);
    if serials_then.is_empty() {
        // It was not there at the time of the edit, or could not be read.
        let Some(first) = writes.last() else { return !state.instances.is_empty() };
        serials_then.push(first.serial);
    }
    !writes.iter().rev().fold(serials_then, serials_after).contains(&state.serial)
}

/// The serials that a state can have after this write, if it had one of `serials` and nobody else wrote.
fn serials_after(serials: Vec<u64>, write: &Entry) -> Vec<u64> {
    // A push raises the serial once more than a write in place does.
    let raised = [1, 2].map(|by| write.serial.saturating_add(by));
    match (write.status, write.stored_serial) {
        (WriteStatus::Failed | WriteStatus::Restored, _) => serials,
        _ if !serials.contains(&write.serial) => Vec::new(),
        (_, Some(stored)) => vec![stored],
        (_, None) => [write.serial].into_iter().chain(raised).collect(),
    }
}

/// A warning where this repair was made for an edit that came with the write of another state, and that stays.
pub fn made_by_others(session: &Session, entry: &Entry, together: &[String]) -> Result<Option<String>> {
    let all = session.inputs.history_so_far()?.all_entries()?;
    let is_maker = |other: &&Entry| {
        other.readers.contains(&(entry.lineage.clone(), entry.serial))
            && other.id != entry.id
            && !together.contains(&other.id)
            && stands(&all, other)
    };
    Ok(all.iter().find(is_maker).filter(|_| entry.undoes.is_none()).map(|maker| {
        format!(
            "This stack keeps an edit that was made with the write to {}. Do not apply here until you have undone \
             that too, or repaired this state again.",
            maker.describe_place()
        )
    }))
}

/// Undoing an undo makes the repair again. This fails if that repair may need another stack's edit, which is undone by
/// now.
fn require_edits_for_redo(all: &[Entry], entry: &Entry) -> Result<()> {
    let Some(write) = all.iter().find(|write| entry.undoes.as_ref() == Some(&write.id)) else { return Ok(()) };
    let is_missed =
        |other: &Entry| other.repair == write.repair && other.at < write.at && other.has_edits && is_undone(all, other);
    if write.repair.is_some() && write.undoes.is_none() && all.iter().any(is_missed) {
        return Err(Problem::new(
            "its repair needs an edit that was undone with another stack. Run `tfmend fix` again",
            "",
        ));
    }
    Ok(())
}
