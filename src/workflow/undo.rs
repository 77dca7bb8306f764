//! Taking a write back: a new, previewed write of the inverse patch, so that later work is kept.

use std::sync::Arc;

use super::inputs::read_earlier;
use super::{Inputs, Loaded, Review, Session};
use crate::backend::{self, Entry, Source, WriteStatus};
use crate::problem::{Problem, Result};
use crate::render::{Line, Tone};
use crate::repair::{Repairs, StateChange};
use crate::words::date;

pub enum Undo {
    Nothing,
    /// A write was cut short, and its backup can go back whole with `History::restore`.
    Restore(Box<Entry>),
    Inverse(Box<Entry>, Box<Review>),
}

impl Undo {
    /// For the entry named, or else the newest write that still stands.
    pub fn prepare(source: &Source, inputs: Arc<Inputs>, wanted: Option<&str>) -> Result<Self> {
        let history = inputs.history()?;
        if let Some(entry) = history.interrupted(source) {
            return Ok(Self::Restore(Box::new(entry)));
        }
        let loaded = Loaded::read(source.clone(), &inputs).map_err(|problem| match source.is_half_written() {
            true => Problem {
                next: format!(
                    "this history, {}, has no backup of it. Run `tfmend undo` as the user and with the TFMEND_HOME \
                     that made the write, or restore terraform.tfstate.backup",
                    history.folder().display()
                ),
                ..problem
            },
            false => problem,
        })?;
        let entries = history.entries(source, Some(&loaded.state.lineage))?;
        if let Some(id) = wanted.filter(|id| entries.iter().all(|entry| entry.id != *id)) {
            return Err(Problem::new(format!("this state's history has no entry {id}"), "see `tfmend history`"));
        }
        let session = Session::diagnosed(inputs, loaded, Default::default());
        // A write that was killed can have made its edits, and not changed the state.
        let has_edits = |entry: &Entry| {
            entry
                .files()
                .unwrap_or_default()
                .iter()
                .any(|it| backend::text_of(&it.path).is_ok_and(|text| text == it.after))
        };
        let is_newest = |entry: &Entry| entries.first().is_some_and(|newest| newest.id == entry.id);
        let stands = |entry: &Entry| {
            matches!(entry.status, WriteStatus::Done | WriteStatus::Pending) || (is_newest(entry) && has_edits(entry))
        };
        let is_wanted =
            |entry: &&Entry| wanted.map_or(entry.undoes.is_none() && !is_undone(&entries, entry), |id| entry.id == id);
        for entry in entries.iter().filter(|entry| stands(entry)).filter(is_wanted) {
            let review = inverse(&session, entry).map_err(|problem| Problem {
                what: format!("the write of {} cannot be undone: {}", date(entry.at), problem.what),
                next: format!("take what you need by hand from its backup, {}", entry.backup.display()),
                ..problem
            })?;
            // A write of unknown outcome that left no trace never happened.
            if review.has_work() {
                return Ok(Self::Inverse(Box::new(entry.clone()), Box::new(review)));
            } else if entry.status == WriteStatus::Done {
                break;
            }
        }
        Ok(Self::Nothing)
    }
}

/// An undo can be undone in its turn. The entries are newest first, so what undoes one stands before it.
fn is_undone(entries: &[Entry], entry: &Entry) -> bool {
    let later = &entries[..entries.iter().position(|other| other.id == entry.id).unwrap_or_default()];
    let undoes_it = |other: &&Entry| other.status == WriteStatus::Done && other.undoes.as_ref() == Some(&entry.id);
    later.iter().filter(undoes_it).any(|undo| !is_undone(later, undo))
}

fn inverse(session: &Session, entry: &Entry) -> Result<Review> {
    let patch = entry.patch()?;
    let backup = read_earlier(&entry.backup, &session.loaded)?.state;
    let inverse = patch.inverse(&backup);
    // An address that an apply has filled again holds a new object, even under the same id.
    let is_taken = |change: &&StateChange| matches!(change, StateChange::PutBack { object, .. } if object.find(session.state()).is_some());
    if let Some(change) = inverse.changes.iter().find(is_taken).filter(|_| entry.status == WriteStatus::Done) {
        return Err(Problem::new(format!("{} is in the state again", change.address()), ""));
    }
    let mut repairs = Repairs::of_patch(inverse);
    repairs.cautions.push(
        "After the undo, those references are stale again, so scan before you apply. This does not undo an apply."
            .to_owned(),
    );
    let files = entry.files()?.into_iter().map(|change| {
        let changed_again =
            || Problem::new(format!("the edited lines of {} have changed again", change.path.display()), "");
        change.inverse(backend::text_of(&change.path)?).ok_or_else(changed_again)
    });
    let files = files.filter(|change| !change.as_ref().is_ok_and(|it| it.before == it.after)).collect::<Result<_>>()?;
    Ok(Review { files, ..session.review_of(repairs, Some(&backup), Some(entry.id.clone()))? })
}

/// When, who, what, and where its backup is.
pub fn describe_entry(entry: &Entry) -> Vec<Line> {
    let (tone, status) = match entry.status {
        WriteStatus::Done if entry.undoes.is_some() => (Tone::Good, "undo"),
        WriteStatus::Done => (Tone::Good, "written"),
        WriteStatus::Pending => (Tone::Warning, "interrupted, or under way"),
        WriteStatus::Failed => (Tone::Muted, "failed; the state was not touched"),
        WriteStatus::Restored => (Tone::Muted, "interrupted, and restored"),
    };
    let head =
        Line::new(Tone::Heading, date(entry.at)).with(Tone::Plain, format!("  {}  ", entry.who)).with(tone, status);
    let mut lines = vec![head];
    lines.extend(entry.summary.iter().map(|change| Line::plain(change).indented(2)));
    lines.push(Line::new(Tone::Muted, format!("entry {}, from serial {}", entry.id, entry.serial)).indented(2));
    lines.push(Line::new(Tone::Muted, format!("backup {}", entry.backup.display())).indented(2));
    lines
}
